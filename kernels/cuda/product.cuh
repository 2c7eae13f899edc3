/* Products that cuBLAS does not take: of integers, of overlapping rows, or too small to load it
 * for. A thread sums one element, so a warp reads along a row of b. The host defines STORED and
 * SUMMED, the types, and WIDEN and NARROW between them. */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/product_parameters.h"

ALWAYS_INLINE STORED *element_at(const tl_device_matrices &matrices, int64_t index, int64_t row,
                                 int64_t column) {
  return (STORED *)matrices.data + index * matrices.stride + row * matrices.row_stride +
         column * matrices.column_stride;
}

KERNEL run(const __grid_constant__ tl_product_parameters p) {
  enum { RUN = 256 }; /* terms that are summed by themselves, to keep rounding down */
  uint64_t thread = (uint64_t)blockIdx.x * TL_BLOCK_THREADS + threadIdx.x;
  if (thread >= p.size) return;
  int64_t column = thread % p.columns, row = thread / p.columns % p.rows;
  int64_t index = thread / p.columns / p.rows;
  const STORED *a = element_at(p.a, index, row, 0), *b = element_at(p.b, index, 0, column);
  STORED *out = element_at(p.out, index, row, column);
  SUMMED total = p.adds ? WIDEN(*out) : 0;
  for (uint64_t done = 0; done < p.depth; done += RUN) {
    SUMMED sum = 0;
    for (int left = p.depth - done < RUN ? (int)(p.depth - done) : RUN; left; left--) {
      sum += WIDEN(*a) * WIDEN(*b);
      a += p.a.column_stride;
      b += p.b.row_stride;
    }
    total += sum;
  }
  *out = NARROW(total);
}
