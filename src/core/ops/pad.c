/* Copies of a tensor that is moved round its own edges, or continued past them. */
#include "base/numbers.h"
#include "ops/create.h"
#include "ops/region.h"

typedef struct {
  const tl_tensor *source, *made;
  const int64_t *shifts;
} rolling;

/* Each axis that moves splits a region in two. */
static tl_status roll_from(const rolling *roll, int axis, tl_layout *to, tl_layout *from) {
  if (axis == to->ndim) return tl_copy_region(roll->made, to, roll->source, from);
  int64_t length = roll->made->lengths[axis], shift = roll->shifts[axis] % length;
  if (shift == 0) return roll_from(roll, axis + 1, to, from);
  if (shift < 0) shift += length;
  tl_cut(to, axis, shift, length - shift, 1);
  tl_cut(from, axis, 0, length - shift, 1);
  TL_TRY(roll_from(roll, axis + 1, to, from));
  tl_cut(to, axis, -shift, shift, 1);
  tl_cut(from, axis, length - shift, shift, 1);
  TL_TRY(roll_from(roll, axis + 1, to, from));
  tl_cut(to, axis, 0, length, 1);
  tl_cut(from, axis, shift - length, length, 1);
  return TL_OK;
}

tl_status tl_roll(const tl_tensor *tensor, const int64_t *shifts, tl_tensor **result) {
  tl_layout to, from;
  tl_tensor *made;
  TL_TRY(tl_dense_layout(tensor->lengths, tensor->ndim, NULL, &to));
  TL_TRY(tl_tensor_new(&to, tl_type_beside(tensor, tensor->dtype), &made));
  tl_layout_of(tensor, &from);
  rolling roll = {tensor, made, shifts};
  return tl_hand_over(made->size ? roll_from(&roll, 0, &to, &from) : TL_OK, made, result);
}

/* One side of an axis. The region that is filled so far is turned to end at that side. */
typedef struct {
  const tl_tensor *made;
  tl_layout filled;
  int axis;
} border;

static tl_status copy_along(const border *side, int64_t to_start, int64_t length,
                            int64_t from_start, int64_t step) {
  tl_layout to = side->filled, from = side->filled;
  tl_cut(&to, side->axis, to_start, length, 1);
  tl_cut(&from, side->axis, from_start, length, step);
  return tl_copy_region(side->made, &to, side->made, &from);
}

/* After one mirror image the values repeat, and each copy doubles what there is of them. */
static tl_status continue_values(const border *side, int64_t width, tl_pad_mode mode) {
  int64_t length = side->filled.lengths[side->axis], end = length + width;
  if (mode == TL_PAD_EDGE || length < 2) return copy_along(side, length, width, length - 1, 0);
  int64_t mirrored = mode == TL_PAD_WRAP ? 0 : length - (mode == TL_PAD_REFLECT);
  int64_t period = mirrored ? 2 * mirrored : length;
  if (mirrored) TL_TRY(copy_along(side, length, tl_min(mirrored, width), mirrored - 1, -1));
  for (int64_t done = length + mirrored, back; done < end; done += back) {
    back = done / period * period;
    TL_TRY(copy_along(side, done, tl_min(back, end - done), done - back, 1));
  }
  return TL_OK;
}

static tl_status fill_border(const border *side, int64_t width, tl_pad_mode mode,
                             const tl_tensor *value) {
  if (width == 0) return TL_OK;
  if (mode != TL_PAD_CONSTANT) return continue_values(side, width, mode);
  tl_layout to = side->filled;
  tl_cut(&to, side->axis, to.lengths[side->axis], width, 1);
  tl_layout from = to;
  from.offset = 0;
  for (int axis = 0; axis < from.ndim; axis++) from.strides[axis] = 0;
  return tl_copy_region(side->made, &to, value, &from);
}

/* The last axis goes first, so that the borders of the others are copied in whole rows. */
static tl_status fill_padded(const tl_tensor *made, const tl_tensor *tensor,
                             const tl_padding *padding, const tl_tensor *value) {
  border side = {.made = made};
  tl_layout_of(made, &side.filled);
  for (int axis = 0; axis < made->ndim; axis++)
    tl_cut(&side.filled, axis, padding->before[axis], tensor->lengths[axis], 1);
  TL_TRY(tl_fill_region(made, &side.filled, tensor));
  for (int axis = made->ndim - 1; axis >= 0; axis--) {
    int64_t length = tensor->lengths[axis], before = padding->before[axis];
    side.axis = axis;
    TL_TRY(fill_border(&side, padding->after[axis], padding->mode, value));
    tl_cut(&side.filled, axis, length - 1, length, -1);
    TL_TRY(fill_border(&side, before, padding->mode, value));
    tl_cut(&side.filled, axis, length - 1 + before, made->lengths[axis], -1);
  }
  return TL_OK;
}

static tl_status padded_shape(const tl_tensor *tensor, const tl_padding *padding, tl_shape *shape) {
  if ((unsigned)padding->mode > TL_PAD_WRAP)
    return tl_invalid("there is no padding mode %d", padding->mode);
  *shape = tl_shape_of(tensor);
  for (int axis = 0; axis < shape->ndim; axis++) {
    int64_t before = padding->before[axis], after = padding->after[axis];
    if (tl_min(before, after) < 0 || tl_max(before, after) > TL_MAX_SIZE)
      return tl_invalid("widths must be from 0 to 2^58, got {%" PRId64 ", %" PRId64 "}", before,
                        after);
    if (padding->mode != TL_PAD_CONSTANT && shape->lengths[axis] == 0 && before + after)
      return tl_invalid("only a constant can pad an empty axis of the shape %s",
                        tl_shape_text(tensor).text);
    shape->lengths[axis] += before + after;
  }
  return TL_OK;
}

tl_status tl_pad(const tl_tensor *tensor, const tl_padding *padding, tl_tensor **result) {
  tl_type type = tl_type_beside(tensor, tensor->dtype);
  tl_tensor *made = NULL, *value = NULL;
  tl_shape shape;
  TL_TRY(padded_shape(tensor, padding, &shape));
  if (padding->mode == TL_PAD_CONSTANT)
    TL_TRY(tl_full(&(tl_shape){0}, padding->value, type, &value));
  tl_status status = tl_allocate(&shape, type, &made);
  if (!status && made->size) status = fill_padded(made, tensor, padding, value);
  tl_release(value);
  return tl_hand_over(status, made, result);
}
