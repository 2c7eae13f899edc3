/* Float formulas built from a back end's primitives, which its maths.h defines. `real` is a vector
 * on the CPU, so a formula may branch on any_lane and its kin only to skip work that no lane needs:
 * each lane must get the same bits on both paths. docs/accuracy.md has the measured errors. */
#ifndef TL_FORMULAS_REAL_H
#define TL_FORMULAS_REAL_H

#include "kernels/formulas/exponential.h"
#include "kernels/formulas/gaussian.h"
#include "kernels/formulas/logarithm.h"
#include "kernels/formulas/power.h"
#include "kernels/formulas/trigonometric.h"

ALWAYS_INLINE real real_minimum(real a, real b) { return choose((a < b) | IS_NAN(a), a, b); }
ALWAYS_INLINE real real_maximum(real a, real b) { return choose((a > b) | IS_NAN(a), a, b); }

/* Within 1.5 ulp. */
ALWAYS_INLINE real real_rsqrt(real a) { return 1 / real_sqrt(a); }

/* Exact. While a quotient has a fraction, rounding can only make its whole part one too large. */
ALWAYS_INLINE real real_fmod(real a, real b) {
  real dividend = real_abs(a), divisor = real_abs(b), quotient = real_trunc(dividend / divisor);
  real excess = product_less(quotient, divisor, dividend);
  real rest = real_copysign(choose(excess > 0, divisor - excess, excess), a);
  bool hard = any_outside(quotient, splat(ALL_WHOLE)) || any_outside(excess, divisor);
  return RARELY(hard) ? library_fmod(a, b) : rest;
}

/* Lua's %, bit for bit. */
ALWAYS_INLINE real real_modulo(real a, real b) {
  real rest = real_fmod(a, b);
  return choose(real_flip_sign(rest, b) < 0, rest + b, rest);
}

/* Within 1.5 ulp. Squares near either end of the range are redone with both sides scaled. */
ALWAYS_INLINE real real_hypot(real a, real b) {
  const element least = CONSTANT(0x1p-100, 0x1p-960), factor = CONSTANT(0x1p100, 0x1p600);
  real sum = a * a + b * b;
  mask small = sum < least, plain = ~small & (sum < INFINITE);
  if (!RARELY(any_lane(~plain))) return real_sqrt(sum);
  real scale = choose(plain, splat(1), choose(small, splat(factor), splat(1 / factor)));
  real x = real_abs(a) * scale, y = real_abs(b) * scale;
  mask infinite = (x == INFINITE) | (y == INFINITE); /* which outweighs even a NaN */
  return choose(infinite, splat(INFINITE), real_sqrt(x * x + y * y) / scale);
}

#endif
