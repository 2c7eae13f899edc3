/* The CPU's float primitives, on vectors. SLEEF's deterministic variants are used throughout: its
 * plain ones may choose a method by looking at every lane, so a neighbour could change a result. */
#ifndef TL_CPU_MATHS_H
#define TL_CPU_MATHS_H

#include "kernels/cpu/vector.h"
#include "kernels/formulas/bits.h"

#include <sleef.h>

typedef vector real;

#if ELEMENT_BITS == 32
#define BY_WIDTH(narrow, wide) narrow
#else
#define BY_WIDTH(narrow, wide) wide
#endif

#if VECTOR_BYTES == 64
#define SLEEF(name, ulp) JOIN(Sleef_finz_##name, BY_WIDTH(f16_, d8_), ulp##avx512f)
#elif VECTOR_BYTES == 32
#define SLEEF(name, ulp) JOIN(Sleef_finz_##name, BY_WIDTH(f8_, d4_), ulp##avx2)
#elif defined(__aarch64__)
#define SLEEF(name, ulp) JOIN(Sleef_finz_##name, BY_WIDTH(f4_, d2_), ulp##advsimd)
#else
#define SLEEF(name, ulp) JOIN(Sleef_cinz_##name, BY_WIDTH(f4_, d2_), ulp##sse2)
#endif

#define UNARY(name, function) \
  static inline real real_##name(real a) { return function(a); }
#define BINARY(name, function) \
  static inline real real_##name(real a, real b) { return function(a, b); }

static inline real real_abs(real a) { return (real)((mask)a & (signed_element)(SIGN_BIT - 1)); }

UNARY(floor, SLEEF(floor, ))
UNARY(ceil, SLEEF(ceil, ))
UNARY(trunc, SLEEF(trunc, ))
UNARY(round, SLEEF(rint, ))
UNARY(sqrt, SLEEF(sqrt, ))
UNARY(exp, SLEEF(exp, u10))
UNARY(expm1, SLEEF(expm1, u10))
UNARY(log, SLEEF(log, u35))
UNARY(log1p, SLEEF(log1p, u10))
UNARY(log2, SLEEF(log2, u35))
UNARY(log10, SLEEF(log10, u10))
UNARY(sin, SLEEF(sin, u35))
UNARY(cos, SLEEF(cos, u35))
UNARY(tan, SLEEF(tan, u35))
UNARY(asin, SLEEF(asin, u35))
UNARY(acos, SLEEF(acos, u35))
UNARY(atan, SLEEF(atan, u35))
UNARY(sinh, SLEEF(sinh, u35))
UNARY(cosh, SLEEF(cosh, u35))
UNARY(tanh, SLEEF(tanh, u35))
UNARY(asinh, SLEEF(asinh, u10))
UNARY(acosh, SLEEF(acosh, u10))
UNARY(atanh, SLEEF(atanh, u10))
UNARY(erf, SLEEF(erf, u10))
UNARY(erfc, SLEEF(erfc, u15))
BINARY(pow, SLEEF(pow, u10))
BINARY(atan2, SLEEF(atan2, u35))
BINARY(hypot, SLEEF(hypot, u35))
BINARY(fmod, SLEEF(fmod, ))

#endif
