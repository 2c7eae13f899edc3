/* Small integer helpers. */
#ifndef TL_BASE_NUMBERS_H
#define TL_BASE_NUMBERS_H

#include <stdint.h>

static inline int64_t tl_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t tl_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t tl_abs(int64_t a) { return a < 0 ? -a : a; }

static inline int64_t tl_clamp(int64_t value, int64_t lowest, int64_t highest) {
  return tl_min(tl_max(value, lowest), highest);
}

/* For a count that is not negative and a unit that is positive. */
static inline int64_t tl_divide_up(int64_t count, int64_t unit) {
  return count <= unit ? count > 0 : (count - 1) / unit + 1;
}

static inline int64_t tl_round_up(int64_t count, int64_t unit) {
  return tl_divide_up(count, unit) * unit;
}

/* The least shift for which 1 << shift is at least the count. */
static inline int tl_shift_for(int64_t count) {
  return count > 1 ? 64 - __builtin_clzll((uint64_t)count - 1) : 0;
}

/* Where the index-th of `parts` nearly equal parts of `count` things starts. */
static inline int64_t tl_part_start(int64_t count, int64_t parts, int64_t index) {
  return count / parts * index + tl_min(index, count % parts);
}

#endif
