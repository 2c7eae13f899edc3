/* The error function and GELU. Each holds for every input, with no branch. */
#ifndef TL_FORMULAS_GAUSSIAN_H
#define TL_FORMULAS_GAUSSIAN_H

#include "kernels/formulas/exponential.h"

/* Beyond these, erf rounds to 1 and the normal distribution's tail to 0. */
#define ERF_LIMIT CONSTANT(4, 6)
#define TAIL_LIMIT CONSTANT(15, 39)

#define ERF_SLOPE_LESS_ONE ((element)0.12837916709551257390)

/* -log(1 - erf(x)) = 2x / sqrt(pi) + x^2 P(x) / Q(x), closely enough for erf to 2^-26 or 2^-58. */
static const element erf_numerator[] = {
#if ELEMENT_BITS == 32
    0.63662064, 0.4092265, 0.091456376
#else
    0.6366197723675818,  1.1659336026591525,    0.9988070602725804,
    0.5061960753825815,  0.16058320196706255,   0.031069982288330536,
    0.00322325867313669, 0.00011797444210558217
#endif
};
static const element erf_denominator[] = {
#if ELEMENT_BITS == 32
    1.0, 0.48139992, 0.09586422, -0.0003617607
#else
    1.0,
    1.6700093925819548,
    1.3293716770986217,
    0.631031246011331,
    0.18820094809820656,
    0.03429719058571477,
    0.0033539643875381622,
    0.00011799548872740716
#endif
};

/* A normal variable exceeds x with chance e^(-x^2 / 2) P(x) / Q(x), to 2^-26 or 2^-53. */
static const element tail_numerator[] = {
#if ELEMENT_BITS == 32
    0.5, 0.4386595, 0.18346931, 0.040701423, 0.0041230926
#else
    0.49999999999999994,    0.7753428415679865,    0.5947710808118403,   0.2898809053028743,
    0.09795986752336197,    0.02370689555370902,   0.004108444686544674, 0.0004933891350212583,
    3.7547385212319845e-05, 1.4001983801693278e-06
#endif
};
static const element tail_denominator[] = {
#if ELEMENT_BITS == 32
    1.0,        1.6752038,  1.203554, 0.4700786,
    0.10202953, 0.010334947
#else
    1.0,
    2.3485702439388207,
    2.5634300992240044,
    1.7167595077660316,
    0.783609903864196,
    0.255659070913364,
    0.060654098728013875,
    0.010392460942232338,
    0.0012402529332898012,
    9.411733740952424e-05,
    3.509776849835265e-06
#endif
};

/* Within 2.5 ulp. */
ALWAYS_INLINE real real_erf(real a) {
  real x = real_at_most(real_abs(a), ERF_LIMIT);
  real ratio = POLYNOMIAL(x, erf_numerator) / POLYNOMIAL(x, erf_denominator);
  real exponent = real_fma(x, real_fma(x, ratio, splat(ERF_SLOPE_LESS_ONE)), x);
  return real_copysign(exp_shortfall(exponent), a);
}

/* max(a, 0) less |a| times the tail beyond |a|. The exponential would magnify the rounding of its
 * argument, so that is put back. Within 8 ulp, down the whole negative tail. */
ALWAYS_INLINE real real_gelu(real a) {
  real x = real_at_most(real_abs(a), TAIL_LIMIT), half = x * splat(-0.5), exponent = half * x;
  real n = exp_doublings(exponent);
  real growth = small_expm1(exp_remainder(exponent, n) + product_less(half, x, exponent));
  real ratio = x * POLYNOMIAL(x, tail_numerator) / POLYNOMIAL(x, tail_denominator);
  return real_at_least(a, -0.0) - real_scale(real_fma(ratio, growth, ratio), n);
}

/* a (1 + tanh(y / 2)) / 2 = a sigmoid(y). Within 4 ulp for positive a. In the negative tail the
 * rounding of y is magnified, to 4 (1 + |y|) ulp. */
ALWAYS_INLINE real real_gelu_tanh(real a) {
  const double slope = 1.5957691216057307118; /* sqrt(8 / pi) */
  real y = a * real_fma(a * a, splat((element)(slope * 0.044715)), splat((element)slope));
  return real_at_least(a, -TAIL_LIMIT) * real_sigmoid(y);
}

#endif
