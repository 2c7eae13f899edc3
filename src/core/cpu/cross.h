/* The cross product of vectors that lie one after another. */
#ifndef TL_CPU_CROSS_H
#define TL_CPU_CROSS_H

#include "tensor/tensor.h"

/* All three are stored, contiguous and of one dtype, float32 or float64, with a last axis of 3. An
 * input has the product's size, or is one vector. */
void tl_cross_rows(const tl_tensor *a, const tl_tensor *b, const tl_tensor *product);

#endif
