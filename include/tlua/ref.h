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

/* A plain view that owns nothing. It can be passed by value to a host's own kernels. Its helpers
 * check nothing, as indexing an array does not. */
typedef struct {
  void *data; /* the first element */
  tl_dtype dtype;
  tl_device device;
  bool readonly;
  int ndim;
  int64_t shape[TL_MAX_AXES];
  int64_t strides[TL_MAX_AXES]; /* in elements */
} tl_ref;

/* ---- Layouts. `leading` is the elements from the start of one row, or column, to the next ---- */

/* Row-major elements with no gaps. */
TL_ANYWHERE tl_ref tl_ref_of(void *data, const tl_shape *shape, tl_type type) {
  tl_ref ref = {data, type.dtype, type.device, false, shape->ndim, {0}, {0}};
  uint64_t stride = 1;
  for (int axis = (shape->ndim > TL_MAX_AXES ? 0 : shape->ndim) - 1; axis >= 0; axis--) {
    ref.shape[axis] = shape->lengths[axis];
    ref.strides[axis] = (int64_t)stride;
    stride *= (uint64_t)shape->lengths[axis];
  }
  return ref;
}

TL_ANYWHERE tl_ref tl_ref_row_major(void *data, int64_t rows, int64_t columns, int64_t leading,
                                    tl_type type) {
  tl_ref ref = {data, type.dtype, type.device, false, 2, {rows, columns}, {leading, 1}};
  return ref;
}

TL_ANYWHERE tl_ref tl_ref_column_major(void *data, int64_t rows, int64_t columns, int64_t leading,
                                       tl_type type) {
  tl_ref ref = {data, type.dtype, type.device, false, 2, {rows, columns}, {1, leading}};
  return ref;
}

/* Rows whose every column holds `channels` neighbouring elements, such as a pixel's colours. */
TL_ANYWHERE tl_ref tl_ref_interleaved(void *data, int64_t rows, int64_t columns, int64_t channels,
                                      int64_t leading, tl_type type) {
  tl_ref ref = {
      data, type.dtype, type.device, false, 3, {rows, columns, channels}, {leading, channels, 1}};
  return ref;
}

/* ---- Elements ---- */

TL_ANYWHERE int64_t tl_ref_size(const tl_ref *ref) {
  int64_t size = 1;
  for (int axis = 0; axis < ref->ndim; axis++) size *= ref->shape[axis];
  return size;
}

/* The address of the element that is `offset` elements past the first. */
TL_ANYWHERE void *tl_ref_past(const tl_ref *ref, int64_t offset) {
  const uint64_t widths = 0x8422842184211; /* a hex digit for each dtype, the first one last */
  return (char *)ref->data + offset * (int64_t)(widths >> 4 * ref->dtype & 15);
}

/* The address of the element at these positions, one for each axis. */
TL_ANYWHERE void *tl_ref_at(const tl_ref *ref, const int64_t *positions) {
  int64_t offset = 0;
  for (int axis = 0; axis < ref->ndim; axis++) offset += positions[axis] * ref->strides[axis];
  return tl_ref_past(ref, offset);
}

/* The address of the index-th element in row-major order. */
TL_ANYWHERE void *tl_ref_nth(const tl_ref *ref, int64_t index) {
  int64_t offset = 0;
  for (int axis = ref->ndim - 1; axis >= 0; index /= ref->shape[axis--])
    offset += index % ref->shape[axis] * ref->strides[axis];
  return tl_ref_past(ref, offset);
}

/* Visits the elements in row-major order:
 *
 *   for (tl_iterator at = tl_ref_begin(&ref); at.element; tl_ref_next(&ref, &at)) */
typedef struct {
  void *element; /* NULL at the end */
  int64_t positions[TL_MAX_AXES];
  int64_t offset;
} tl_iterator;

TL_ANYWHERE tl_iterator tl_ref_begin(const tl_ref *ref) {
  tl_iterator at = {tl_ref_size(ref) ? ref->data : NULL, {0}, 0};
  return at;
}

TL_ANYWHERE void tl_ref_next(const tl_ref *ref, tl_iterator *at) {
  int axis = ref->ndim - 1;
  for (; axis >= 0 && ++at->positions[axis] == ref->shape[axis]; axis--) {
    at->offset -= (ref->shape[axis] - 1) * ref->strides[axis];
    at->positions[axis] = 0;
  }
  at->element = axis < 0 ? NULL : tl_ref_past(ref, at->offset += ref->strides[axis]);
}

/* ---- Parts ---- */

/* `length` positions of an axis, `step` apart, from `start` on. The step may be negative. */
TL_ANYWHERE tl_ref tl_ref_slice(tl_ref ref, int axis, int64_t start, int64_t length, int64_t step) {
  if (ref.data) ref.data = tl_ref_past(&ref, start * ref.strides[axis]);
  ref.shape[axis] = length;
  ref.strides[axis] *= step;
  return ref;
}

/* One position of an axis, which is dropped. */
TL_ANYWHERE tl_ref tl_ref_select(tl_ref ref, int axis, int64_t position) {
  ref = tl_ref_slice(ref, axis, position, 1, 1);
  for (ref.ndim--; axis < ref.ndim; axis++) {
    ref.shape[axis] = ref.shape[axis + 1];
    ref.strides[axis] = ref.strides[axis + 1];
  }
  return ref;
}

/* ---- Tensors on a host's memory, whose elements are aligned and whose bools are 0 or 1 ---- */

/* tlua never reads it late, so the host may write between calls: on a GPU, in the current stream's
 * order. `release`, which may be NULL, is called once tlua has finished with it, but not on
 * failure. */
tl_status tl_wrap(const tl_ref *ref, void (*release)(void *context), void *context,
                  tl_tensor **result);

/* The host leaves it alone until it revokes the loan, so ops on it can wait and be fused. */
tl_status tl_lend(const tl_ref *ref, tl_tensor **result);

/* Ends a loan, once every write has landed. From then on, using the tensor or a view of it is an
 * error. Pending results get a copy of what they read; if there is no memory for that, using them
 * is an error too. It fails only for a tensor that is not on loan, or is acquired. The host still
 * releases its reference. */
tl_status tl_revoke(const tl_tensor *tensor);

bool tl_is_revoked(const tl_tensor *tensor);
bool tl_has_readers(const tl_tensor *tensor); /* pending results, which revoking would copy for */

/* ---- A host's access to a tensor's memory ---- */

typedef enum { TL_TO_READ, TL_TO_WRITE } tl_purpose;

/* A ref to a tensor's own memory, which is evaluated and stays put until tl_unacquire. On a GPU,
 * the host queues its work between the two on the current stream. The host holds the tensor
 * meanwhile. */
tl_status tl_acquire(const tl_tensor *tensor, tl_purpose purpose, tl_ref *ref);
tl_status tl_unacquire(const tl_tensor *tensor, const tl_ref *ref);

/* Lets any number of threads use a tensor and its views at once, from now on. As with an array, the
 * host keeps a write to an element apart from other uses of it. A loan cannot be shared. */
tl_status tl_share(const tl_tensor *tensor);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
