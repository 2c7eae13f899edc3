/* New tensors whose values follow from their positions: ranges, and random numbers. */
#include "base/local.h"
#include "base/numbers.h"
#include "expr/backend.h"
#include "ops/create.h"
#include "tensor/scalar.h"

#include <float.h>
#include <math.h>

static tl_status make(const tl_source *source, tl_dtype made_in, const tl_shape *shape,
                      tl_type type, tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(tl_allocate(shape, type, &made));
  if (made->size == 0) return tl_hand_over(TL_OK, made, result);
  tl_count_pass(made->size);
  return tl_hand_over(tl_backend_of(made)->make(source, made_in, made), made, result);
}

static tl_status integer_steps(int64_t first, int64_t step, int64_t count, tl_type type,
                               tl_tensor **result) {
  __int128 last = first + (__int128)step * (count - 1);
  if (count > 0) {
    if (last < INT64_MIN || last > INT64_MAX) return tl_invalid("the values overflow int64");
    TL_TRY(tl_check_scalar(type.dtype, tl_integer(first)));
    TL_TRY(tl_check_scalar(type.dtype, tl_integer((int64_t)last)));
  }
  tl_source source = {TL_SOURCE_STEPS, .integers = {first, step}};
  return make(&source, TL_INT64, &(tl_shape){1, {count}}, type, result);
}

static tl_status real_steps(double first, double step, int64_t count, tl_type type,
                            tl_tensor **result) {
  if (count > 0) TL_TRY(tl_check_scalar(type.dtype, tl_real(first)));
  if (count > 1) TL_TRY(tl_check_scalar(type.dtype, tl_real(first + step)));
  if (count > 2) TL_TRY(tl_check_scalar(type.dtype, tl_real(first + step * (double)(count - 1))));
  tl_source source = {TL_SOURCE_STEPS, .reals = {first, step}};
  return make(&source, TL_FLOAT64, &(tl_shape){1, {count}}, type, result);
}

tl_status tl_sequence(tl_scalar first, tl_scalar step, int64_t count, tl_type type,
                      tl_tensor **result) {
  if (first.kind == TL_REAL || step.kind == TL_REAL)
    return real_steps(tl_as_double(first), tl_as_double(step), count, type, result);
  return integer_steps(first.integer, step.integer, count, type, result);
}

static double whole_steps(int64_t first, int64_t last, int64_t step) {
  if (step > 0 ? last < first : last > first) return -1;
  __int128 steps = ((__int128)last - first) / step;
  return (double)steps;
}

/* The ends and the step were each rounded, so the count may fall short by a few of their ulps. */
static double rounded_steps(double first, double last, double step) {
  double slack = 4 * DBL_EPSILON * fmax(fabs(first), fabs(last)) / fabs(step);
  return floor(last / step - first / step + fmin(slack, 0.25));
}

tl_status tl_range(tl_scalar first, tl_scalar last, tl_scalar step, tl_type type,
                   tl_tensor **result) {
  double from = tl_as_double(first), to = tl_as_double(last), by = tl_as_double(step);
  if (!isfinite(from) || !isfinite(to) || !isfinite(by) || by == 0)
    return tl_invalid("needs finite numbers and a step other than 0, got %g to %g by %g", from, to,
                      by);
  bool whole = first.kind != TL_REAL && last.kind != TL_REAL && step.kind != TL_REAL;
  double steps =
      whole ? whole_steps(first.integer, last.integer, step.integer) : rounded_steps(from, to, by);
  if (!(steps < (double)TL_MAX_SIZE))
    return tl_invalid("%g to %g by %g is too many elements (the limit is 2^58)", from, to, by);
  return tl_sequence(first, step, steps < 0 ? 0 : (int64_t)steps + 1, type, result);
}

tl_status tl_linspace(double first, double last, int64_t count, tl_type type, tl_tensor **result) {
  if (!isfinite(last - first))
    return tl_invalid("the span from %g to %g is not finite", first, last);
  tl_tensor *made;
  TL_TRY(
      real_steps(first, count > 1 ? (last - first) / (double)(count - 1) : 0, count, type, &made));
  return tl_hand_over(count > 1 ? tl_set(made, &(int64_t){count - 1}, tl_real(last)) : TL_OK, made,
                      result);
}

static int digits_of(tl_dtype dtype) {
  return dtype == TL_FLOAT64   ? DBL_MANT_DIG
         : dtype == TL_FLOAT32 ? FLT_MANT_DIG
         : dtype == TL_FLOAT16 ? 11
                               : 8;
}

static tl_status draw(tl_source_kind kind, tl_generator *generator, const tl_shape *shape,
                      tl_type type, tl_tensor **result) {
  if (!tl_is_float(type.dtype))
    return tl_invalid("needs a float dtype, not %s", tl_dtype_name(type.dtype));
  tl_dtype made_in = tl_working_dtype(type.dtype);
  int digits = digits_of(kind == TL_SOURCE_UNIFORM ? type.dtype : made_in);
  tl_source source = {kind, .random = {generator->seed, generator->counter, .digits = digits}};
  TL_TRY(make(&source, made_in, shape, type, result));
  generator->counter += (uint64_t)tl_divide_up((*result)->size, 16 / tl_width(made_in));
  return TL_OK;
}

tl_status tl_rand(tl_generator *generator, const tl_shape *shape, tl_type type,
                  tl_tensor **result) {
  return draw(TL_SOURCE_UNIFORM, generator, shape, type, result);
}

tl_status tl_randn(tl_generator *generator, const tl_shape *shape, tl_type type,
                   tl_tensor **result) {
  return draw(TL_SOURCE_NORMAL, generator, shape, type, result);
}

tl_status tl_randint(tl_generator *generator, int64_t lowest, int64_t highest,
                     const tl_shape *shape, tl_type type, tl_tensor **result) {
  TL_TRY(tl_check_type(type));
  TL_TRY(tl_check_scalar(type.dtype, tl_integer(lowest)));
  TL_TRY(tl_check_scalar(type.dtype, tl_integer(highest)));
  if (tl_is_float(type.dtype))
    return tl_invalid("needs an integer dtype, not %s", tl_dtype_name(type.dtype));
  if (type.dtype == TL_UINT64 ? (uint64_t)lowest > (uint64_t)highest : lowest > highest)
    return tl_invalid("there is no %s from %" PRId64 " up to %" PRId64, tl_dtype_name(type.dtype),
                      lowest, highest);
  uint64_t range = (uint64_t)highest - (uint64_t)lowest + 1;
  bool is_wide = range > UINT32_MAX;
  tl_source source = {is_wide ? TL_SOURCE_WIDE_INTEGER : TL_SOURCE_NARROW_INTEGER,
                      .random = {generator->seed, generator->counter, 0, (uint64_t)lowest, range}};
  TL_TRY(make(&source, TL_INT64, shape, type, result));
  generator->counter += (uint64_t)tl_divide_up((*result)->size, is_wide ? 1 : 2);
  return TL_OK;
}
