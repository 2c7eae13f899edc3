/* Makes, describes and frees tensors. */
#include "tensor/tensor.h"
#include "base/local.h"

#include <string.h>

enum { LARGEST_ROOM = 448 }; /* a 6 by 6 matrix of float64 fits */

static size_t struct_bytes(int ndim) { return sizeof(tl_tensor) + 2 * sizeof(int64_t) * ndim; }

tl_tensor *tl_retain(tl_tensor *tensor) {
  __atomic_add_fetch(&tensor->references, 1, __ATOMIC_RELAXED);
  return tensor;
}

/* Nearly every tensor has one reference, and nobody can then be adding another. */
static bool drops_last_reference(tl_tensor *tensor) {
  return __atomic_load_n(&tensor->references, __ATOMIC_ACQUIRE) == 1 ||
         __atomic_sub_fetch(&tensor->references, 1, __ATOMIC_ACQ_REL) == 0;
}

void tl_release(tl_tensor *tensor) {
  if (!tensor || !drops_last_reference(tensor)) return;
  if (tensor->storage) tl_storage_release(tensor->storage);
  tl_object_free(tensor, struct_bytes(tensor->ndim));
}

int tl_ndim(const tl_tensor *tensor) { return tensor->ndim; }
int64_t tl_size(const tl_tensor *tensor) { return tensor->size; }
const int64_t *tl_lengths(const tl_tensor *tensor) { return tensor->lengths; }
const int64_t *tl_strides(const tl_tensor *tensor) { return tl_strides_of(tensor); }
tl_dtype tl_dtype_of(const tl_tensor *tensor) { return tensor->dtype; }
bool tl_is_readonly(const tl_tensor *tensor) { return tensor->readonly; }
bool tl_is_contiguous(const tl_tensor *tensor) { return tensor->contiguous; }

bool tl_shares_storage(const tl_tensor *tensor) {
  return tl_has_known_address(tensor->storage) || tensor->storage->references > 1 ||
         tensor->references > 1 + (tensor->storage->tenure == TL_PACKED);
}

tl_device tl_device_of(const tl_tensor *tensor) { return tensor->storage->device; }

tl_shape tl_shape_of(const tl_tensor *tensor) {
  tl_shape shape = {.ndim = tensor->ndim};
  memcpy(shape.lengths, tensor->lengths, tensor->ndim * sizeof(int64_t));
  return shape;
}

void tl_layout_of(const tl_tensor *tensor, tl_layout *layout) {
  layout->ndim = tensor->ndim;
  layout->offset = tensor->offset;
  for (int axis = 0; axis < tensor->ndim; axis++) {
    layout->lengths[axis] = tensor->lengths[axis];
    layout->strides[axis] = tl_strides_of(tensor)[axis];
  }
}

/* The limit holds for an empty shape's other lengths too, so that its strides are safe. */
tl_status tl_check_lengths(const int64_t *lengths, int ndim, int64_t *size) {
  if (ndim < 0 || ndim > TL_MAX_AXES)
    return tl_invalid("a tensor cannot have %d axes (the limit is %d)", ndim, TL_MAX_AXES);
  int64_t product = 1;
  bool empty = false;
  for (int axis = 0; axis < ndim; axis++) {
    if (lengths[axis] < 0)
      return tl_invalid("the shape %s has a negative length", tl_list_text(lengths, ndim).text);
    if (lengths[axis] == 0)
      empty = true;
    else if (__builtin_mul_overflow(product, lengths[axis], &product) || product > TL_MAX_SIZE)
      return tl_invalid("the shape %s is too large (the limit is 2^58 elements)",
                        tl_list_text(lengths, ndim).text);
  }
  *size = empty ? 0 : product;
  return TL_OK;
}

tl_status tl_dense_layout(const int64_t *lengths, int ndim, const int *order, tl_layout *layout) {
  int64_t size, stride = 1;
  TL_TRY(tl_check_lengths(lengths, ndim, &size));
  layout->ndim = ndim;
  layout->offset = 0;
  for (int i = ndim - 1; i >= 0; i--) {
    int axis = order ? order[i] : i;
    layout->lengths[axis] = lengths[axis];
    layout->strides[axis] = stride;
    if (lengths[axis]) stride *= lengths[axis];
  }
  return TL_OK;
}

/* The lengths have been checked. The storage is left to the caller. */
static void describe(tl_tensor *tensor, const int64_t *lengths, const int64_t *strides, int ndim,
                     tl_dtype dtype) {
  int64_t size = 1;
  bool contiguous = true;
  for (int axis = ndim - 1; axis >= 0; axis--) {
    tensor->lengths[axis] = lengths[axis];
    tensor->lengths[ndim + axis] = strides[axis];
    contiguous &= lengths[axis] == 1 || strides[axis] == size;
    size *= lengths[axis];
  }
  *tensor = (tl_tensor){1, dtype, ndim, false, contiguous || size == 0, NULL, 0, size};
}

static tl_tensor *new_struct(const int64_t *lengths, const int64_t *strides, int ndim,
                             tl_dtype dtype) {
  tl_tensor *tensor = tl_object_new(struct_bytes(ndim));
  if (tensor) describe(tensor, lengths, strides, ndim, dtype);
  return tensor;
}

static tl_status give_storage(tl_tensor *tensor, tl_device device,
                              tl_status make(size_t, tl_device, tl_storage **),
                              tl_tensor **result) {
  if (!tensor) return TL_NO_MEMORY;
  tl_storage *storage;
  tl_status status = make(tl_bytes_of(tensor), device, &storage);
  if (status) {
    tl_release(tensor);
    return status;
  }
  tensor->storage = storage;
  *result = tensor;
  return TL_OK;
}

tl_status tl_tensor_new(const tl_layout *layout, tl_type type, tl_tensor **result) {
  tl_tensor *tensor = new_struct(layout->lengths, layout->strides, layout->ndim, type.dtype);
  return give_storage(tensor, type.device, tl_storage_new, result);
}

tl_status tl_tensor_reserve(const tl_layout *layout, tl_type type, tl_tensor **result) {
  tl_tensor *tensor = new_struct(layout->lengths, layout->strides, layout->ndim, type.dtype);
  return give_storage(tensor, type.device, tl_storage_reserve, result);
}

size_t tl_room_beside(const tl_tensor *tensor) {
  size_t width = tl_is_float(tensor->dtype) ? (size_t)tl_width(tensor->dtype) : sizeof(int64_t);
  size_t bytes = struct_bytes(tensor->ndim) + sizeof(tl_storage) + (size_t)tensor->size * width;
  return bytes <= LARGEST_ROOM && tensor->storage->device == TL_CPU ? bytes : 0;
}

/* A packed tensor has a reference that nobody releases. */
static bool pack(tl_tensor *tensor, size_t room) {
  if (tl_bytes_of(tensor) > room) return false;
  tl_storage *storage = tensor->storage =
      (tl_storage *)((char *)tensor + struct_bytes(tensor->ndim));
  *storage = (tl_storage){1, storage->inside, tl_bytes_of(tensor), .tenure = TL_PACKED};
  tensor->references++;
  tl_local.work.allocations++;
  return true;
}

tl_status tl_tensor_in(tl_room room, const int64_t *lengths, const int64_t *strides, int ndim,
                       tl_dtype dtype, tl_tensor **result) {
  size_t headers = struct_bytes(ndim) + sizeof(tl_storage);
  if (room.bytes >= headers) {
    describe(room.memory, lengths, strides, ndim, dtype);
    if (pack(room.memory, room.bytes - headers)) {
      *result = room.memory;
      return TL_OK;
    }
  }
  return give_storage(new_struct(lengths, strides, ndim, dtype), TL_CPU, tl_storage_new, result);
}

static tl_status share_storage(tl_tensor *view, const tl_tensor *base, int64_t offset,
                               tl_tensor **result) {
  if (!view) return TL_NO_MEMORY;
  view->storage = base->storage;
  tl_storage_retain(view->storage);
  view->offset = view->size ? offset : 0;
  view->readonly = base->readonly;
  *result = view;
  return TL_OK;
}

/* For a layout with elements. */
static bool lies_inside(const tl_layout *layout, int width, size_t bytes) {
  int64_t low = layout->offset, high = layout->offset, reach;
  for (int axis = 0; axis < layout->ndim; axis++) {
    if (__builtin_mul_overflow(layout->lengths[axis] - 1, layout->strides[axis], &reach) ||
        __builtin_add_overflow(reach < 0 ? low : high, reach, reach < 0 ? &low : &high))
      return false;
  }
  return low >= 0 && high < TL_MAX_SIZE && (size_t)(high * width) < bytes;
}

tl_status tl_view(const tl_tensor *base, const tl_layout *layout, tl_tensor **result) {
  int64_t size;
  TL_TRY(tl_check_lengths(layout->lengths, layout->ndim, &size));
  if (size && !lies_inside(layout, tl_width(base->dtype), base->storage->bytes))
    return tl_invalid("the shape %s with strides %s reaches outside the tensor's memory",
                      tl_list_text(layout->lengths, layout->ndim).text,
                      tl_list_text(layout->strides, layout->ndim).text);
  tl_tensor *view = new_struct(layout->lengths, layout->strides, layout->ndim, base->dtype);
  return share_storage(view, base, layout->offset, result);
}

tl_status tl_alias(const tl_tensor *tensor, tl_tensor **result) {
  tl_tensor *view = new_struct(tensor->lengths, tl_strides_of(tensor), tensor->ndim, tensor->dtype);
  return share_storage(view, tensor, tensor->offset, result);
}
