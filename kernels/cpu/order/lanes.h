/* A register of keys, KEY_BITS wide each. Without AVX2 it holds one key, and the same networks and
 * partitions run on plain integers, free of branches. */
#ifndef TL_CPU_ORDER_LANES_H
#define TL_CPU_ORDER_LANES_H

#include "kernels/cpu/bytes.h"

#define PASTE_EXPANDED(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_EXPANDED(a, b, c)

typedef PASTE(int, KEY_BITS, _t) key;
#define KEY_MAX PASTE(INT, KEY_BITS, _MAX)
#define KEY_MIN PASTE(INT, KEY_BITS, _MIN)

ALWAYS_INLINE key lesser_key(key a, key b) { return a < b ? a : b; }
ALWAYS_INLINE key greater_key(key a, key b) { return a < b ? b : a; }

#if VECTOR_BYTES == 16

enum { LANES = 1 };
typedef key lanes;

ALWAYS_INLINE lanes lesser(lanes a, lanes b) { return lesser_key(a, b); }
ALWAYS_INLINE lanes greater(lanes a, lanes b) { return greater_key(a, b); }
ALWAYS_INLINE unsigned lanes_above(lanes a, lanes limit) { return a > limit; }
ALWAYS_INLINE int count_lanes(unsigned chosen) { return (int)chosen; }
ALWAYS_INLINE lanes load_some(const key *from, int64_t count) {
  return count > 0 ? *from : KEY_MAX;
}

ALWAYS_INLINE void store_some(key *to, lanes stored, int64_t count) {
  if (count > 0) *to = stored;
}

ALWAYS_INLINE void store_apart(key *low, key *high_end, lanes stored, unsigned high) {
  (void)high;
  *low = high_end[-1] = stored;
}

#else

enum { LANES = VECTOR_BYTES / sizeof(key) };
typedef VECTOR_OF(key) lanes;

ALWAYS_INLINE lanes lane_numbers(void) {
#if VECTOR_BYTES * 8 / KEY_BITS == 16
  return (lanes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#elif VECTOR_BYTES * 8 / KEY_BITS == 8
  return (lanes){0, 1, 2, 3, 4, 5, 6, 7};
#else
  return (lanes){0, 1, 2, 3};
#endif
}

ALWAYS_INLINE int count_lanes(unsigned chosen) { return __builtin_popcount(chosen); }

/* For each set of eight lanes, the order that moves them to the top: four bits for each place. */
#define BELOW(set, lane) __builtin_popcount((set) & ((1 << (lane)) - 1))
#define PLACE(set, lane) \
  ((set) >> (lane)&1 ? 8 - BELOW(set, 8) + BELOW(set, lane) : (lane)-BELOW(set, lane))
#define MOVE(set, lane) (lane##U << 4 * PLACE(set, lane))
#define ORDERS_1(s) \
  (MOVE(s, 1) | MOVE(s, 2) | MOVE(s, 3) | MOVE(s, 4) | MOVE(s, 5) | MOVE(s, 6) | MOVE(s, 7))
#define ORDERS_4(s) ORDERS_1(s), ORDERS_1((s) + 1), ORDERS_1((s) + 2), ORDERS_1((s) + 3)
#define ORDERS_16(s) ORDERS_4(s), ORDERS_4((s) + 4), ORDERS_4((s) + 8), ORDERS_4((s) + 12)
#define ORDERS_64(s) ORDERS_16(s), ORDERS_16((s) + 16), ORDERS_16((s) + 32), ORDERS_16((s) + 48)
#if VECTOR_BYTES == 32 || KEY_BITS == 64
static const uint32_t parting_orders[] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128),
                                          ORDERS_64(192)};
#endif

#if VECTOR_BYTES == 64

#define WIDE(name, suffix) PASTE(_mm512_##name##_epi, KEY_BITS, suffix)

ALWAYS_INLINE lanes lesser(lanes a, lanes b) { return (lanes)WIDE(min, )((__m512i)a, (__m512i)b); }
ALWAYS_INLINE lanes greater(lanes a, lanes b) { return (lanes)WIDE(max, )((__m512i)a, (__m512i)b); }

/* Bit i is set if lane i is above the limit. */
/* GCC 12 can spill a mask as one byte and load it as four, unless it is put in a plain register. */
ALWAYS_INLINE unsigned lanes_above(lanes a, lanes limit) {
  unsigned above = WIDE(cmpgt, _mask)((__m512i)a, (__m512i)limit);
  __asm__("" : "+r"(above));
  return above;
}

/* The greater in the lanes whose number has this bit, and the lesser in the others. */
ALWAYS_INLINE lanes lesser_or_greater(lanes a, lanes b, int bit) {
  unsigned upper = 0xffff / ((1U << bit) + 1) << bit;
  return (lanes)WIDE(mask_max, )((__m512i)lesser(a, b), upper, (__m512i)a, (__m512i)b);
}

ALWAYS_INLINE unsigned first_lanes(int64_t count) {
  return _bzhi_u32(~0U, count < 0 ? 0 : (unsigned)count);
}

/* The count is below 256, and may be negative. Lanes past it are loaded as the greatest key. */
ALWAYS_INLINE lanes load_some(const key *from, int64_t count) {
  return (lanes)WIDE(mask_loadu, )(WIDE(set1, )(KEY_MAX), first_lanes(count), from);
}

ALWAYS_INLINE void store_some(key *to, lanes stored, int64_t count) {
  WIDE(mask_storeu, )(to, first_lanes(count), (__m512i)stored);
}

/* Stores the high lanes so that they end at one place, and the others in order from another. A
 * register's worth may be overwritten at each. */
ALWAYS_INLINE void store_apart(key *low, key *high_end, lanes stored, unsigned high) {
#if KEY_BITS == 64
  __m512i order = _mm512_srlv_epi64(_mm512_set1_epi32((int)parting_orders[high]),
                                    (__m512i)(4 * lane_numbers()));
  bytes parted = (bytes)_mm512_permutexvar_epi64(order, (__m512i)stored);
  store_bytes(low, parted);
  store_bytes(high_end - LANES, parted);
#else
  __m512i all = (__m512i)stored;
  store_bytes(low, (bytes)_mm512_mask_compress_epi32(all, _knot_mask16(high), all));
  store_some(high_end - count_lanes(high), (lanes)_mm512_mask_compress_epi32(all, high, all),
             count_lanes(high));
#endif
}

#else

ALWAYS_INLINE lanes blend(lanes condition, lanes a, lanes b) {
  return (lanes)_mm256_blendv_epi8((__m256i)b, (__m256i)a, (__m256i)condition);
}

#if KEY_BITS == 32
ALWAYS_INLINE lanes lesser(lanes a, lanes b) {
  return (lanes)_mm256_min_epi32((__m256i)a, (__m256i)b);
}
ALWAYS_INLINE lanes greater(lanes a, lanes b) {
  return (lanes)_mm256_max_epi32((__m256i)a, (__m256i)b);
}
ALWAYS_INLINE unsigned lanes_above(lanes a, lanes limit) {
  return (unsigned)_mm256_movemask_ps((__m256)(a > limit));
}
ALWAYS_INLINE lanes lesser_or_greater(lanes a, lanes b, int bit) {
  return blend((lane_numbers() & bit) != 0, greater(a, b), lesser(a, b));
}
ALWAYS_INLINE unsigned in_eighths(unsigned chosen) { return chosen; }
#else
ALWAYS_INLINE lanes lesser(lanes a, lanes b) { return blend(a > b, b, a); }
ALWAYS_INLINE lanes greater(lanes a, lanes b) { return blend(a > b, a, b); }
ALWAYS_INLINE unsigned lanes_above(lanes a, lanes limit) {
  return (unsigned)_mm256_movemask_pd((__m256d)(a > limit));
}
ALWAYS_INLINE lanes lesser_or_greater(lanes a, lanes b, int bit) {
  return blend((a > b) ^ ((lane_numbers() & bit) != 0), b, a);
}
ALWAYS_INLINE unsigned in_eighths(unsigned chosen) {
  static const uint8_t doubled[] = {0x00, 0x03, 0x0c, 0x0f, 0x30, 0x33, 0x3c, 0x3f,
                                    0xc0, 0xc3, 0xcc, 0xcf, 0xf0, 0xf3, 0xfc, 0xff};
  return doubled[chosen];
}
#endif

ALWAYS_INLINE lanes load_some(const key *from, int64_t count) {
  lanes wanted = lane_numbers() < (key)count;
  return (lanes)_mm256_maskload_epi32((const int *)from, (__m256i)wanted) | (~wanted & KEY_MAX);
}

ALWAYS_INLINE void store_some(key *to, lanes stored, int64_t count) {
  _mm256_maskstore_epi32((int *)to, (__m256i)(lane_numbers() < (key)count), (__m256i)stored);
}

ALWAYS_INLINE void store_apart(key *low, key *high_end, lanes stored, unsigned high) {
  __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32((int)parting_orders[in_eighths(high)]),
                                    _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
  bytes parted = (bytes)_mm256_permutevar8x32_epi32((__m256i)stored, order);
  store_bytes(low, parted);
  store_bytes(high_end - LANES, parted);
}

#endif

/* Lane i of the result is lane order[i] of a followed by b. The order must fold to a constant. */
ALWAYS_INLINE lanes rearranged(lanes a, lanes b, lanes order) {
#if defined(__clang__)
  lanes result;
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    result[lane] = (order[lane] < LANES ? a : b)[order[lane] % LANES];
  }
  return result;
#else
  return __builtin_shuffle(a, b, order);
#endif
}

#endif

ALWAYS_INLINE lanes spread(key value) { return value + (lanes){0}; }

ALWAYS_INLINE lanes load_lanes(const key *from) {
  lanes loaded;
  memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

ALWAYS_INLINE void store_lanes(key *to, lanes stored) { memcpy(to, &stored, sizeof stored); }

#endif
