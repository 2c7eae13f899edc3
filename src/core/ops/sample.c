/* Random orders, and random positions by weight. A generator moves on only if the draw succeeds. */
#include "base/local.h"
#include "base/numbers.h"
#include "ops/create.h"
#include "ops/recipe.h"
#include "tensor/scalar.h"

#include <math.h>

static int64_t place_up_to(int64_t last, int64_t bits) {
  return (int64_t)((unsigned __int128)(uint64_t)bits * (uint64_t)(last + 1) >> 64);
}

/* Fisher and Yates's shuffle, growing from the front over the random bits that it uses up. */
static tl_status shuffle(int64_t *values, int64_t count, int origin) {
  enum { AHEAD = 32, BETWEEN_CHECKS = 1 << 16 };
  for (int64_t i = 0; i < count; i++) {
    if (i % BETWEEN_CHECKS == 0) TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    if (i + AHEAD < count) __builtin_prefetch(&values[place_up_to(i + AHEAD, values[i + AHEAD])]);
    int64_t other = place_up_to(i, values[i]);
    values[i] = values[other];
    values[other] = i + origin;
  }
  return TL_OK;
}

static tl_status conclude(tl_recipe *recipe, tl_operand last, tl_generator moved,
                          tl_generator *generator, tl_tensor **result) {
  if (!recipe->status) *generator = moved;
  return tl_finish(recipe, last, result);
}

tl_status tl_randperm(tl_generator *generator, int64_t count, int origin, tl_type type,
                      tl_tensor **result) {
  TL_TRY(tl_check_type(type));
  if (tl_kind_of(type.dtype) != TL_INTEGER)
    return tl_invalid("needs an integer dtype, not %s", tl_dtype_name(type.dtype));
  if (count > 0) TL_TRY(tl_check_scalar(type.dtype, tl_integer(count - 1 + (origin != 0))));
  tl_generator own = *generator;
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand order = tl_keep(r, tl_randint(&own, INT64_MIN, INT64_MAX, &(tl_shape){1, {count}},
                                           (tl_type){TL_INT64, TL_CPU}, tl_next(r)));
  if (!r->status && count)
    r->status = shuffle((int64_t *)tl_element_at(order.tensor, 0), count, origin != 0);
  order = tl_cast_step(r, order, type.dtype);
  if (!r->status) r->status = tl_eval(order.tensor);
  if (!r->status) order = tl_keep(r, tl_to(order.tensor, type.device, tl_next(r)));
  return conclude(r, order, own, generator, result);
}

static tl_over each_row(const tl_tensor *weights) {
  return (tl_over){(tl_axes)1 << (weights->ndim - 1), true};
}

static double extreme(tl_recipe *r, tl_reduction end, tl_operand tensor) {
  return tl_as_double(tl_scalar_step(r, end, tensor));
}

/* Gives each row's greatest weight. */
static tl_operand check_weights(tl_recipe *r, tl_operand weights) {
  double least = extreme(r, TL_MIN, weights);
  tl_operand greatest = tl_reduce_step(r, TL_MAX, weights, each_row(weights.tensor));
  double wrong = least >= 0 ? extreme(r, TL_MAX, greatest) : least;
  if (!r->status && !(wrong >= 0 && wrong < INFINITY))
    r->status = tl_invalid("weights must be finite and not negative, got %g", wrong);
  if (least == 0 && extreme(r, TL_MIN, greatest) == 0 && !r->status)
    r->status = tl_invalid("every row needs a weight above 0");
  return greatest;
}

static tl_operand uniform_step(tl_recipe *r, tl_generator *generator, const tl_shape *shape,
                               tl_operand beside) {
  if (r->status) return beside;
  return tl_keep(r,
                 tl_rand(generator, shape, tl_type_beside(beside.tensor, TL_FLOAT64), tl_next(r)));
}

/* The weights are scaled to integers, whose running totals are exact on any device. */
static tl_operand draw_replacing(tl_recipe *r, tl_generator *generator, tl_operand weights,
                                 tl_operand greatest, const tl_shape *shape, int origin) {
  int axis = shape->ndim - 1;
  int64_t length = weights.tensor->lengths[axis];
  tl_operand shares = tl_step2(r, TL_OP_div, weights, greatest);
  shares = tl_step2(r, TL_OP_mul, shares, tl_constant(ldexp(1, 62 - tl_shift_for(length))));
  shares = tl_cast_step(r, shares, TL_INT64);
  if (r->status) return weights;
  tl_operand ends = tl_keep(r, tl_cumsum(shares.tensor, axis, false, tl_next(r)));
  if (r->status) return weights;
  tl_operand total = tl_keep(r, tl_narrow(ends.tensor, axis, length - 1, 1, tl_next(r)));
  tl_operand points = tl_step2(r, TL_OP_mul, uniform_step(r, generator, shape, weights), total);
  points = tl_cast_step(r, points, TL_INT64);
  if (r->status) return weights;
  return tl_keep(r, tl_searchsorted(ends, points, TL_AFTER_EQUALS, origin, tl_next(r)));
}

/* Each position waits an exponential time whose rate is its weight, and the first to end win. */
static tl_operand draw_distinct(tl_recipe *r, tl_generator *generator, tl_operand weights,
                                int64_t count, int origin) {
  tl_shape shape = tl_shape_of(weights.tensor);
  double fewest =
      extreme(r, TL_MIN, tl_reduce_step(r, TL_COUNT_NONZERO, weights, each_row(weights.tensor)));
  if (!r->status && fewest < (double)count)
    r->status = tl_invalid("cannot draw %" PRId64 " different positions from %.0f weights above 0",
                           count, fewest);
  tl_operand time = uniform_step(r, generator, &shape, weights);
  time = tl_step1(r, TL_OP_log, tl_step2(r, TL_OP_maximum, time, tl_constant(0x1p-54)));
  time = tl_step1(r, TL_OP_log, tl_step1(r, TL_OP_neg, time));
  time = tl_step2(r, TL_OP_sub, time, tl_step1(r, TL_OP_log, weights));
  if (r->status) return weights;
  return tl_keep(
      r, tl_topk(time.tensor, count, shape.ndim - 1, TL_ASCENDING, origin, NULL, tl_next(r)));
}

tl_status tl_multinomial(tl_generator *generator, const tl_tensor *weights, int64_t count,
                         bool replace, int origin, tl_tensor **result) {
  tl_shape shape = tl_shape_of(weights);
  if (shape.ndim == 0 || shape.lengths[shape.ndim - 1] == 0)
    return tl_invalid("needs rows of weights, got the shape %s", tl_shape_text(weights).text);
  if (count < 0) return tl_invalid("the count cannot be negative, got %" PRId64, count);
  shape.lengths[shape.ndim - 1] = count;
  if (weights->size == 0) return tl_allocate(&shape, tl_type_beside(weights, TL_INT64), result);
  TL_TRY(tl_eval(weights));
  tl_generator own = *generator;
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand greatest = check_weights(r, tl_of(weights));
  tl_operand wide = tl_cast_step(r, tl_of(weights), TL_FLOAT64);
  if (r->status) return tl_discard(r);
  tl_operand drawn = replace ? draw_replacing(r, &own, wide, greatest, &shape, origin)
                             : draw_distinct(r, &own, wide, count, origin);
  return conclude(r, drawn, own, generator, result);
}
