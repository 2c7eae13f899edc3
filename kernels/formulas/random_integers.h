/* Turns Philox's bits into integers of a range, the same way on every device. The bits are read as
 * a fraction that scales the range. They outnumber the range's by 32 or more, so no two values'
 * chances differ by more than 2^-32 of them. */
#ifndef TL_FORMULAS_RANDOM_INTEGERS_H
#define TL_FORMULAS_RANDOM_INTEGERS_H

#include "kernels/formulas/philox.h"

ALWAYS_INLINE uint64_t scale_narrow(uint32_t low, uint32_t high, uint32_t range) {
  uint64_t scaled = ((uint64_t)high * range + ((uint64_t)low * range >> 32)) >> 32;
  return range ? scaled : (uint64_t)high << 32 | low;
}

/* Two values. A range of 0 stands for 2^64. */
ALWAYS_INLINE void draw_narrow(uint64_t *values, uint64_t seed, uint64_t counter, uint64_t lowest,
                               uint32_t range) {
  philox_words words = philox_block(seed, counter);
  values[0] = lowest + scale_narrow(words.a, words.b, range);
  values[1] = lowest + scale_narrow(words.c, words.d, range);
}

ALWAYS_INLINE uint64_t high_half_of_product(uint32_t low, uint32_t high, uint64_t factor) {
  uint64_t first = (uint64_t)high * (uint32_t)factor + ((uint64_t)low * (uint32_t)factor >> 32);
  uint64_t second = (uint64_t)low * (uint32_t)(factor >> 32) + (uint32_t)first;
  return (uint64_t)high * (uint32_t)(factor >> 32) + (first >> 32) + (second >> 32);
}

ALWAYS_INLINE uint64_t draw_wide(uint64_t seed, uint64_t counter, uint64_t range) {
  philox_words words = philox_block(seed, counter);
  uint64_t carried = high_half_of_product(words.a, words.b, range);
  uint64_t middle = ((uint64_t)words.d << 32 | words.c) * range + carried;
  return high_half_of_product(words.c, words.d, range) + (middle < carried);
}

#endif
