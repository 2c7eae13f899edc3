/* The tensor struct, and the two ways to make one: on new storage, or as a checked view.
 * Every element of every tensor lies inside its storage. */
#ifndef TL_TENSOR_TENSOR_H
#define TL_TENSOR_TENSOR_H

#include "tensor/dtype.h"
#include "tensor/storage.h"

/* So that a size in bytes, and the sum of a few, cannot overflow. */
#define TL_MAX_SIZE ((int64_t)1 << 58)

struct tl_tensor {
  uint32_t references;
  uint8_t dtype, ndim;
  bool readonly, contiguous;
  tl_storage *storage;
  int64_t offset; /* of the first element, in elements */
  int64_t size;
  int64_t lengths[]; /* ndim of them, and then as many strides */
};

/* A tensor's geometry by value, to be edited into another's. */
typedef struct {
  int ndim;
  int64_t offset;
  int64_t lengths[TL_MAX_AXES], strides[TL_MAX_AXES];
} tl_layout;

static inline const int64_t *tl_strides_of(const tl_tensor *tensor) {
  return tensor->lengths + tensor->ndim;
}

static inline char *tl_element_at(const tl_tensor *tensor, int64_t offset) {
  return tensor->storage->data + (tensor->offset + offset) * tl_width(tensor->dtype);
}

static inline size_t tl_bytes_of(const tl_tensor *tensor) {
  return (size_t)(tensor->size * tl_width(tensor->dtype));
}

static inline tl_text tl_shape_text(const tl_tensor *tensor) {
  return tl_list_text(tensor->lengths, tensor->ndim);
}

static inline tl_type tl_type_beside(const tl_tensor *tensor, tl_dtype dtype) {
  return (tl_type){dtype, tensor->storage->device};
}

/* Reads elements of a stored tensor on any device, by their offsets from its first. */
tl_status tl_fetch(const tl_tensor *tensor, const int64_t *offsets, int count, tl_scalar *values);

void tl_layout_of(const tl_tensor *tensor, tl_layout *layout);

/* Checks the number of axes, that no length is negative, and that the size is within the limit. */
tl_status tl_check_lengths(const int64_t *lengths, int ndim, int64_t *size);

/* Checks the lengths, then lays them out with no gaps. `order` lists the axes from the outermost
 * in, or is NULL for row-major. */
tl_status tl_dense_layout(const int64_t *lengths, int ndim, const int *order, tl_layout *layout);

/* These take a layout from tl_dense_layout. A reserved tensor's storage has no memory yet. */
tl_status tl_tensor_new(const tl_layout *layout, tl_type type, tl_tensor **result);
tl_status tl_tensor_reserve(const tl_layout *layout, tl_type type, tl_tensor **result);

/* tl_tensor_new on the CPU, packed if it fits the room. The lengths and strides are a dense
 * layout's. */
tl_status tl_tensor_in(tl_room room, const int64_t *lengths, const int64_t *strides, int ndim,
                       tl_dtype dtype, tl_tensor **result);

/* A view of the base's storage, read-only if the base is. Any layout is safe to pass. */
tl_status tl_view(const tl_tensor *base, const tl_layout *layout, tl_tensor **result);

/* The same view in a struct of its own. */
tl_status tl_alias(const tl_tensor *tensor, tl_tensor **result);

/* Ends a function that made a tensor and then did something that may have failed. */
static inline tl_status tl_hand_over(tl_status status, tl_tensor *made, tl_tensor **result) {
  if (status)
    tl_release(made);
  else
    *result = made;
  return status;
}

#endif
