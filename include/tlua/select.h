/* Selecting by mask and position, and arranging tensors into new ones. */
#ifndef TLUA_SELECT_API_H
#define TLUA_SELECT_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Selecting ----
 * Each result is a new, row-major tensor. Writes follow the rules of tl_assign, and their values
 * broadcast to the shape that reading would give. One that is interrupted changes nothing. */

/* A tensor of any integer dtype, and the number, 0 or 1, that it gives to an axis's first element.
 * Negative ones count from the end. All are checked at the call, and messages count as they do. */
typedef struct {
  const tl_tensor *tensor;
  int origin;
} tl_positions;

/* The positions' axes take the place of the given one. */
tl_status tl_take(const tl_tensor *tensor, tl_positions positions, int axis, tl_tensor **result);
/* The same, packed as by tl_map_packed, and the room for that, or 0 if it is not worth packing. */
tl_status tl_take_packed(const tl_tensor *tensor, tl_positions positions, int axis, tl_room room,
                         tl_tensor **result);
size_t tl_room_to_take(const tl_tensor *tensor, const tl_tensor *positions, int axis);
/* The positions have as many axes as the tensor, and broadcast with it along all the others. */
tl_status tl_take_along_axis(const tl_tensor *tensor, tl_positions positions, int axis,
                             tl_tensor **result);

/* These write where tl_take and tl_take_along_axis read. Where positions repeat, the last in
 * row-major order wins. */
tl_status tl_put(const tl_tensor *target, tl_positions positions, tl_operand values, int axis);
tl_status tl_put_along_axis(const tl_tensor *target, tl_positions positions, tl_operand values,
                            int axis);
/* And these add there, in row-major order. */
tl_status tl_index_add(const tl_tensor *target, tl_positions positions, tl_operand values,
                       int axis);
tl_status tl_add_along_axis(const tl_tensor *target, tl_positions positions, tl_operand values,
                            int axis);

/* Keys as for tl_slice, in which each of `tensors` that is not NULL stands in for the key beside
 * it. One of integers takes an axis, and a bool mask as many as it has. They broadcast together, a
 * mask as the list of its true elements. As in NumPy, the axes that they give stay in place if the
 * tensors and single positions are all neighbours, and otherwise come first. */
typedef struct {
  const tl_key *keys;
  const tl_tensor *const *tensors;
  int count;
  int origin;      /* of the tensors of integers */
  bool come_first; /* in any case */
} tl_index;

tl_status tl_read_index(const tl_tensor *tensor, const tl_index *index, tl_tensor **result);
tl_status tl_write_index(const tl_tensor *target, const tl_index *index, tl_operand values);

/* For each axis, an int64 vector of where the elements other than 0 are, in row-major order. */
tl_status tl_nonzero(const tl_tensor *tensor, int origin, tl_tensor **results);

/* ---- Arranging ----
 * These too give new, row-major tensors. */

/* Both promote the parts to one dtype. Pending ones are computed straight into the result. */
tl_status tl_concat(const tl_tensor *const *parts, int64_t count, int axis, tl_tensor **result);
tl_status tl_stack(const tl_tensor *const *parts, int64_t count, int axis, tl_tensor **result);

/* Repeats the whole. The counts go with the last axes, and may add axes in front. */
tl_status tl_repeat_whole(const tl_tensor *tensor, const tl_shape *counts, tl_tensor **result);
/* Repeats each position of an axis, by one count or by a vector with a count for each. */
tl_status tl_repeat_each(const tl_tensor *tensor, tl_operand counts, int axis, tl_tensor **result);
/* Moves elements towards the end of each axis by its shift; those that leave enter at the start. */
tl_status tl_roll(const tl_tensor *tensor, const int64_t *shifts, tl_tensor **result);

/* What goes before 1 2 3: a value; 1 1; 3 2; 2 1; 2 3. */
typedef enum {
  TL_PAD_CONSTANT,
  TL_PAD_EDGE,
  TL_PAD_REFLECT,
  TL_PAD_SYMMETRIC,
  TL_PAD_WRAP
} tl_pad_mode;

typedef struct {
  int64_t before[TL_MAX_AXES], after[TL_MAX_AXES];
  tl_pad_mode mode;
  tl_scalar value;
} tl_padding;

tl_status tl_pad(const tl_tensor *tensor, const tl_padding *padding, tl_tensor **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
