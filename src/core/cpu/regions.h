/* Copies of stored elements that need no program, and so no planning. */
#ifndef TL_CPU_REGIONS_H
#define TL_CPU_REGIONS_H

#include "tensor/tensor.h"

/* Copies between two regions of one shape and dtype, if they have few or long solid pieces. */
bool tl_copy_pieces(const tl_tensor *target, const tl_layout *to, const tl_tensor *source,
                    const tl_layout *from);

/* Fills a contiguous target with `width` bytes from each contiguous part in turn, again and again.
 * The width is that of some dtype. */
void tl_weave(const tl_tensor *target, const tl_tensor *const *parts, int64_t count, int width);

#endif
