/* Views of all of a tensor, with its axes moved, added, dropped, reversed or regrouped. */
#include "ops/checks.h"
#include "ops/layout.h"
#include "tensor/geometry.h"

tl_status tl_permute(const tl_tensor *tensor, const int *order, tl_tensor **result) {
  tl_layout layout;
  tl_axes seen = 0;
  tl_start_layout(tensor, &layout);
  for (int i = 0; i < tensor->ndim; i++) {
    TL_TRY(tl_check_axis(order[i], tensor->ndim));
    if (seen >> order[i] & 1) return tl_invalid("the order names an axis twice");
    seen |= (tl_axes)1 << order[i];
    tl_keep_axis(&layout, tensor, order[i]);
  }
  return tl_view(tensor, &layout, result);
}

tl_status tl_transpose(const tl_tensor *tensor, int a, int b, tl_tensor **result) {
  int order[TL_MAX_AXES];
  TL_TRY(tl_check_axis(a, tensor->ndim));
  TL_TRY(tl_check_axis(b, tensor->ndim));
  for (int axis = 0; axis < tensor->ndim; axis++)
    order[axis] = axis == a ? b : axis == b ? a : axis;
  return tl_permute(tensor, order, result);
}

tl_status tl_squeeze(const tl_tensor *tensor, tl_axes axes, tl_tensor **result) {
  bool any = axes == TL_ALL_AXES;
  tl_layout layout;
  TL_TRY(tl_check_axes(tensor, &axes));
  tl_start_layout(tensor, &layout);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    bool named = axes >> axis & 1;
    if (named && tensor->lengths[axis] == 1) continue;
    if (named && !any)
      return tl_invalid("cannot drop an axis of length %" PRId64 " from the shape %s",
                        tensor->lengths[axis], tl_shape_text(tensor).text);
    tl_keep_axis(&layout, tensor, axis);
  }
  return tl_view(tensor, &layout, result);
}

tl_status tl_expand_dims(const tl_tensor *tensor, int axis, tl_tensor **result) {
  tl_layout layout;
  TL_TRY(tl_check_axis(axis, tensor->ndim + 1));
  tl_start_layout(tensor, &layout);
  for (int i = 0; i <= tensor->ndim; i++) {
    if (i == axis) tl_append_axis(&layout, 1, 0);
    if (i < tensor->ndim) tl_keep_axis(&layout, tensor, i);
  }
  return tl_view(tensor, &layout, result);
}

tl_status tl_flip(const tl_tensor *tensor, tl_axes axes, tl_tensor **result) {
  tl_layout layout;
  TL_TRY(tl_check_axes(tensor, &axes));
  tl_layout_of(tensor, &layout);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    if (!(axes >> axis & 1)) continue;
    layout.offset += (layout.lengths[axis] - 1) * layout.strides[axis];
    layout.strides[axis] = -layout.strides[axis];
  }
  return tl_view(tensor, &layout, result);
}

tl_status tl_broadcast_to(const tl_tensor *tensor, const tl_shape *shape, tl_tensor **result) {
  tl_layout layout;
  TL_TRY(tl_dense_layout(shape->lengths, shape->ndim, NULL, &layout));
  if (tensor->ndim > shape->ndim || !tl_broadcasts_to(tensor, shape->lengths, shape->ndim))
    return tl_invalid("cannot broadcast %s to %s", tl_shape_text(tensor).text,
                      tl_list_text(shape->lengths, shape->ndim).text);
  layout.offset = tensor->offset;
  for (int axis = 0; axis < shape->ndim; axis++)
    layout.strides[axis] = tl_broadcast_stride(tensor, shape->ndim, axis);
  TL_TRY(tl_view(tensor, &layout, result));
  (*result)->readonly = true;
  return TL_OK;
}

static tl_status infer_length(const tl_tensor *tensor, const tl_shape *wanted, tl_shape *shape) {
  int64_t *unknown = NULL, known;
  *shape = *wanted;
  for (int axis = 0; axis < shape->ndim && axis < TL_MAX_AXES; axis++) {
    if (shape->lengths[axis] != -1) continue;
    if (unknown)
      return tl_invalid("only one length may be -1, got %s",
                        tl_list_text(wanted->lengths, wanted->ndim).text);
    unknown = &shape->lengths[axis];
    *unknown = 1;
  }
  TL_TRY(tl_check_lengths(shape->lengths, shape->ndim, &known));
  if (unknown ? !known || tensor->size % known : known != tensor->size)
    return tl_invalid("cannot turn %s (%" PRId64 " elements) into %s", tl_shape_text(tensor).text,
                      tensor->size, tl_list_text(wanted->lengths, wanted->ndim).text);
  if (unknown) *unknown = tensor->size / known;
  return TL_OK;
}

/* From the last axis back, each new axis is cut from a run of old ones that step evenly. */
static bool find_strides(const tl_tensor *tensor, tl_layout *layout) {
  int old = tensor->ndim - 1;
  int64_t run = 1, stride = 1;
  for (int axis = layout->ndim - 1; axis >= 0; axis--) {
    int64_t length = layout->lengths[axis];
    for (; run % length; old--) {
      if (tensor->lengths[old] == 1) continue;
      if (run == 1) stride = tl_strides_of(tensor)[old];
      if (tl_strides_of(tensor)[old] != stride * run) return false;
      run *= tensor->lengths[old];
    }
    layout->strides[axis] = stride;
    stride *= length;
    run /= length;
  }
  return true;
}

tl_status tl_reshape(const tl_tensor *tensor, const tl_shape *shape, tl_tensor **result) {
  tl_shape inferred;
  tl_layout layout;
  TL_TRY(infer_length(tensor, shape, &inferred));
  TL_TRY(tl_dense_layout(inferred.lengths, inferred.ndim, NULL, &layout));
  layout.offset = tensor->offset;
  if (tensor->contiguous || find_strides(tensor, &layout)) return tl_view(tensor, &layout, result);
  tl_tensor *copy;
  TL_TRY(tl_clone(tensor, &copy));
  copy->readonly = true;
  tl_status status = tl_reshape(copy, &inferred, result);
  tl_release(copy);
  return status;
}
