/* Copies between parts of tensors, for the functions that lay out a new tensor piece by piece. */
#ifndef TL_OPS_REGION_H
#define TL_OPS_REGION_H

#include "tensor/tensor.h"

/* Keeps `length` positions of an axis, from `start` on and `step` apart. */
static inline void tl_cut(tl_layout *region, int axis, int64_t start, int64_t length,
                          int64_t step) {
  region->offset += start * region->strides[axis];
  region->lengths[axis] = length;
  region->strides[axis] *= step;
}

/* Casts a source, which may be pending, into a region of its shape that nothing else reads yet. */
tl_status tl_fill_region(const tl_tensor *made, const tl_layout *region, const tl_tensor *source);

/* The same from a region of the source, which shares no element with the first. */
tl_status tl_copy_region(const tl_tensor *made, const tl_layout *to, const tl_tensor *source,
                         const tl_layout *from);

#endif
