/* Differences between neighbours, which are deferred like any other subtraction. */
#include "base/numbers.h"
#include "ops/order/steps.h"

static tl_operand end_piece(tl_recipe *r, const tl_tensor *tensor, int axis, tl_operand given) {
  tl_operand pair[] = {tl_of(tensor), given};
  tl_match_steps(r, TL_OP_maximum, pair);
  if (!r->status && pair[1].tensor->ndim && pair[1].tensor->ndim != tensor->ndim)
    r->status = tl_invalid("cannot join the shape %s to an end of %s",
                           tl_shape_text(pair[1].tensor).text, tl_shape_text(tensor).text);
  if (r->status || pair[1].tensor->ndim) return pair[1];
  tl_shape shape = tl_shape_of(tensor);
  shape.lengths[axis] = 1;
  return tl_keep(r, tl_broadcast_to(pair[1].tensor, &shape, tl_next(r)));
}

static tl_status join(const tl_tensor *tensor, int axis, const tl_operand *before,
                      const tl_operand *after, tl_tensor **result) {
  if (!before && !after) return tl_alias(tensor, result);
  tl_recipe recipe = {0}, *r = &recipe;
  const tl_tensor *parts[3];
  int count = 0;
  if (before) parts[count++] = end_piece(r, tensor, axis, *before).tensor;
  parts[count++] = tensor;
  if (after) parts[count++] = end_piece(r, tensor, axis, *after).tensor;
  tl_status status = r->status ? r->status : tl_concat(parts, count, axis, result);
  tl_discard(r);
  return status;
}

/* The last `length` elements of an axis, less its first. */
static tl_status subtract(const tl_tensor *tensor, int axis, int64_t length, tl_tensor **result) {
  tl_recipe recipe = {.status = tl_eval(tensor)}, *r = &recipe;
  tl_operand later = tl_narrow_step(r, tl_of(tensor), axis, tensor->lengths[axis] - length, length);
  tl_operand earlier = tl_narrow_step(r, tl_of(tensor), axis, 0, length);
  return tl_finish(r, tl_step2(r, TL_OP_sub, later, earlier), result);
}

tl_status tl_diff(const tl_tensor *tensor, int64_t times, int axis, const tl_operand *before,
                  const tl_operand *after, tl_tensor **result) {
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  if (times < 0) return tl_invalid("cannot take differences %" PRId64 " times", times);
  if (times == 0 && !before && !after) return tl_clone(tensor, result);
  tl_tensor *values;
  TL_TRY(join(tensor, axis, before, after, &values));
  int64_t length = values->lengths[axis], final_length = tl_max(length - times, 0);
  bool is_empty = final_length == 0 || values->size == 0;
  for (int64_t left = is_empty ? times > 0 : times; left > 0; left--) {
    tl_tensor *next;
    tl_status status = subtract(values, axis, is_empty ? final_length : --length, &next);
    tl_release(values);
    if (status) return status;
    values = next;
  }
  *result = values;
  return TL_OK;
}
