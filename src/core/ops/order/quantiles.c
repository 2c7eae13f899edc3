/* Medians and quantiles: the elements on either side of each are picked, and blended in float64. */
#include "ops/order/steps.h"
#include "ops/reduce.h"

#include <math.h>

/* The reduced axes go last, so that each result has a row. */
static tl_operand as_rows(tl_recipe *r, const tl_tensor *tensor, tl_axes axes) {
  int order[TL_MAX_AXES], count = 0;
  for (unsigned reduced = 0; reduced < 2; reduced++)
    for (int axis = 0; axis < tensor->ndim; axis++)
      if ((axes >> axis & 1) == reduced) order[count++] = axis;
  int64_t length = tl_reduced_count(tensor, axes);
  tl_operand moved = tl_keep(r, tl_permute(tensor, order, tl_next(r)));
  return tl_reshape_step(r, tl_stored_step(r, moved),
                         &(tl_shape){2, {tensor->size / length, length}});
}

static tl_operand pick_by_sorting(tl_recipe *r, const tl_tensor *rows, const int64_t *ranks,
                                  int64_t count) {
  tl_operand positions = tl_keep(
      r, tl_copy_from(ranks, &(tl_shape){1, {count}}, tl_type_beside(rows, TL_INT64), tl_next(r)));
  tl_operand sorted =
      r->status ? positions : tl_keep(r, tl_sort(rows, 1, TL_ASCENDING, tl_next(r)));
  if (!r->status) sorted = tl_keep(r, tl_transpose(sorted.tensor, 0, 1, tl_next(r)));
  if (r->status) return sorted;
  tl_operand picked =
      tl_keep(r, tl_take(sorted.tensor, (tl_positions){positions.tensor, 0}, 0, tl_next(r)));
  tl_operand last = tl_narrow_step(r, sorted, 0, rows->lengths[1] - 1, 1);
  return tl_step3(r, TL_OP_where, tl_step1(r, TL_OP_isnan, last), last, picked);
}

/* A float64 matrix, with a row for each rank. */
static tl_status pick(const tl_tensor *tensor, tl_axes axes, const int64_t *ranks, int64_t count,
                      tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  const tl_tensor *rows = as_rows(r, tensor, axes).tensor;
  if (r->status) return tl_discard(r);
  const tl_ordering *ordering = tl_ordering_of(tensor);
  tl_operand picked = ordering->pick ? tl_output_step(r, &(tl_shape){2, {count, rows->lengths[0]}},
                                                      tensor->dtype, tensor)
                                     : pick_by_sorting(r, rows, ranks, count);
  tl_picking job = {rows,
                    picked.tensor,
                    rows->lengths[0],
                    rows->lengths[1],
                    count,
                    ranks,
                    tl_coding_of(tensor->dtype, false, false)};
  if (!r->status && ordering->pick) r->status = ordering->pick(&job);
  return tl_finish(r, tl_cast_step(r, picked, TL_FLOAT64), result);
}

/* The quick formula fails if an end is infinite or it overflows, and a weighted sum then serves. */
static tl_operand or_weighted(tl_recipe *r, tl_operand quick, tl_operand near, tl_operand far,
                              tl_operand share) {
  tl_operand rest = share.tensor ? tl_step2(r, TL_OP_sub, tl_constant(1), share)
                                 : tl_constant(1 - share.number.real);
  tl_operand near_part = tl_step2(r, TL_OP_mul, near, rest);
  tl_operand weighted = tl_step2(r, TL_OP_add, near_part, tl_step2(r, TL_OP_mul, far, share));
  return tl_step3(r, TL_OP_where, tl_step1(r, TL_OP_isfinite, quick), quick, weighted);
}

/* Checks the axes, and appends those that the result keeps. */
static tl_status append_kept(const tl_tensor *tensor, tl_over *over, tl_shape *shape) {
  TL_TRY(tl_check_axes(tensor, &over->axes));
  for (int axis = 0; axis < tensor->ndim; axis++) {
    bool reduced = over->axes >> axis & 1;
    if (reduced && !over->keepdims) continue;
    if (shape->ndim == TL_MAX_AXES)
      return tl_invalid("the result would have more than %d axes", TL_MAX_AXES);
    shape->lengths[shape->ndim++] = reduced ? 1 : tensor->lengths[axis];
  }
  return TL_OK;
}

static tl_status of_nothing(const tl_tensor *tensor, const tl_shape *shape, tl_tensor **result) {
  return tl_full(shape, tl_real(NAN), tl_type_beside(tensor, tl_float_dtype(tensor->dtype)),
                 result);
}

static tl_status finish(tl_recipe *r, tl_operand blended, const tl_tensor *tensor,
                        const tl_shape *shape, tl_tensor **result) {
  tl_operand stored = tl_stored_step(r, tl_cast_step(r, blended, tl_float_dtype(tensor->dtype)));
  return tl_finish(r, tl_reshape_step(r, stored, shape), result);
}

tl_status tl_median(const tl_tensor *tensor, tl_over over, tl_tensor **result) {
  tl_shape shape = {0};
  TL_TRY(append_kept(tensor, &over, &shape));
  if (tensor->size == 0) return of_nothing(tensor, &shape, result);
  int64_t length = tl_reduced_count(tensor, over.axes), ranks[] = {(length - 1) / 2, length / 2};
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand middle = tl_keep(r, pick(tensor, over.axes, ranks, 2 - length % 2, tl_next(r)));
  if (length % 2 == 0) {
    tl_operand low = tl_narrow_step(r, middle, 0, 0, 1), high = tl_narrow_step(r, middle, 0, 1, 1);
    middle = tl_step2(r, TL_OP_mul, tl_step2(r, TL_OP_add, low, high), tl_constant(0.5));
    if (tensor->dtype == TL_FLOAT64) middle = or_weighted(r, middle, low, high, tl_constant(0.5));
  }
  return finish(r, middle, tensor, &shape, result);
}

/* Each fraction gets the nearer rank, and `count` places on the farther one; it becomes the share
 * of the farther. One that falls on an element takes half from either, as 0 times infinity is NaN.
 */
static tl_status place_fractions(double *fractions, int64_t count, int64_t length, int64_t *ranks) {
  for (int64_t i = 0; i < count; i++) {
    if (!(fractions[i] >= 0 && fractions[i] <= 1))
      return tl_invalid("a quantile must be from 0 to 1, got %.14g", fractions[i]);
    double place = fractions[i] * (double)(length - 1), past = place - floor(place);
    int64_t below = (int64_t)place, above = below + (past > 0);
    ranks[i] = past < 0.5 ? below : above;
    ranks[count + i] = past < 0.5 ? above : below;
    fractions[i] = past == 0 ? 0.5 : past < 0.5 ? past : 1 - past;
  }
  return TL_OK;
}

/* A new float64 column on the CPU. */
static tl_status copy_fractions(const tl_tensor *fractions, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand here = tl_cast_step(r, tl_device_step(r, tl_of(fractions), TL_CPU), TL_FLOAT64);
  tl_operand column = tl_reshape_step(r, here, &(tl_shape){2, {fractions->size, 1}});
  if (!r->status) r->status = tl_clone(column.tensor, result);
  return tl_discard(r);
}

tl_status tl_quantile(const tl_tensor *tensor, const tl_tensor *fractions, tl_over over,
                      tl_tensor **result) {
  tl_shape shape = tl_shape_of(fractions);
  TL_TRY(append_kept(tensor, &over, &shape));
  int64_t count = fractions->size;
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand share = tl_keep(r, copy_fractions(fractions, tl_next(r)));
  tl_operand list = tl_output_step(r, &(tl_shape){2, {2, count}}, TL_INT64, share.tensor);
  if (r->status) return tl_discard(r);
  int64_t *ranks = (int64_t *)list.tensor->storage->data;
  r->status = place_fractions((double *)share.tensor->storage->data, count,
                              tl_reduced_count(tensor, over.axes), ranks);
  if (r->status) return tl_discard(r);
  if (tensor->size == 0 || count == 0)
    return tl_finish(r, tl_keep(r, of_nothing(tensor, &shape, tl_next(r))), result);
  tl_operand ends =
      tl_stored_step(r, tl_keep(r, pick(tensor, over.axes, ranks, 2 * count, tl_next(r))));
  tl_operand near = tl_narrow_step(r, ends, 0, 0, count);
  tl_operand far = tl_narrow_step(r, ends, 0, count, count);
  share = tl_device_step(r, share, tl_device_of(tensor));
  tl_operand step = tl_step2(r, TL_OP_mul, tl_step2(r, TL_OP_sub, far, near), share);
  return finish(r, or_weighted(r, tl_step2(r, TL_OP_add, near, step), near, far, share), tensor,
                &shape, result);
}
