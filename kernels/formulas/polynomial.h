/* What approximations are built from. spec/maths/fit.py makes their tables, lowest power first. */
#ifndef TL_FORMULAS_POLYNOMIAL_H
#define TL_FORMULAS_POLYNOMIAL_H

#include "kernels/formulas/limits.h"

/* Sums every other term up to the last by Horner's rule. */
ALWAYS_INLINE real alternate_terms(real square, const element *terms, int last) {
  real sum = splat(terms[last]);
  UNROLLED for (int i = last - 2; i >= 0; i -= 2) sum = real_fma(sum, square, splat(terms[i]));
  return sum;
}

/* The odd and even terms make two chains, which run side by side. */
ALWAYS_INLINE real polynomial(real x, const element *terms, int count) {
  real even = alternate_terms(x * x, terms, (count - 1) & ~1);
  return real_fma(alternate_terms(x * x, terms, (count - 2) | 1), x, even);
}

#define POLYNOMIAL(x, terms) polynomial(x, terms, sizeof terms / sizeof *terms)

/* The first half of a's digits (Veltkamp). NaN within a factor 2^12 or 2^27 of overflow. */
ALWAYS_INLINE real leading_half(real a) {
  real spread = a * CONSTANT(0x1p12 + 1, 0x1p27 + 1);
  return spread - (spread - a);
}

/* a * b - c for a c close to a * b, with no error from rounding the product (Dekker). */
ALWAYS_INLINE real product_less(real a, real b, real c) {
  if (FUSED) return real_fma(a, b, -c);
  real a_high = leading_half(a), a_low = a - a_high, b_high = leading_half(b), b_low = b - b_high;
  real lost = a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
  return a * b - c + lost;
}

/* What rounding a + b loses, where a is zero or no smaller than b. */
ALWAYS_INLINE real lost_in_sum(real a, real b) { return a - (a + b) + b; }

#endif
