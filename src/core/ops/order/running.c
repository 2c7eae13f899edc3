/* Running sums and products. */
#include "ops/order/steps.h"

/* The back end takes the commonest dtypes as they are, and the rest at the width of the totals. */
static tl_status scan(const tl_tensor *tensor, int axis, bool multiplies, bool include_initial,
                      tl_tensor **result) {
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  tl_recipe recipe = {0}, *r = &recipe;
  tl_dtype dtype = tensor->dtype;
  tl_dtype gives = tl_is_float(dtype) ? dtype : tl_is_unsigned(dtype) ? TL_UINT64 : TL_INT64;
  tl_dtype writes = tl_is_half(dtype) ? TL_FLOAT64 : gives;
  tl_scanning job = {.outer = 1, tensor->lengths[axis], 1, multiplies, include_initial};
  for (int i = 0; i < axis; i++) job.outer *= tensor->lengths[i];
  for (int i = axis + 1; i < tensor->ndim; i++) job.inner *= tensor->lengths[i];
  tl_shape shape = tl_shape_of(tensor);
  shape.lengths[axis] += include_initial;
  tl_operand source = tl_cast_step(r, tl_of(tensor), tl_scans_directly(dtype) ? dtype : writes);
  job.source = tl_stored_step(r, source).tensor;
  tl_operand totals = tl_output_step(r, &shape, writes, tensor);
  job.totals = totals.tensor;
  if (include_initial) {
    tl_operand first = tl_narrow_step(r, totals, axis, 0, 1);
    if (!r->status) r->status = tl_assign(first.tensor, tl_number(tl_integer(multiplies)));
  }
  if (!r->status && tensor->size) r->status = tl_ordering_of(tensor)->scan(&job);
  return tl_finish(r, tl_stored_step(r, tl_cast_step(r, totals, gives)), result);
}

tl_status tl_cumsum(const tl_tensor *tensor, int axis, bool include_initial, tl_tensor **result) {
  return scan(tensor, axis, false, include_initial, result);
}

tl_status tl_cumprod(const tl_tensor *tensor, int axis, bool include_initial, tl_tensor **result) {
  return scan(tensor, axis, true, include_initial, result);
}
