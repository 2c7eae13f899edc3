/* Sine and cosine. Huge arguments need more digits of pi, and go to the back end's library, as all
 * do where a product cannot be fused with a sum. */
#ifndef TL_FORMULAS_TRIGONOMETRIC_H
#define TL_FORMULAS_TRIGONOMETRIC_H

#include "kernels/formulas/polynomial.h"

#define INVERSE_PI ((element)0.31830988618379067154)
#define ANGLE_LIMIT CONSTANT(0x1p17, 0x1p36)

/* Their sum is pi. Each is rounded down, so that taking none of it from -0.0 leaves -0.0. */
static const element pi_parts[] = {
#if ELEMENT_BITS == 32
    0x1.921fb4p+1, 0x1.4442dp-23, 0x1.846988p-47
#else
    0x1.921fb54442d18p+1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106
#endif
};

/* sin(r) = r + r^3 P(r^2) for r up to a little past pi / 2, to 2^-27 or 2^-61. */
static const element sine_terms[] = {
#if ELEMENT_BITS == 32
    -0.16666658, 0.008333034, -0.00019807288, 2.6007228e-06
#else
    -0.16666666666666666,   0.008333333333333207,   -0.0001984126984121254,
    2.75573192115921e-06,   -2.505210690751381e-08, 1.605894120348653e-10,
    -7.643025659949387e-13, 2.7214955452723063e-15
#endif
};

ALWAYS_INLINE real less_half_turns(real a, real count) {
  UNROLLED for (int i = 0; i < 3; i++) a = real_fma(count, splat(-pi_parts[i]), a);
  return a;
}

/* Rounding could otherwise pass 1, and make a later acos or sqrt(1 - s^2) NaN. */
ALWAYS_INLINE real within_one(real a) { return real_at_least(real_at_most(a, 1), -1); }

/* Adding zero keeps the sign of -0.0. */
ALWAYS_INLINE real small_sin(real r) {
  real square = r * r, change = real_fma(square, POLYNOMIAL(square, sine_terms), splat(0));
  return within_one(real_fma(r, change, r));
}

/* sin(r + n pi) = (-1)^n sin(r). Within 3.5 ulp. */
ALWAYS_INLINE real real_sin(real a) {
  if (!FUSED) return within_one(library_sin(a));
  real shifted = real_fma(a, splat(INVERSE_PI), splat(ROUNDER));
  real sine = real_flip_if_odd(small_sin(less_half_turns(a, shifted - ROUNDER)), shifted);
  if (!RARELY(any_outside(a, splat(ANGLE_LIMIT)))) return sine;
  return choose(real_abs(a) < ANGLE_LIMIT, sine, within_one(library_sin(a)));
}

/* cos(r + (n - 1/2) pi) = (-1)^n sin(r). Within 3.5 ulp. */
ALWAYS_INLINE real real_cos(real a) {
  if (!FUSED) return within_one(library_cos(a));
  real size = real_abs(a), shifted = real_fma(size, splat(INVERSE_PI), splat(0.5)) + ROUNDER;
  real r = less_half_turns(size, shifted - ROUNDER - splat(0.5));
  real cosine = real_flip_if_odd(small_sin(r), shifted);
  if (!RARELY(any_outside(a, splat(ANGLE_LIMIT)))) return cosine;
  return choose(size < ANGLE_LIMIT, cosine, within_one(library_cos(a)));
}

#endif
