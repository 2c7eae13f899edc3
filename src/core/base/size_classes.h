/* The sizes that caches of memory round up to: eight to a doubling. */
#ifndef TL_BASE_SIZE_CLASSES_H
#define TL_BASE_SIZE_CLASSES_H

#include "base/numbers.h"

#include <stddef.h>

enum { TL_SMALLEST_SHIFT = 9, TL_SIZE_CLASSES = (64 - TL_SMALLEST_SHIFT) * 8 };

static inline int tl_size_class(size_t bytes) {
  size_t last = (size_t)tl_max((int64_t)bytes - 1, 1 << TL_SMALLEST_SHIFT);
  int shift = 63 - __builtin_clzll(last);
  return (shift - TL_SMALLEST_SHIFT) * 8 + (int)(last >> (shift - 3) & 7);
}

static inline size_t tl_class_capacity(int class) {
  return (size_t)(9 + class % 8) << (class / 8 + TL_SMALLEST_SHIFT - 3);
}

#endif
