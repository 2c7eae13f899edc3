/* Memory that a host and tlua both reach, on the CPU or a GPU. */
#ifndef TLUA_REF_H
#define TLUA_REF_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#ifdef __CUDACC__
#define TL_ANYWHERE static inline __host__ __device__
#else
#define TL_ANYWHERE static inline
#endif

/* A plain view that owns nothing. It can be passed by value to a host's own kernels. */
typedef struct {
  void *data; /* the first element */
  tl_dtype dtype;
  tl_device device;
  bool readonly;
  int ndim;
  int64_t shape[TL_MAX_AXES];
  int64_t strides[TL_MAX_AXES]; /* in elements */
} tl_ref;

TL_ANYWHERE int64_t tl_ref_size(const tl_ref *ref) {
  int64_t size = 1;
  for (int axis = 0; axis < ref->ndim; axis++) size *= ref->shape[axis];
  return size;
}

/* How many elements past `data` the one at these positions lies. */
TL_ANYWHERE int64_t tl_ref_offset(const tl_ref *ref, const int64_t *positions) {
  int64_t offset = 0;
  for (int axis = 0; axis < ref->ndim; axis++) offset += positions[axis] * ref->strides[axis];
  return offset;
}

/* The same for the index-th element in row-major order. */
TL_ANYWHERE int64_t tl_ref_nth(const tl_ref *ref, int64_t index) {
  int64_t offset = 0;
  for (int axis = ref->ndim - 1; axis >= 0; index /= ref->shape[axis--])
    offset += index % ref->shape[axis] * ref->strides[axis];
  return offset;
}

/* A ref to row-major elements. */
static inline tl_ref tl_ref_of(void *data, const tl_shape *shape, tl_type type) {
  tl_ref ref = {data, type.dtype, type.device, false, shape->ndim, {0}, {0}};
  int64_t stride = 1;
  for (int axis = shape->ndim - 1; axis >= 0; stride *= shape->lengths[axis--]) {
    ref.shape[axis] = shape->lengths[axis];
    ref.strides[axis] = stride;
  }
  return ref;
}

/* A tensor on the host's memory, whose elements are aligned and whose bools are 0 or 1. tlua never
 * reads it late, so the host may write between calls: on a GPU, in the current stream's order.
 * `release`, which may be NULL, is called once tlua has finished with it, but not on failure. */
tl_status tl_wrap(const tl_ref *ref, void (*release)(void *context), void *context,
                  tl_tensor **result);

typedef enum { TL_TO_READ, TL_TO_WRITE } tl_purpose;

/* A ref to a tensor's own memory, which is evaluated and stays put until tl_unacquire. On a GPU,
 * the host queues its work between the two on the current stream. The host holds the tensor
 * meanwhile. */
tl_status tl_acquire(const tl_tensor *tensor, tl_purpose purpose, tl_ref *ref);
tl_status tl_unacquire(const tl_tensor *tensor, const tl_ref *ref);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
