/* Counts a mask's true elements and picks out what lies at them. A block takes TL_MASK_BLOCK
 * elements, and each of its warps a stretch of those, 32 at a time. The host has defined ELEMENT.
 */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/select.h"

typedef ELEMENT element;
typedef tl_mask_parameters parameters;

enum { WARPS = TL_BLOCK_THREADS / 32, ROUNDS = TL_MASK_BLOCK / TL_BLOCK_THREADS };

ALWAYS_INLINE int64_t place_in(int round) {
  return (int64_t)blockIdx.x * TL_MASK_BLOCK + (threadIdx.x / 32 * ROUNDS + round) * 32 +
         threadIdx.x % 32;
}

/* Returns how many elements are true in the block's first `warps` stretches. */
ALWAYS_INLINE int vote(const parameters &p, unsigned *ballots, unsigned warps) {
  __shared__ int counts[WARPS];
  int own = 0, total = 0;
  UNROLLED for (int round = 0; round < ROUNDS; round++) {
    ballots[round] = __ballot_sync(~0U, place_in(round) < p.size && p.mask[place_in(round)]);
    own += __popc(ballots[round]);
  }
  if (threadIdx.x % 32 == 0) counts[threadIdx.x / 32] = own;
  __syncthreads();
  UNROLLED for (unsigned warp = 0; warp < WARPS; warp++) total += warp < warps ? counts[warp] : 0;
  return total;
}

KERNEL count(const __grid_constant__ parameters p) {
  unsigned ballots[ROUNDS];
  int total = vote(p, ballots, WARPS);
  if (threadIdx.x == 0) p.ends[blockIdx.x] = total;
}

/* One block turns the counts into running totals. */
KERNEL accumulate(const __grid_constant__ parameters p) {
  __shared__ int64_t totals[TL_BLOCK_THREADS];
  int64_t share = (p.blocks + TL_BLOCK_THREADS - 1) / TL_BLOCK_THREADS, first = threadIdx.x * share;
  int64_t end = first + share < p.blocks ? first + share : p.blocks, total = 0;
  for (int64_t i = first; i < end; i++) total += p.ends[i];
  totals[threadIdx.x] = total;
  __syncthreads();
  if (first >= end) return;
  total = 0;
  for (unsigned thread = 0; thread < threadIdx.x; thread++) total += totals[thread];
  for (int64_t i = first; i < end; i++) p.ends[i] = total += p.ends[i];
}

KERNEL sift(const __grid_constant__ parameters p) {
  unsigned ballots[ROUNDS], own_bit = 1U << threadIdx.x % 32;
  element *out = (element *)p.output + vote(p, ballots, threadIdx.x / 32);
  if (blockIdx.x) out += p.ends[blockIdx.x - 1];
  UNROLLED for (int round = 0; round < ROUNDS; round++) {
    if (ballots[round] & own_bit)
      out[__popc(ballots[round] & (own_bit - 1))] =
          p.elements ? ((const element *)p.elements)[place_in(round)]
                     : (element)(place_in(round) + p.origin);
    out += __popc(ballots[round]);
  }
}
