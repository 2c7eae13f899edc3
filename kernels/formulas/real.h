/* Float formulas built from a back end's primitives. `real` is a vector on the CPU. */
#ifndef TL_FORMULAS_REAL_H
#define TL_FORMULAS_REAL_H

static inline real real_minimum(real a, real b) { return choose((a < b) | (a != a), a, b); }
static inline real real_maximum(real a, real b) { return choose((a > b) | (a != a), a, b); }

static inline real real_modulo(real a, real b) {
  real rest = real_fmod(a, b);
  return choose(((rest > 0) & (b < 0)) | ((rest < 0) & (b > 0)), rest + b, rest);
}

static inline real real_rsqrt(real a) { return 1 / real_sqrt(a); }
static inline real real_sigmoid(real a) { return 1 / (1 + real_exp(-a)); }

static inline real real_logaddexp(real a, real b) {
  real gap = choose(a == b, splat(0), -real_abs(a - b));
  return real_maximum(a, b) + real_log1p(real_exp(gap));
}

static inline real real_gelu(real a) {
  return a * splat(0.5) * real_erfc(a * splat(-0.70710678118654752440));
}

static inline real real_gelu_tanh(real a) {
  return a * real_sigmoid(splat(1.5957691216057307) * (a + splat(0.044715) * a * a * a));
}

#endif
