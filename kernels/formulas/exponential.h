/* The exponential and the functions made from it. Each holds for every input, with no branch. */
#ifndef TL_FORMULAS_EXPONENTIAL_H
#define TL_FORMULAS_EXPONENTIAL_H

#include "kernels/formulas/polynomial.h"

#define LOG2_E ((element)1.4426950408889634074)
#define LN2 ((element)0.69314718055994530942)
/* The same in two parts. The first is short enough that its product with any exponent is exact. */
#define LN2_HIGH CONSTANT(0x1.62e4p-1, 0x1.62e42fefa38p-1)
#define LN2_LOW CONSTANT(1.4286068203094173e-06, 5.497923018708371e-14)

/* Beyond this size, e^a is zero or infinite. */
#define EXP_LIMIT CONSTANT(110, 750)
/* Beyond this size, e^-a vanishes beside 1. */
#define EXP_NEGLIGIBLE CONSTANT(20, 40)

/* e^r = 1 + r + r^2 P(r) for |r| <= 0.347, to 2^-26 or 2^-55 of e^r - 1. */
static const element exp_terms[] = {
#if ELEMENT_BITS == 32
    0.49999997, 0.16666543, 0.041667502, 0.008366556, 0.0013864631
#else
    0.5000000000000006,     0.16666666666666605,    0.04166666666657352,    0.008333333333379028,
    0.001388888893244875,   0.00019841269742995463, 2.4801504323937824e-05, 2.7557385180583224e-06,
    2.7626388477194154e-07, 2.5061120791256367e-08
#endif
};

/* e^a = 2^n e^r, where n is exp_doublings(a) and r is exp_remainder(a, n). */
ALWAYS_INLINE real exp_doublings(real a) {
  return real_fma(a, splat(LOG2_E), splat(ROUNDER)) - ROUNDER;
}

ALWAYS_INLINE real exp_remainder(real a, real n) {
  return real_fma(n, splat(-LN2_LOW), real_fma(n, splat(-LN2_HIGH), a));
}

ALWAYS_INLINE real small_expm1(real r) { return real_fma(r * r, POLYNOMIAL(r, exp_terms), r); }

/* For |a| <= EXP_LIMIT. */
ALWAYS_INLINE real bounded_exp(real a) {
  real n = exp_doublings(a);
  return real_scale(1 + small_expm1(exp_remainder(a, n)), n);
}

/* 1 - e^-a, for 0 <= a <= 2 EXP_NEGLIGIBLE. */
ALWAYS_INLINE real exp_shortfall(real a) {
  real n = exp_doublings(-a), power = real_power_of_two(n);
  return real_fma(-power, small_expm1(exp_remainder(-a, n)), 1 - power);
}

/* Within 1.5 ulp. */
ALWAYS_INLINE real real_exp(real a) {
  return bounded_exp(real_at_least(real_at_most(a, EXP_LIMIT), -EXP_LIMIT));
}

/* 2^n (e^r - 2^-n), which overflows no sooner than it must. Within 2.5 ulp. */
ALWAYS_INLINE real real_expm1(real a) {
  real bounded = real_at_least(real_at_most(a, EXP_LIMIT), -EXP_NEGLIGIBLE);
  real n = exp_doublings(bounded), one = real_power_of_two(-real_at_most(n, 64));
  return real_copysign(real_scale(small_expm1(exp_remainder(bounded, n)) + (1 - one), n), a);
}

/* e^|a| / 2, which is finite for longer than e^|a|. */
ALWAYS_INLINE real half_exp(real size) {
  real n = exp_doublings(size);
  return real_scale(1 + small_expm1(exp_remainder(size, n)), n - 1);
}

/* Within 2 ulp. */
ALWAYS_INLINE real real_cosh(real a) {
  real half = half_exp(real_at_most(real_abs(a), EXP_LIMIT));
  return half + splat(0.25) / half;
}

/* (g + g / (g + 1)) / 2 for g = e^|a| - 1, where nothing cancels. Within 3 ulp. */
ALWAYS_INLINE real real_sinh(real a) {
  real size = real_at_most(real_abs(a), EXP_LIMIT);
  real n = exp_doublings(size), power = real_power_of_two(n);
  real growth = real_fma(power, small_expm1(exp_remainder(size, n)), power - 1);
  real moderate = (growth + growth / (growth + 1)) * splat(0.5);
  return real_flip_sign(choose(size < EXP_NEGLIGIBLE, moderate, half_exp(size)), a);
}

/* Within 3 ulp. */
ALWAYS_INLINE real real_tanh(real a) {
  real size = real_at_most(real_abs(a), EXP_NEGLIGIBLE), shortfall = exp_shortfall(size + size);
  return real_copysign(shortfall / (2 - shortfall), a);
}

/* e^-|a| cannot overflow, so the negative tail lasts through the subnormals. Within 3 ulp. */
ALWAYS_INLINE real real_sigmoid(real a) {
  real decay = bounded_exp(real_at_least(-real_abs(a), -EXP_LIMIT));
  return choose(a < 0, decay, splat(1)) / (1 + decay);
}

#endif
