/* Moves elements between a tensor and the host: one at a time, as numbers, or all, as bytes. */
#include "expr/gate.h"
#include "ops/checks.h"
#include "tensor/gpu.h"
#include "tensor/scalar.h"

#include <string.h>

enum { BATCH = 512 };

static tl_status locate(const tl_tensor *tensor, const int64_t *positions, int64_t *offset) {
  *offset = 0;
  for (int axis = 0; axis < tensor->ndim; axis++) {
    TL_TRY(tl_check_position(positions[axis], axis, tensor->lengths[axis]));
    *offset += positions[axis] * tl_strides_of(tensor)[axis];
  }
  return TL_OK;
}

tl_status tl_get(const tl_tensor *tensor, const int64_t *positions, tl_scalar *value) {
  int64_t offset;
  TL_TRY(locate(tensor, positions, &offset));
  TL_TRY(tl_eval(tensor));
  return tl_fetch(tensor, &offset, 1, value);
}

tl_status tl_item(const tl_tensor *tensor, tl_scalar *value) {
  static const int64_t origin[TL_MAX_AXES];
  if (tensor->size == 1) return tl_get(tensor, origin, value);
  return tl_invalid("needs exactly one element, got the shape %s", tl_shape_text(tensor).text);
}

static tl_status set_through_gate(const tl_tensor *target, int64_t offset, tl_scalar value) {
  tl_layout layout = {.offset = target->offset + offset};
  tl_tensor *element;
  TL_TRY(tl_view(target, &layout, &element));
  tl_status status = tl_assign(element, tl_number(value));
  tl_release(element);
  return status;
}

/* The target must be open for writing. */
static tl_status set_element(const tl_tensor *target, int64_t offset, tl_scalar value) {
  if (target->storage->block) return set_through_gate(target, offset, value);
  tl_store_scalar(target->dtype, value, tl_element_at(target, offset));
  return TL_OK;
}

tl_status tl_set(const tl_tensor *target, const int64_t *positions, tl_scalar value) {
  int64_t offset;
  TL_TRY(tl_check_writable(target));
  TL_TRY(locate(target, positions, &offset));
  TL_TRY(tl_check_scalar(target->dtype, value));
  const tl_storage *storage = target->storage;
  if (storage->pending || storage->readers || tl_has_known_address(storage))
    return set_through_gate(target, offset, value);
  return set_element(target, offset, value);
}

/* Steps through a tensor's elements in row-major order. */
typedef struct {
  int64_t offset, positions[TL_MAX_AXES];
} cursor;

static tl_status seek(const tl_tensor *tensor, int64_t first, int count, cursor *at) {
  if (first < 0 || count < 0 || first > tensor->size - count)
    return tl_invalid("%d elements from %" PRId64 " on are not all in the shape %s", count, first,
                      tl_shape_text(tensor).text);
  at->offset = 0;
  for (int axis = tensor->ndim - 1; axis >= 0 && count; axis--) {
    at->positions[axis] = first % tensor->lengths[axis];
    at->offset += at->positions[axis] * tl_strides_of(tensor)[axis];
    first /= tensor->lengths[axis];
  }
  return TL_OK;
}

static int64_t next_offset(const tl_tensor *tensor, cursor *at) {
  int64_t offset = at->offset;
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    int64_t stride = tl_strides_of(tensor)[axis];
    at->offset += stride;
    if (++at->positions[axis] < tensor->lengths[axis]) break;
    at->offset -= at->positions[axis] * stride;
    at->positions[axis] = 0;
  }
  return offset;
}

tl_status tl_read(const tl_tensor *tensor, int64_t first, int count, tl_scalar *values) {
  cursor at;
  TL_TRY(seek(tensor, first, count, &at));
  TL_TRY(tl_eval(tensor));
  for (int batch; count; count -= batch, values += batch) {
    int64_t offsets[BATCH];
    for (batch = 0; batch < count && batch < BATCH; batch++)
      offsets[batch] = next_offset(tensor, &at);
    TL_TRY(tl_fetch(tensor, offsets, batch, values));
  }
  return TL_OK;
}

tl_status tl_store(const tl_tensor *target, int64_t first, int count, const tl_scalar *values) {
  cursor at;
  TL_TRY(tl_check_writable(target));
  TL_TRY(seek(target, first, count, &at));
  for (int i = 0; i < count; i++) TL_TRY(tl_check_scalar(target->dtype, values[i]));
  TL_TRY(tl_open_for_writing(target));
  for (int i = 0; i < count; i++) TL_TRY(set_element(target, next_offset(target, &at), values[i]));
  return TL_OK;
}

tl_status tl_copy_to(const tl_tensor *tensor, void *elements) {
  tl_tensor *copy = NULL;
  if (tensor->size == 0) return TL_OK;
  TL_TRY(tensor->contiguous ? tl_eval(tensor) : tl_clone(tensor, &copy));
  const tl_tensor *dense = copy ? copy : tensor;
  size_t bytes = tl_bytes_of(dense),
         offset = (size_t)dense->offset * (size_t)tl_width(dense->dtype);
  tl_status status = TL_OK;
  if (dense->storage->block)
    status = tl_gpu_download(elements, dense->storage, offset, bytes);
  else
    memcpy(elements, dense->storage->data + offset, bytes);
  tl_release(copy);
  return status;
}
