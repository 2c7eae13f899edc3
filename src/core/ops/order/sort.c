/* Sorting along an axis, which is made the last for the back end and then put back. */
#include "ops/order/steps.h"

static tl_operand swapped_with_last(tl_recipe *r, tl_operand values, int axis) {
  if (r->status || !values.tensor) return values;
  int last = values.tensor->ndim - 1;
  if (axis != last) values = tl_keep(r, tl_transpose(values.tensor, axis, last, tl_next(r)));
  return tl_stored_step(r, values);
}

/* The job comes with what to keep, the origin and the coding. */
static tl_status sort_along(const tl_tensor *tensor, int axis, tl_sorting job, tl_tensor **values,
                            tl_tensor **positions) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_shape shape = tl_shape_of(tensor);
  job.length = shape.lengths[axis];
  shape.lengths[axis] = shape.lengths[shape.ndim - 1];
  shape.lengths[shape.ndim - 1] = job.kept;
  job.source = swapped_with_last(r, tl_of(tensor), axis).tensor;
  if (values) job.values = tl_output_step(r, &shape, tensor->dtype, tensor).tensor;
  if (positions) job.positions = tl_output_step(r, &shape, TL_INT64, tensor).tensor;
  if (!r->status && tensor->size && job.kept && (values || positions)) {
    job.rows = tensor->size / job.length;
    r->status = tl_ordering_of(tensor)->sort(&job);
  }
  tl_operand sorted = swapped_with_last(r, tl_of(job.values), axis);
  tl_operand order = swapped_with_last(r, tl_of(job.positions), axis);
  tl_give(r, sorted, values);
  tl_give(r, order, positions);
  return tl_discard(r);
}

static tl_status sort_all(const tl_tensor *tensor, int axis, tl_direction direction, int origin,
                          tl_tensor **values, tl_tensor **positions) {
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  tl_sorting job = {.kept = tensor->lengths[axis],
                    .origin = origin,
                    .coding = tl_coding_of(tensor->dtype, direction == TL_DESCENDING, false)};
  return sort_along(tensor, axis, job, values, positions);
}

tl_status tl_sort(const tl_tensor *tensor, int axis, tl_direction direction, tl_tensor **result) {
  return sort_all(tensor, axis, direction, 0, result, NULL);
}

tl_status tl_argsort(const tl_tensor *tensor, int axis, tl_direction direction, int origin,
                     tl_tensor **result) {
  return sort_all(tensor, axis, direction, origin, NULL, result);
}

tl_status tl_topk(const tl_tensor *tensor, int64_t k, int axis, tl_direction direction, int origin,
                  tl_tensor **values, tl_tensor **positions) {
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  if (k < 0 || k > tensor->lengths[axis])
    return tl_invalid("cannot take %" PRId64 " from an axis of length %" PRId64, k,
                      tensor->lengths[axis]);
  bool descends = direction == TL_DESCENDING;
  tl_sorting job = {
      .kept = k, .origin = origin, .coding = tl_coding_of(tensor->dtype, descends, descends)};
  return sort_along(tensor, axis, job, values, positions);
}
