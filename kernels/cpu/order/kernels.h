/* The kernels that sort, search and count. Those on keys come in two widths. */
#ifndef TL_CPU_ORDER_KERNELS_H
#define TL_CPU_ORDER_KERNELS_H

#include "kernels/keys.h"

typedef struct {
  int64_t low, high; /* both included */
} tl_bounds;

/* A run of keys that belongs where it is, but is not yet in order. */
typedef struct {
  int64_t first, count;
  tl_bounds bounds;
  int misses; /* lopsided splits on the way to it */
} tl_stretch;

typedef struct {
  int width;         /* of a key, in bytes; no element that it takes is wider */
  int network_limit; /* the most keys that are sorted in registers */
  tl_bounds all;

  /* Says whether decoding would lose something: a NaN, or the sign of a zero. */
  bool (*encode)(void *keys, const void *elements, int64_t count, const tl_coding *coding);
  /* In place, if the widths are the same. */
  void (*decode)(void *elements, const void *keys, int64_t count, const tl_coding *coding);
  tl_bounds (*bounds)(const void *keys, int64_t count);

  /* Divides a stretch that is past the network's limit, and has two bounds, into a lower part,
   * which it becomes, and an upper one. No key is in more than O(log n) + 64 splits. */
  tl_stretch (*split)(void *keys, tl_stretch *stretch);
  void (*sort)(void *keys, tl_stretch stretch);
  /* For rows within the network's limit. It is quicker if the two places differ. */
  void (*sort_rows)(void *to, const void *from, int64_t rows, int64_t length);

  /* Minimum i is that of the keys whose positions are i modulo `groups`, which is at most count. */
  void (*minima)(void *minima, int64_t groups, const void *keys, int64_t count);
  /* Lists the positions of the keys below the limit, and of the first `ties` that equal it. */
  int64_t (*filter)(int64_t *positions, const void *keys, int64_t count, int64_t limit,
                    int64_t ties);
  /* For each key, the origin plus how many of the sorted keys, of which there is at least one, are
   * below it, or up to it. The keys change meanwhile. */
  void (*search)(int64_t *found, void *keys, int64_t count, const void *sorted, int64_t length,
                 bool counts_equals, int64_t origin);
} tl_key_kernels;

/* A 64-bit key makes room for its position in its low bits. */
typedef struct {
  int64_t low;       /* is taken from each key, */
  int dropped_bits;  /* which then loses these */
  int position_bits; /* at most 58 */
} tl_packing;

static inline int64_t tl_packed(int64_t key, int64_t position, tl_packing packing) {
  uint64_t kept = ((uint64_t)key - (uint64_t)packing.low) >> packing.dropped_bits;
  return (int64_t)(kept << packing.position_bits | (uint64_t)position) ^ INT64_MIN;
}

typedef struct {
  /* Positions count from `first` in each row. */
  void (*pack)(int64_t *keys, int64_t rows, int64_t length, int64_t first, tl_packing packing);
  void (*unpack)(int64_t *keys, int64_t count, int position_bits, int64_t origin);
  /* The first key that differs from the next in its position alone, or else count. */
  int64_t (*find_tie)(const int64_t *keys, int64_t count, int position_bits);

  /* Each value's bin among equal ones, from 1, or 0 if it has none. */
  void (*place)(int64_t *found, const double *values, int64_t count, const double *edges,
                int64_t bins);
} tl_position_kernels;

#endif
