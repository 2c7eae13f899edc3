/* Convolution. Along the last axis it is a product: a row of the kernel times a matrix whose rows
 * are the signal, each one element further on, which the product reads where it lies. */
#include "base/local.h"
#include "base/numbers.h"
#include "ops/matmul.h"

/* Element i of the result is element start + i of the full convolution. */
typedef struct {
  tl_shape shape;
  int64_t start[TL_MAX_AXES];
} extent;

static tl_status find_extent(const tl_tensor *signal, const tl_tensor *kernel,
                             tl_convolve_mode mode, extent *found) {
  if (signal->ndim != kernel->ndim || !signal->ndim || !signal->size || !kernel->size)
    return tl_invalid("needs two tensors with elements and as many axes, got the shapes %s and %s",
                      tl_shape_text(signal).text, tl_shape_text(kernel).text);
  found->shape.ndim = signal->ndim;
  for (int axis = 0; axis < signal->ndim; axis++) {
    int64_t length = signal->lengths[axis], reach = kernel->lengths[axis] - 1;
    if (mode == TL_CONVOLVE_VALID && reach >= length)
      return tl_invalid("the kernel %s does not fit inside the signal %s",
                        tl_shape_text(kernel).text, tl_shape_text(signal).text);
    found->start[axis] = mode == TL_CONVOLVE_FULL   ? 0
                         : mode == TL_CONVOLVE_SAME ? reach / 2
                                                    : reach;
    found->shape.lengths[axis] =
        mode == TL_CONVOLVE_SAME ? length : length + reach - 2 * found->start[axis];
  }
  return TL_OK;
}

/* The part of `target` that `source` covers when its origin is at `origin`, and the part of
 * `source` that lies there. */
static void overlap(tl_recipe *r, const tl_tensor *target, const tl_tensor *source,
                    const int64_t *origin, tl_operand *to, tl_operand *from) {
  tl_key in_target[TL_MAX_AXES], in_source[TL_MAX_AXES];
  for (int axis = 0; axis < target->ndim; axis++) {
    int64_t first = tl_clamp(origin[axis], 0, target->lengths[axis]);
    int64_t end = tl_clamp(origin[axis] + source->lengths[axis], 0, target->lengths[axis]);
    int64_t skipped = first < end ? first - origin[axis] : 0;
    in_target[axis] = (tl_key){TL_KEY_RANGE, first, end, 1};
    in_source[axis] = (tl_key){TL_KEY_RANGE, skipped, skipped + end - first, 1};
  }
  *to = tl_keep(r, tl_slice(target, in_target, target->ndim, tl_next(r)));
  if (!r->status) *from = tl_keep(r, tl_slice(source, in_source, source->ndim, tl_next(r)));
}

/* Steps through the positions of the first `ndim` axes, and says whether there is another. */
static bool advance(int64_t *positions, const int64_t *lengths, int ndim) {
  for (int axis = ndim - 1; axis >= 0; positions[axis--] = 0)
    if (++positions[axis] < lengths[axis]) return true;
  return false;
}

/* For a kernel with an infinity or a NaN, which must not meet any padding. */
static tl_status add_each_element(const tl_tensor *signal, const tl_tensor *kernel,
                                  const extent *span, const tl_tensor *out) {
  int64_t at[TL_MAX_AXES] = {0}, origin[TL_MAX_AXES] = {0};
  TL_TRY(tl_assign(out, tl_constant(0)));
  do {
    tl_recipe recipe = {0}, *r = &recipe;
    tl_operand to = {0}, from = {0};
    tl_scalar weight;
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    TL_TRY(tl_get(kernel, at, &weight));
    for (int axis = 0; axis < out->ndim; axis++) origin[axis] = at[axis] - span->start[axis];
    overlap(r, out, signal, origin, &to, &from);
    from = tl_step2(r, TL_OP_mul, from, tl_number(weight));
    if (!r->status)
      r->status = tl_map_into(to.tensor, &tl_ops[TL_OP_add], (tl_operand[]){to, from});
    TL_TRY(tl_discard(r));
  } while (advance(at, kernel->lengths, kernel->ndim));
  return TL_OK;
}

/* The signal has been padded, so that every overlap is whole. */
static tl_status add_each_row(const tl_tensor *signal, const tl_tensor *kernel,
                              const tl_tensor *out) {
  int last = out->ndim - 1, width = tl_width(out->dtype);
  const int64_t *steps = tl_strides_of(signal);
  int64_t at[TL_MAX_AXES] = {0};
  bool adds = false;
  do {
    tl_product product = {tl_matrices_in(out, out->lengths[last], 1),
                          tl_matrices_in(kernel, 0, -tl_strides_of(kernel)[last]),
                          tl_matrices_in(signal, steps[last], steps[last]),
                          1,
                          1,
                          out->lengths[last],
                          kernel->lengths[last],
                          out->dtype,
                          adds};
    tl_batch batch = {0};
    for (int axis = 0; axis <= last; axis++) {
      product.a.data +=
          (kernel->lengths[axis] - 1 - at[axis]) * tl_strides_of(kernel)[axis] * width;
      product.b.data += at[axis] * steps[axis] * width;
      if (axis < last)
        tl_add_batch_axis(
            &batch, (tl_batch_axis){out->lengths[axis], tl_strides_of(out)[axis], 0, steps[axis]});
    }
    TL_TRY(tl_multiply_each(product, &batch));
    adds = true;
  } while (advance(at, kernel->lengths, last));
  return TL_OK;
}

static const tl_tensor *padded(tl_recipe *r, const tl_tensor *signal, const tl_tensor *kernel,
                               const extent *span) {
  tl_shape shape = span->shape;
  int64_t origin[TL_MAX_AXES] = {0};
  for (int axis = 0; axis < shape.ndim; axis++) {
    shape.lengths[axis] += kernel->lengths[axis] - 1;
    origin[axis] = kernel->lengths[axis] - 1 - span->start[axis];
  }
  tl_operand to = {0}, from = {0};
  tl_operand zeros =
      tl_keep(r, tl_full(&shape, tl_integer(0), tl_type_beside(signal, signal->dtype), tl_next(r)));
  if (!r->status) overlap(r, zeros.tensor, signal, origin, &to, &from);
  if (!r->status) r->status = tl_assign(to.tensor, from);
  return zeros.tensor;
}

static bool is_finite(tl_recipe *r, const tl_tensor *tensor) {
  return !tl_is_float(tensor->dtype) ||
         tl_scalar_step(r, TL_ALL, tl_step1(r, TL_OP_isfinite, tl_of(tensor))).integer;
}

tl_status tl_convolve(const tl_tensor *signal, const tl_tensor *kernel, tl_convolve_mode mode,
                      tl_tensor **result) {
  if ((unsigned)mode > TL_CONVOLVE_VALID) return tl_invalid("there is no mode %d", mode);
  if (signal->ndim == 1 && kernel->ndim == 1 && kernel->size > signal->size)
    return tl_convolve(kernel, signal, mode, result);
  extent span = {0};
  tl_dtype dtype;
  TL_TRY(find_extent(signal, kernel, mode, &span));
  TL_TRY(tl_product_dtype(signal, kernel, &dtype));
  tl_recipe recipe = {0}, *r = &recipe;
  signal = tl_factor_step(r, signal, tl_working_dtype(dtype));
  kernel = tl_factor_step(r, kernel, tl_working_dtype(dtype));
  if (r->status) return tl_discard(r);
  tl_operand out =
      tl_keep(r, tl_empty(&span.shape, tl_type_beside(signal, signal->dtype), tl_next(r)));
  if (mode == TL_CONVOLVE_VALID || is_finite(r, kernel)) {
    if (!r->status && mode != TL_CONVOLVE_VALID) signal = padded(r, signal, kernel, &span);
    if (!r->status) r->status = add_each_row(signal, kernel, out.tensor);
  } else if (!r->status) {
    r->status = add_each_element(signal, kernel, &span, out.tensor);
  }
  return tl_finish(r, tl_cast_step(r, out, dtype), result);
}
