/* Questions about where tensors' elements lie: broadcasting, axis order and overlap. */
#ifndef TL_TENSOR_GEOMETRY_H
#define TL_TENSOR_GEOMETRY_H

#include "tensor/tensor.h"

/* The stride of a tensor along an axis of the `ndim` that it is broadcast to; 0 if it stays put. */
static inline int64_t tl_broadcast_stride(const tl_tensor *tensor, int ndim, int axis) {
  int own = axis - (ndim - tensor->ndim);
  return own < 0 || tensor->lengths[own] == 1 ? 0 : tl_strides_of(tensor)[own];
}

/* Grows `shape` to what it and the other lengths broadcast to. */
tl_status tl_broadcast_with(tl_shape *shape, const int64_t *lengths, int ndim);

/* Whether a tensor broadcasts to these lengths, once any spare leading axes of 1 are dropped. */
bool tl_broadcasts_to(const tl_tensor *tensor, const int64_t *lengths, int ndim);

bool tl_same_shape(const tl_tensor *a, const tl_tensor *b);

/* Whether two tensors name the same elements of one storage at the same positions. */
bool tl_same_view(const tl_tensor *a, const tl_tensor *b);

/* Lists `ndim` axes from the outermost in memory to the innermost, as the tensors broadcast to them
 * have it. Where they disagree, the order is row-major. */
void tl_memory_order(const tl_tensor *const *tensors, int count, int ndim, int *order);

/* With no gaps, and the axes in the order that the tensor has them in memory. */
tl_status tl_dense_layout_like(const tl_tensor *tensor, tl_layout *layout);

/* The elements of a tensor that has some, as a set: positive strides from the smallest up, no axes
 * of length 1, and the lowest element first. */
void tl_sorted_layout(const tl_tensor *tensor, tl_layout *sorted);

/* The elements of storage from `low` up to `high` hold all of a tensor's. */
typedef struct {
  int64_t low, high;
} tl_span;

tl_span tl_span_of(const tl_tensor *tensor);

/* These two are sure only when they say no. */
bool tl_may_overlap_itself(const tl_tensor *tensor);
bool tl_may_overlap(const tl_tensor *a, const tl_tensor *b);

#endif
