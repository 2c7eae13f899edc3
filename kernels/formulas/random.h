/* Turns Philox's bits into floats, the same way on every device. */
#ifndef TL_FORMULAS_RANDOM_H
#define TL_FORMULAS_RANDOM_H

#include "kernels/formulas/philox.h"
#include "kernels/formulas/real.h"

enum { PER_COUNTER = 16 / sizeof(element) };

/* One counter's values: multiples of `unit`, which is 2^-digits, in [0, 1). */
ALWAYS_INLINE void draw_uniform(element *values, uint64_t seed, uint64_t counter, int digits,
                                element unit) {
  philox_words words = philox_block(seed, counter);
  int dropped = ELEMENT_BITS - digits;
#if ELEMENT_BITS == 32
  values[0] = (element)(int32_t)(words.a >> dropped) * unit;
  values[1] = (element)(int32_t)(words.b >> dropped) * unit;
  values[2] = (element)(int32_t)(words.c >> dropped) * unit;
  values[3] = (element)(int32_t)(words.d >> dropped) * unit;
#else
  values[0] = (element)(int64_t)(((uint64_t)words.b << 32 | words.a) >> dropped) * unit;
  values[1] = (element)(int64_t)(((uint64_t)words.d << 32 | words.c) >> dropped) * unit;
#endif
}

ALWAYS_INLINE element uniform_unit(int digits) { return 1 / (element)((uint64_t)1 << digits); }

/* The Box-Muller transform: a pair of uniform values becomes a pair of normal ones. */
ALWAYS_INLINE void make_pair_normal(real *even, real *odd) {
  real radius = real_sqrt(-2 * real_log(1 - *even));
  real angle = *odd * splat((element)6.283185307179586477);
  *even = radius * real_cos(angle);
  *odd = radius * real_sin(angle);
}

#endif
