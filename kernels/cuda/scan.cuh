/* Running totals of INPUT, carried as TOTAL and written as OUTPUT. A TEAM is one thread where lines
 * lie side by side, and otherwise a warp. The order of the steps follows from the shape alone. */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/ordering.h"

#define IDENTITY ((TOTAL)(MULTIPLIES ? 1.0 : -0.0))

ALWAYS_INLINE TOTAL combined(TOTAL a, TOTAL b) { return MULTIPLIES ? a * b : a + b; }

/* Gives the total of all before this member's own, and adds the whole team's to the carry. */
ALWAYS_INLINE TOTAL share(TOTAL own, uint32_t member, TOTAL &carry) {
  TOTAL before = carry;
#if TEAM > 1
  UNROLLED for (uint32_t distance = 1; distance < TEAM; distance *= 2) {
    TOTAL earlier = __shfl_up_sync(~0U, own, distance);
    if (member >= distance) own = combined(earlier, own);
  }
  TOTAL earlier = __shfl_up_sync(~0U, own, 1);
  if (member > 0) before = combined(carry, earlier);
  own = __shfl_sync(~0U, own, TEAM - 1);
#endif
  carry = combined(carry, own);
  return before;
}

KERNEL scan(const __grid_constant__ tl_scan_parameters p) {
  uint64_t team = ((uint64_t)blockIdx.x * TL_BLOCK_THREADS + threadIdx.x) / TEAM;
  if (team >= p.teams) return;
  uint32_t member = threadIdx.x % TEAM;
  uint64_t column = team % p.inner, segment = team / p.inner % p.segments;
  uint64_t outer = team / p.inner / p.segments;
  const INPUT *input = (const INPUT *)p.input + outer * p.length * p.inner + column;
  uint64_t output = (outer * (p.length + p.skips_first) + p.skips_first) * p.inner + column;
  uint64_t start = segment * p.segment_length;
  uint64_t end = start + p.segment_length < p.length ? start + p.segment_length : p.length;
  TOTAL carry = p.output && segment ? ((const TOTAL *)p.parts)[team - p.inner] : IDENTITY;
  for (; start < end; start += TEAM * TL_SCAN_ITEMS) {
    uint64_t first = start + member * TL_SCAN_ITEMS;
    TOTAL totals[TL_SCAN_ITEMS], own = IDENTITY;
    UNROLLED for (int i = 0; i < TL_SCAN_ITEMS; i++) {
      totals[i] = own =
          combined(own, first + i < end ? (TOTAL)input[(first + i) * p.inner] : IDENTITY);
    }
    TOTAL before = share(own, member, carry);
    UNROLLED for (int i = 0; i < TL_SCAN_ITEMS; i++) {
      if (p.output && first + i < end)
        ((OUTPUT *)p.output)[output + (first + i) * p.inner] = (OUTPUT)combined(before, totals[i]);
    }
  }
  if (!p.output && member == 0) ((TOTAL *)p.parts)[team] = carry;
}
