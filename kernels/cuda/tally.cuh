/* Counts positions with integer atomics, whose order cannot matter. Where the bins are few, and so
 * fought over, each block first counts in shared memory. */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/ordering.h"

enum { SHARED_BINS = 4096 };

KERNEL tally(const __grid_constant__ tl_tally_parameters p) {
  __shared__ uint32_t counts[SHARED_BINS];
  uint32_t shared_bins = p.bins <= SHARED_BINS ? (uint32_t)p.bins : 0;
  for (uint32_t bin = threadIdx.x; bin < shared_bins; bin += TL_BLOCK_THREADS) counts[bin] = 0;
  __syncthreads();
  uint64_t first = (uint64_t)blockIdx.x * TL_TALLY_TILE;
  uint64_t end = first + TL_TALLY_TILE < p.size ? first + TL_TALLY_TILE : p.size;
  for (uint64_t i = first + threadIdx.x; i < end; i += TL_BLOCK_THREADS) {
    uint64_t bin = p.positions[i] - p.origin;
    if (bin < shared_bins)
      atomicAdd(&counts[bin], 1U);
    else if (bin < p.bins)
      atomicAdd(&p.totals[bin], 1ULL);
  }
  __syncthreads();
  for (uint32_t bin = threadIdx.x; bin < shared_bins; bin += TL_BLOCK_THREADS) {
    if (counts[bin]) atomicAdd(&p.totals[bin], (uint64_t)counts[bin]);
  }
}
