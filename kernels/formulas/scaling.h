/* Works on the exponent of a `real`, for a back end that has no instructions for it.
 *
 * real_power_of_two(n) is 2^n, for a whole n that makes this a normal number.
 * real_scale(a, n) is a * 2^n, for a near 1 and a whole n of up to twice that size.
 * real_split(a) takes a apart. Its exponent is -inf for a zero, and inf for inf. One of its parts
 * is NaN if a is negative or NaN. */
#ifndef TL_FORMULAS_SCALING_H
#define TL_FORMULAS_SCALING_H

#include "kernels/formulas/limits.h"

typedef struct {
  real fraction; /* in [0.75, 1.5) */
  real exponent;
} real_parts;

#ifndef HAS_EXPONENT_INSTRUCTIONS
/* Adding ROUNDER leaves a whole number in the low bits, and a shift makes that the exponent. */
ALWAYS_INLINE real real_power_of_two(real n) {
  return real_of(bits_of(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

ALWAYS_INLINE real real_scale(real a, real n) {
  real_bits half = bits_of(real_fma(n, splat(0.5), splat(ROUNDER + EXPONENT_BIAS)));
  real_bits rest = bits_of(n + (ROUNDER + 2 * EXPONENT_BIAS)) - half;
  return a * real_of(half << FRACTION_BITS) * real_of(rest << FRACTION_BITS);
}

ALWAYS_INLINE real_parts split_normal(real a) {
  real_bits lowest = bits_of(splat(0.75)), moved = bits_of(a) + (bits_of(splat(1)) - lowest);
  real biased = real_of(moved >> FRACTION_BITS | bits_of(splat(ROUNDER)));
  real_parts parts = {real_of((moved & ((unsigned_element)ALL_WHOLE - 1)) + lowest),
                      biased - (ROUNDER + EXPONENT_BIAS)};
  return parts;
}

ALWAYS_INLINE real_parts real_split(real a) {
  mask small = a < SMALLEST_NORMAL, finite = a < INFINITE;
  if (!RARELY(any_lane(small | ~finite))) return split_normal(a);
  real_parts parts = split_normal(choose(small, a * ALL_WHOLE, a));
  real shift = choose(a > 0, splat(-FRACTION_BITS), choose(a == 0, splat(-INFINITE), splat(NAN)));
  parts.exponent += choose(small, shift, choose(finite, splat(0), a));
  return parts;
}
#endif

#endif
