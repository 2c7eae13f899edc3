/* Repeats a whole tensor, or each position along an axis. */
#include "base/numbers.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "ops/lookup.h"
#include "ops/recipe.h"
#include "ops/region.h"
#include "tensor/geometry.h"

static tl_status scale_length(int64_t *length, int64_t count) {
  if (count < 0) return tl_invalid("a count cannot be negative, got %" PRId64, count);
  int64_t given = *length;
  if (!__builtin_mul_overflow(given, count, length)) return TL_OK;
  return tl_invalid("%" PRId64 " times a length of %" PRId64
                    " is too large (the limit is 2^58 elements)",
                    count, given);
}

/* The result's axes, each split into one along which the source repeats and one along which it
 * moves. Those of length 1 are left out. */
typedef struct {
  int ndim;
  int64_t lengths[2 * TL_MAX_AXES], strides[2 * TL_MAX_AXES];
} pattern;

static void add_axis(pattern *axes, int64_t length, int64_t stride) {
  axes->lengths[axes->ndim] = length;
  axes->strides[axes->ndim] = stride;
  axes->ndim += length != 1;
}

/* Axes beyond what a layout can hold are stepped along here. */
static tl_status fill_repeating(const tl_tensor *made, const tl_tensor *tensor, const pattern *axes,
                                int first, int64_t block, int64_t offset) {
  if (axes->ndim - first > TL_MAX_AXES) {
    for (int64_t i = 0; i < axes->lengths[first]; i++)
      TL_TRY(fill_repeating(made, tensor, axes, first + 1, block * axes->lengths[first] + i,
                            offset + i * axes->strides[first]));
    return TL_OK;
  }
  tl_layout from, to;
  int64_t size = 1;
  to.ndim = from.ndim = axes->ndim - first;
  for (int axis = to.ndim - 1; axis >= 0; size *= to.lengths[axis--]) {
    to.lengths[axis] = from.lengths[axis] = axes->lengths[first + axis];
    to.strides[axis] = size;
    from.strides[axis] = axes->strides[first + axis];
  }
  to.offset = block * size;
  from.offset = offset;
  return tl_copy_region(made, &to, tensor, &from);
}

static tl_status repeat(const tl_tensor *tensor, const pattern *axes, const tl_shape *shape,
                        tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(tl_allocate(shape, tl_type_beside(tensor, tensor->dtype), &made));
  tl_status status = made->size ? tl_eval(tensor) : TL_OK;
  if (made->size && !status) status = fill_repeating(made, tensor, axes, 0, 0, tensor->offset);
  return tl_hand_over(status, made, result);
}

tl_status tl_repeat_whole(const tl_tensor *tensor, const tl_shape *counts, tl_tensor **result) {
  int64_t size;
  TL_TRY(tl_check_lengths(counts->lengths, counts->ndim, &size));
  tl_shape shape = {.ndim = (int)tl_max(tensor->ndim, counts->ndim)};
  pattern axes;
  axes.ndim = 0;
  for (int axis = 0, back = shape.ndim; back > 0; axis++, back--) {
    int64_t count = back <= counts->ndim ? counts->lengths[counts->ndim - back] : 1;
    shape.lengths[axis] = back <= tensor->ndim ? tensor->lengths[tensor->ndim - back] : 1;
    add_axis(&axes, count, 0);
    add_axis(&axes, shape.lengths[axis], tl_broadcast_stride(tensor, shape.ndim, axis));
    TL_TRY(scale_length(&shape.lengths[axis], count));
  }
  return repeat(tensor, &axes, &shape, result);
}

static tl_status repeat_by_count(const tl_tensor *tensor, int64_t count, int axis,
                                 tl_tensor **result) {
  tl_shape shape = tl_shape_of(tensor);
  pattern axes;
  axes.ndim = 0;
  for (int i = 0; i < tensor->ndim; i++) {
    add_axis(&axes, tensor->lengths[i], tl_strides_of(tensor)[i]);
    if (i == axis) add_axis(&axes, count, 0);
  }
  TL_TRY(scale_length(&shape.lengths[axis], count));
  return repeat(tensor, &axes, &shape, result);
}

static tl_status add_up(const int64_t *counts, int64_t length, int64_t *total) {
  *total = 0;
  for (int64_t i = 0; i < length; i++) {
    if (counts[i] < 0) return scale_length(total, counts[i]);
    if (counts[i] > TL_MAX_SIZE - *total)
      return tl_invalid("the counts add up to too much (the limit is 2^58 elements)");
    *total += counts[i];
  }
  return TL_OK;
}

/* Writing a few too many, which the next position overwrites, spares a branch on each count. */
static void spell_out(const int64_t *counts, int64_t *positions, int64_t total) {
  enum { FEW = 8 };
  for (int64_t i = 0, done = 0; done < total; done += counts[i++]) {
    int64_t written = total - done >= FEW ? FEW : 0;
    if (written)
      for (int j = 0; j < FEW; j++) positions[done + j] = i;
    for (; written < counts[i]; written++) positions[done + written] = i;
  }
}

static tl_operand moved(tl_recipe *r, const tl_tensor *tensor, tl_device device) {
  if (tl_device_of(tensor) == device) return tl_of(tensor);
  return tl_keep(r, tl_to(tensor, device, tl_next(r)));
}

/* The host needs the counts to size the result, so it also turns them into positions. */
static tl_status repeat_by_counts(const tl_tensor *tensor, const tl_tensor *counts, int axis,
                                  tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_shape shape = tl_shape_of(tensor), listed = {.ndim = 1};
  tl_operand here = tl_cast_step(r, moved(r, counts, TL_CPU), TL_INT64);
  here.tensor = tl_steady_step(r, here.tensor);
  if (r->status) return tl_discard(r);
  const int64_t *values = (const int64_t *)tl_element_at(here.tensor, 0);
  r->status = add_up(values, counts->size, listed.lengths);
  shape.lengths[axis] = listed.lengths[0];
  if (r->status) return tl_discard(r);
  tl_type type = tl_type_beside(tensor, tensor->dtype);
  if (tensor->size == 0)
    return tl_finish(r, tl_keep(r, tl_allocate(&shape, type, tl_next(r))), result);
  tl_operand positions = tl_keep(r, tl_allocate(&listed, (tl_type){TL_INT64, TL_CPU}, tl_next(r)));
  if (r->status) return tl_discard(r);
  spell_out(values, (int64_t *)tl_element_at(positions.tensor, 0), listed.lengths[0]);
  positions = moved(r, positions.tensor, type.device);
  if (!r->status) r->status = tl_take(tensor, (tl_positions){positions.tensor, 0}, axis, result);
  return tl_discard(r);
}

tl_status tl_repeat_each(const tl_tensor *tensor, tl_operand counts, int axis, tl_tensor **result) {
  const tl_tensor *list = counts.tensor;
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  if ((list ? tl_kind_of(list->dtype) : counts.number.kind) == TL_REAL)
    return tl_invalid("counts must be integers, not %s",
                      list ? tl_dtype_name(list->dtype) : "a float");
  if (list && !counts.weak) TL_TRY(tl_check_devices(tensor, list));
  if (list && (list->ndim > 1 || (list->size != 1 && list->size != tensor->lengths[axis])))
    return tl_invalid("needs one count, or one for each of %" PRId64 " positions, got the shape %s",
                      tensor->lengths[axis], tl_shape_text(list).text);
  if (list && list->size != 1) return repeat_by_counts(tensor, list, axis, result);
  if (list) TL_TRY(tl_item(list, &counts.number));
  return repeat_by_count(tensor, counts.number.integer, axis, result);
}
