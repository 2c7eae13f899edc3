/* Reads, writes and adds at positions along one axis. */
#include "ops/lookup.h"

static tl_status plan_take(const tl_tensor *tensor, tl_positions positions, int axis,
                           tl_plan *plan) {
  TL_TRY(tl_start_plan(tensor, positions, axis, plan));
  for (int i = 0; i < tensor->ndim; i++) {
    if (i == axis)
      tl_plan_positions(plan, positions.tensor->lengths, positions.tensor->ndim);
    else
      tl_plan_axis(plan, tensor->lengths[i], tl_strides_of(tensor)[i], 0);
  }
  return TL_OK;
}

static tl_status plan_along(const tl_tensor *tensor, tl_positions positions, int axis,
                            tl_plan *plan) {
  TL_TRY(tl_start_plan(tensor, positions, axis, plan));
  bool fits = positions.tensor->ndim == tensor->ndim;
  if (fits) tl_plan_positions(plan, positions.tensor->lengths, tensor->ndim);
  for (int i = 0; i < tensor->ndim && fits; i++) {
    if (i == axis || tensor->lengths[i] == 1) continue;
    fits = plan->shape.lengths[i] == 1 || plan->shape.lengths[i] == tensor->lengths[i];
    plan->shape.lengths[i] = tensor->lengths[i];
    plan->table_strides[i] = tl_strides_of(tensor)[i];
  }
  if (fits) return TL_OK;
  return tl_invalid("the positions' shape %s must match %s along every axis but %d",
                    tl_shape_text(positions.tensor).text, tl_shape_text(tensor).text,
                    axis + positions.origin);
}

tl_status tl_take(const tl_tensor *tensor, tl_positions positions, int axis, tl_tensor **result) {
  tl_plan plan;
  TL_TRY(plan_take(tensor, positions, axis, &plan));
  return tl_read_planned(&plan, result);
}

tl_status tl_take_along_axis(const tl_tensor *tensor, tl_positions positions, int axis,
                             tl_tensor **result) {
  tl_plan plan;
  TL_TRY(plan_along(tensor, positions, axis, &plan));
  return tl_read_planned(&plan, result);
}

tl_status tl_put_along_axis(const tl_tensor *target, tl_positions positions, tl_operand values,
                            int axis) {
  tl_plan plan;
  TL_TRY(plan_along(target, positions, axis, &plan));
  return tl_update_planned(&plan, TL_LOOKUP_WRITE, values);
}

tl_status tl_index_add(const tl_tensor *target, tl_positions positions, tl_operand values,
                       int axis) {
  tl_plan plan;
  TL_TRY(plan_take(target, positions, axis, &plan));
  return tl_update_planned(&plan, TL_LOOKUP_ADD, values);
}

tl_status tl_add_along_axis(const tl_tensor *target, tl_positions positions, tl_operand values,
                            int axis) {
  tl_plan plan;
  TL_TRY(plan_along(target, positions, axis, &plan));
  return tl_update_planned(&plan, TL_LOOKUP_ADD, values);
}
