/* Parts of vectors, and every second lane. */
#ifndef TL_CPU_WINDOWS_LANES_H
#define TL_CPU_WINDOWS_LANES_H

#include "kernels/cpu/vector.h"

/* The other lanes are 0. */
ALWAYS_INLINE vector load_lanes(const element *from, size_t count) {
  if (count >= LANES) return load(from);
  return (vector)load_first_bytes(from, count * sizeof(element), (bytes){0});
}

ALWAYS_INLINE void store_lanes(element *to, vector stored, size_t count) {
  if (count >= LANES)
    store(to, stored);
  else
    store_first_bytes(to, (bytes)stored, count * sizeof(element));
}

ALWAYS_INLINE void add_lanes(element *to, vector added, size_t count) {
  store_lanes(to, load_lanes(to, count) + added, count);
}

/* The count is at most LANES. */
ALWAYS_INLINE mask first_lanes(size_t count) {
  mask lanes = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) lanes[lane] = lane;
  return lanes < (signed_element)count;
}

/* Of the lanes of two vectors, the even ones or the odd. */
ALWAYS_INLINE vector alternate_lanes(vector low, vector high, int first) {
  mask order;
  UNROLLED for (int lane = 0; lane < LANES; lane++) order[lane] = 2 * lane + first;
  return PERMUTE(low, high, order);
}

/* One half of the lanes of each, in turns. */
ALWAYS_INLINE vector interleaved_lanes(vector even, vector odd, int half) {
  mask order;
  UNROLLED for (int lane = 0; lane < LANES; lane++) order[lane] =
      lane % 2 * LANES + (half * LANES + lane) / 2;
  return PERMUTE(even, odd, order);
}

/* The second vector of a span of up to two. */
ALWAYS_INLINE vector load_high(const element *from, size_t span) {
  return span > LANES ? load_lanes(from + LANES, span - LANES) : (vector){0};
}

#endif
