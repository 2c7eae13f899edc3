/* The functions that the CPU takes from SLEEF and the C library, each within 3.5 ulp everywhere.
 * SLEEF's deterministic variants are used: its plain ones may choose a method by looking at every
 * lane, so a neighbour could change a result. */
#ifndef TL_CPU_LIBRARY_H
#define TL_CPU_LIBRARY_H

#include "kernels/cpu/vector.h"
#include "kernels/formulas/limits.h"

#include <math.h>
#include <sleef.h>

typedef vector real;

#if VECTOR_BYTES == 64
#define SLEEF(name, ulp) JOIN(Sleef_finz_##name, BY_WIDTH(f16_, d8_), ulp##avx512f)
#elif VECTOR_BYTES == 32
#define SLEEF(name, ulp) JOIN(Sleef_finz_##name, BY_WIDTH(f8_, d4_), ulp##avx2)
#elif defined(__aarch64__)
#define SLEEF(name, ulp) JOIN(Sleef_finz_##name, BY_WIDTH(f4_, d2_), ulp##advsimd)
#else
#define SLEEF(name, ulp) JOIN(Sleef_cinz_##name, BY_WIDTH(f4_, d2_), ulp##sse2)
#endif

static inline real library_sin(real a) { return SLEEF(sin, u35)(a); }
static inline real library_cos(real a) { return SLEEF(cos, u35)(a); }
static inline real real_tan(real a) { return SLEEF(tan, u35)(a); }
static inline real real_asin(real a) { return SLEEF(asin, u35)(a); }
static inline real real_acos(real a) { return SLEEF(acos, u35)(a); }
static inline real real_atan(real a) { return SLEEF(atan, u35)(a); }
static inline real real_atan2(real a, real b) { return SLEEF(atan2, u35)(a, b); }

/* Exact. SLEEF's is wrong for huge quotients, which are what this is wanted for. */
static inline real library_fmod(real a, real b) {
  for (int lane = 0; lane < LANES; lane++) a[lane] = BY_WIDTH(fmodf, fmod)(a[lane], b[lane]);
  return a;
}

#endif
