/* Logarithms and the functions made from them. Each holds for every input. Zeros, infinities and
 * negative numbers get their results from the parts that real_split gives them. */
#ifndef TL_FORMULAS_LOGARITHM_H
#define TL_FORMULAS_LOGARITHM_H

#include "kernels/formulas/exponential.h"

#define LOG10_E ((element)0.43429448190325182765)
#define LOG10_2_HIGH CONSTANT(0x1.344p-2, 0x1.34413509f7p-2)
#define LOG10_2_LOW CONSTANT(4.605038981195214e-06, 1.42050232272661e-13)

/* From here up, 1 vanishes beside a^2. */
#define HYPERBOLIC_LARGE CONSTANT(0x1p14, 0x1p28)

/* log((1 + s) / (1 - s)) = 2s + s^3 P(s^2) for |s| <= 0.2, to 2^-28 or 2^-55. */
static const element log_terms[] = {
#if ELEMENT_BITS == 32
    0.6666695, 0.39957732, 0.3036202
#else
    0.6666666666667268, 0.3999999999617657,  0.28571429392870423, 0.2222213868199077,
    0.1818634927154237, 0.15250314508861543, 0.1536727912000454
#endif
};

/* log(1 + f) for -0.25 <= f <= 0.5. As 2s = f - sf, the rounding of s touches only a small term. */
ALWAYS_INLINE real small_log1p(real f) {
  real s = f / (2 + f), square = s * s;
  return real_fma(s, real_fma(square, POLYNOMIAL(square, log_terms), -f), f);
}

/* Within 2 ulp. */
ALWAYS_INLINE real real_log(real a) {
  real_parts parts = real_split(a);
  return real_fma(parts.exponent, splat(LN2), small_log1p(parts.fraction - 1));
}

/* Within 3 ulp, and exact at powers of 2. */
ALWAYS_INLINE real real_log2(real a) {
  real_parts parts = real_split(a);
  return real_fma(small_log1p(parts.fraction - 1), splat(LOG2_E), parts.exponent);
}

/* Within 3.5 ulp, and exact at powers of 10. */
ALWAYS_INLINE real real_log10(real a) {
  real_parts parts = real_split(a);
  real low =
      real_fma(small_log1p(parts.fraction - 1), splat(LOG10_E), parts.exponent * LOG10_2_LOW);
  return real_fma(parts.exponent, splat(LOG10_2_HIGH), low);
}

/* log(2^doublings (1 + a)). What rounding 1 + a loses goes back into its fraction, unless the sum
 * is too large for that to matter. */
ALWAYS_INLINE real scaled_log1p(real a, real doublings) {
  real sum = 1 + a;
  real_parts parts = real_split(sum);
  real lost = (a - (sum - 1)) * real_power_of_two(-parts.exponent);
  real f = parts.fraction - 1 + choose(real_abs(parts.exponent) < 64, lost, splat(0));
  return real_fma(parts.exponent + doublings, splat(LN2), small_log1p(f));
}

/* Within 2 ulp. */
ALWAYS_INLINE real real_log1p(real a) { return real_copysign(scaled_log1p(a, splat(-0.0)), a); }

/* log(a + sqrt(a^2 + 1)), or log(2a) before a^2 overflows. Within 3 ulp. */
ALWAYS_INLINE real real_asinh(real a) {
  real size = real_abs(a), excess = size + a * a / (1 + real_sqrt(real_fma(a, a, splat(1))));
  mask large = size > HYPERBOLIC_LARGE;
  real doublings = choose(large, splat(1), splat(0));
  return real_copysign(scaled_log1p(choose(large, size - 1, excess), doublings), a);
}

/* log(a + sqrt(a^2 - 1)), likewise. Within 3 ulp. */
ALWAYS_INLINE real real_acosh(real a) {
  real over = real_at_least(a - 1, -1),
       excess = over + real_sqrt(real_fma(over, over, over + over));
  mask large = a > HYPERBOLIC_LARGE;
  return scaled_log1p(choose(large, over, excess), choose(large, splat(1), splat(0)));
}

/* log((1 + a) / (1 - a)) / 2. Within 3 ulp. */
ALWAYS_INLINE real real_atanh(real a) {
  real size = real_at_most(real_abs(a), 2);
  return real_copysign(real_log1p((size + size) / (1 - size)) * splat(0.5), a);
}

/* Within 4 ulp of the larger of 1 and its own size: near a result of zero, its two terms cancel. */
ALWAYS_INLINE real real_logaddexp(real a, real b) {
  real gap = choose(a == b, splat(0), real_at_least(-real_abs(a - b), -EXP_LIMIT));
  return choose(a > b, a, b) + scaled_log1p(bounded_exp(gap), splat(-0.0));
}

#endif
