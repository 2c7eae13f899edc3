/* Checks that the ops share. */
#ifndef TL_OPS_CHECKS_H
#define TL_OPS_CHECKS_H

#include "tensor/tensor.h"

static inline tl_status tl_check_writable(const tl_tensor *tensor) {
  if (!tensor->readonly) return TL_OK;
  return tl_invalid("this %s tensor is read-only, as its elements overlap, it is a reshaped copy "
                    "or its host says so; clone it to write",
                    tl_shape_text(tensor).text);
}

static inline tl_status tl_check_axis(int axis, int ndim) {
  if (axis >= 0 && axis < ndim) return TL_OK;
  return tl_invalid("axis %d is out of range for %d axes, counting from 0", axis, ndim);
}

/* Also turns TL_ALL_AXES into the tensor's own. */
static inline tl_status tl_check_axes(const tl_tensor *tensor, tl_axes *axes) {
  tl_axes all = ((tl_axes)1 << tensor->ndim) - 1;
  if (*axes == TL_ALL_AXES) *axes = all;
  return *axes & ~all ? tl_check_axis(31 - __builtin_clz(*axes), tensor->ndim) : TL_OK;
}

static inline tl_status tl_check_position(int64_t position, int axis, int64_t length) {
  if (position >= 0 && position < length) return TL_OK;
  return tl_invalid("position %" PRId64 " is out of range for axis %d of length %" PRId64
                    ", counting from 0",
                    position, axis, length);
}

static inline tl_status tl_check_matrices(const tl_tensor *tensor) {
  if (tensor->ndim >= 2) return TL_OK;
  return tl_invalid("needs two axes or more, got the shape %s", tl_shape_text(tensor).text);
}

#endif
