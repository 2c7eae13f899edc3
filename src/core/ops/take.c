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

size_t tl_room_to_take(const tl_tensor *tensor, const tl_tensor *positions, int axis) {
  enum { FEW = 256 };
  if (tensor->storage->device != TL_CPU || positions->size > FEW) return 0;
  int64_t bytes = tl_width(tensor->dtype);
  for (int i = 0; i < tensor->ndim; i++) bytes *= i == axis ? 1 : tensor->lengths[i];
  if (bytes > FEW || bytes * positions->size > FEW) return 0;
  return sizeof(tl_tensor) + sizeof(tl_storage) + (size_t)(bytes * positions->size) +
         2 * sizeof(int64_t) * (size_t)(tensor->ndim + positions->ndim);
}

tl_status tl_take_packed(const tl_tensor *tensor, tl_positions positions, int axis, tl_room room,
                         tl_tensor **result) {
  tl_plan plan;
  TL_TRY(plan_take(tensor, positions, axis, &plan));
  return tl_read_planned(&plan, room, result);
}

tl_status tl_take(const tl_tensor *tensor, tl_positions positions, int axis, tl_tensor **result) {
  return tl_take_packed(tensor, positions, axis, (tl_room){0}, result);
}

tl_status tl_put(const tl_tensor *target, tl_positions positions, tl_operand values, int axis) {
  tl_plan plan;
  TL_TRY(plan_take(target, positions, axis, &plan));
  return tl_update_planned(&plan, TL_LOOKUP_WRITE, values);
}

tl_status tl_take_along_axis(const tl_tensor *tensor, tl_positions positions, int axis,
                             tl_tensor **result) {
  tl_plan plan;
  TL_TRY(plan_along(tensor, positions, axis, &plan));
  return tl_read_planned(&plan, (tl_room){0}, result);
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
