/* Views of part of a tensor. */
#include "base/numbers.h"
#include "ops/checks.h"
#include "ops/layout.h"
#include "tensor/geometry.h"

static tl_status append_range(tl_layout *layout, const tl_tensor *tensor, int axis,
                              const tl_key *key) {
  int64_t length = tensor->lengths[axis], stride = tl_strides_of(tensor)[axis];
  int64_t lowest = key->step < 0 ? -1 : 0;
  if (key->step == 0) return tl_invalid("a range's step cannot be 0");
  if (tl_min(key->start, key->stop) < lowest || tl_max(key->start, key->stop) > length + lowest)
    return tl_invalid("the range from %" PRId64 " up to %" PRId64
                      " is outside axis %d of length %" PRId64 ", counting from 0",
                      key->start, key->stop, axis, length);
  int64_t step = tl_clamp(key->step, -TL_MAX_SIZE, TL_MAX_SIZE);
  int64_t distance = tl_max(step > 0 ? key->stop - key->start : key->start - key->stop, 0);
  int64_t count = tl_abs(step) == 1 ? distance : tl_divide_up(distance, tl_abs(step));
  if (count) layout->offset += key->start * stride;
  tl_append_axis(layout, count, count > 1 ? stride * step : stride);
  return TL_OK;
}

tl_status tl_slice(const tl_tensor *tensor, const tl_key *keys, int count, tl_tensor **result) {
  tl_layout layout;
  int axis = 0;
  tl_start_layout(tensor, &layout);
  for (const tl_key *key = keys; key < keys + count; key++) {
    if (key->kind == TL_KEY_NEW_AXIS) {
      tl_append_axis(&layout, 1, 0);
      continue;
    }
    TL_TRY(tl_check_axis(axis, tensor->ndim));
    if (key->kind == TL_KEY_RANGE) {
      TL_TRY(append_range(&layout, tensor, axis, key));
    } else {
      TL_TRY(tl_check_position(key->start, axis, tensor->lengths[axis]));
      layout.offset += key->start * tl_strides_of(tensor)[axis];
    }
    axis++;
  }
  for (; axis < tensor->ndim; axis++) tl_keep_axis(&layout, tensor, axis);
  return tl_view(tensor, &layout, result);
}

tl_status tl_narrow(const tl_tensor *tensor, int axis, int64_t start, int64_t length,
                    tl_tensor **result) {
  tl_key keys[TL_MAX_AXES];
  int64_t stop;
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  if (length < 0 || __builtin_add_overflow(start, length, &stop))
    return tl_invalid("a range cannot have length %" PRId64, length);
  for (int i = 0; i < axis; i++) keys[i] = (tl_key){TL_KEY_RANGE, 0, tensor->lengths[i], 1};
  keys[axis] = (tl_key){TL_KEY_RANGE, start, stop, 1};
  return tl_slice(tensor, keys, axis + 1, result);
}

tl_status tl_select(const tl_tensor *tensor, int axis, int64_t position, tl_tensor **result) {
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  TL_TRY(tl_check_position(position, axis, tensor->lengths[axis]));
  tl_layout layout;
  tl_start_layout(tensor, &layout);
  layout.offset += position * tl_strides_of(tensor)[axis];
  for (int other = 0; other < tensor->ndim; other++)
    if (other != axis) tl_keep_axis(&layout, tensor, other);
  return tl_view(tensor, &layout, result);
}

tl_status tl_diagonal(const tl_tensor *tensor, int64_t offset, int a, int b, tl_tensor **result) {
  TL_TRY(tl_check_axis(a, tensor->ndim));
  TL_TRY(tl_check_axis(b, tensor->ndim));
  if (a == b) return tl_invalid("needs two different axes");
  const int64_t *strides = tl_strides_of(tensor);
  int64_t row = -tl_clamp(offset, -tensor->lengths[a], 0),
          column = tl_clamp(offset, 0, tensor->lengths[b]);
  int64_t length = tl_min(tensor->lengths[a] - row, tensor->lengths[b] - column);
  tl_layout layout;
  tl_start_layout(tensor, &layout);
  for (int axis = 0; axis < tensor->ndim; axis++)
    if (axis != a && axis != b) tl_keep_axis(&layout, tensor, axis);
  if (length) layout.offset += row * strides[a] + column * strides[b];
  tl_append_axis(&layout, length, length > 1 ? strides[a] + strides[b] : 1);
  return tl_view(tensor, &layout, result);
}

static tl_status view_that_may_overlap(const tl_tensor *base, const tl_layout *layout,
                                       tl_tensor **result) {
  TL_TRY(tl_view(base, layout, result));
  (*result)->readonly |= tl_may_overlap_itself(*result);
  return TL_OK;
}

tl_status tl_windows(const tl_tensor *tensor, int64_t size, int axis, int64_t step,
                     tl_tensor **result) {
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  int64_t length = tensor->lengths[axis], stride = tl_strides_of(tensor)[axis];
  if (size < 1 || size > length || step < 1)
    return tl_invalid("cannot take windows of size %" PRId64 " and step %" PRId64
                      " along a length of %" PRId64,
                      size, step, length);
  tl_layout layout;
  tl_layout_of(tensor, &layout);
  layout.lengths[axis] = (length - size) / step + 1;
  if (layout.lengths[axis] > 1) layout.strides[axis] *= step;
  tl_append_axis(&layout, size, stride);
  return view_that_may_overlap(tensor, &layout, result);
}

/* What lies between a host's elements may be anything, such as its pointers. */
static tl_status check_hosts_memory(const tl_tensor *tensor, const tl_tensor *view) {
  if (!tensor->storage->is_foreign || view->size == 0) return TL_OK;
  bool is_solid = tensor->size && !tl_may_overlap_itself(tensor);
  tl_span own = is_solid ? tl_span_of(tensor) : (tl_span){0}, wanted = tl_span_of(view);
  if (own.high - own.low == tensor->size && wanted.low >= own.low && wanted.high <= own.high)
    return TL_OK;
  return tl_invalid(
      "a view of a host's memory must stay inside a tensor that has no gaps; clone it first");
}

/* A stride that is never stepped along escapes the bounds check, so it is not taken on trust. */
tl_status tl_as_strided(const tl_tensor *tensor, const tl_shape *shape, const int64_t *strides,
                        int64_t offset, tl_tensor **result) {
  tl_layout layout;
  int64_t size;
  TL_TRY(tl_check_lengths(shape->lengths, shape->ndim, &size));
  TL_TRY(tl_dense_layout(shape->lengths, shape->ndim, NULL, &layout));
  layout.offset = tensor->offset + tl_clamp(offset, -TL_MAX_SIZE, TL_MAX_SIZE);
  for (int axis = 0; axis < shape->ndim && size; axis++)
    if (shape->lengths[axis] > 1 ||
        strides[axis] == tl_clamp(strides[axis], -TL_MAX_SIZE, TL_MAX_SIZE))
      layout.strides[axis] = strides[axis];
  tl_tensor *view;
  TL_TRY(view_that_may_overlap(tensor, &layout, &view));
  return tl_hand_over(check_hosts_memory(tensor, view), view, result);
}
