/* Runs a kernel that normalises rows on any number of them. */
#ifndef TL_CPU_NORMALISE_H
#define TL_CPU_NORMALISE_H

#include "kernels/cpu/normalise/kernels.h"
#include "tensor/tensor.h"

/* The dtype is float32 or float64. Sums of gradients get a row for each TL_MOST_ROWS rows, so that
 * threads share none; they need not be cleared. */
tl_status tl_cpu_normalise(tl_row_kernel kernel, tl_dtype dtype, const tl_rows *rows);

#endif
