/* Edits to a layout that the view functions share. */
#ifndef TL_OPS_LAYOUT_H
#define TL_OPS_LAYOUT_H

#include "tensor/tensor.h"

static inline void tl_start_layout(const tl_tensor *base, tl_layout *layout) {
  layout->ndim = 0;
  layout->offset = base->offset;
}

/* An axis past the limit is counted but not stored, and tl_view then refuses the layout. */
static inline void tl_append_axis(tl_layout *layout, int64_t length, int64_t stride) {
  if (layout->ndim++ >= TL_MAX_AXES) return;
  layout->lengths[layout->ndim - 1] = length;
  layout->strides[layout->ndim - 1] = stride;
}

static inline void tl_keep_axis(tl_layout *layout, const tl_tensor *base, int axis) {
  tl_append_axis(layout, base->lengths[axis], tl_strides_of(base)[axis]);
}

#endif
