/* Reading and writing through positions and masks, which take and tensor keys both come down to. */
#ifndef TL_OPS_LOOKUP_H
#define TL_OPS_LOOKUP_H

#include "expr/select.h"
#include "ops/recipe.h"

/* A lookup as it is being planned. Its axes are those of the result, the outermost first, with
 * strides for the positions as they would lie if they were contiguous. */
typedef struct {
  const tl_tensor *table, *positions;
  int64_t offset;
  tl_numbering numbering;
  int axis; /* for messages */
  bool is_checked, is_distinct;
  tl_shape shape;
  int64_t table_strides[TL_MAX_AXES], position_strides[TL_MAX_AXES];
} tl_plan;

tl_status tl_check_devices(const tl_tensor *a, const tl_tensor *b);

/* Starts a plan, with no axes yet, for positions along an axis of the table. */
tl_status tl_start_plan(const tl_tensor *table, tl_positions positions, int axis, tl_plan *plan);

/* An axis past the limit is counted but not stored, and the plan is then refused. */
static inline void tl_plan_axis(tl_plan *plan, int64_t length, int64_t table_stride,
                                int64_t position_stride) {
  int axis = plan->shape.ndim++;
  if (axis >= TL_MAX_AXES) return;
  plan->shape.lengths[axis] = length;
  plan->table_strides[axis] = table_stride;
  plan->position_strides[axis] = position_stride;
}

/* Appends the axes of a shape that the positions broadcast to. */
void tl_plan_positions(tl_plan *plan, const int64_t *lengths, int ndim);

tl_status tl_read_planned(const tl_plan *plan, tl_room room, tl_tensor **result);
/* Adds each step's offset to an int64 tensor of the plan's shape. */
tl_status tl_locate_planned(const tl_plan *plan, const tl_tensor *offsets);
tl_status tl_update_planned(const tl_plan *plan, tl_lookup_action action, tl_operand values);

/* Values for a write of this shape to the target: checked, of its dtype, contiguous, apart from it,
 * and either one or as many as the shape has. */
tl_status tl_dense_values(const tl_tensor *target, const tl_shape *shape, tl_operand values,
                          tl_tensor **dense);

/* The tensor or a copy: stored, contiguous, and not for another thread to change between readings.
 */
const tl_tensor *tl_steady_step(tl_recipe *recipe, const tl_tensor *tensor);

/* A vector of the elements where a mask of their shape is true, or if they are NULL of the mask's
 * row-major places, counted from `origin`. */
tl_status tl_sift(const tl_tensor *mask, const tl_tensor *elements, int origin, tl_tensor **result);

#endif
