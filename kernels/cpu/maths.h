/* The CPU's float primitives, on vectors: what formulas/real.h asks of a back end. All are exact or
 * correctly rounded, but for real_fma where FUSED is false. cpu/library.h has the rest. */
#ifndef TL_CPU_MATHS_H
#define TL_CPU_MATHS_H

#include "kernels/cpu/library.h"
#include "kernels/cpu/vector.h"
#include "kernels/formulas/limits.h"

typedef VECTOR_OF(unsigned_element) real_bits;

ALWAYS_INLINE real_bits bits_of(real a) { return (real_bits)a; }
ALWAYS_INLINE real real_of(real_bits a) { return (real)a; }

#include "kernels/formulas/signs.h"

/* ---- Single instructions ---- */

#if defined(__aarch64__)
#include <arm_neon.h>
#define NATIVE(x86, arm) JOIN(v, arm, BY_WIDTH(q_f32, q_f64))
#elif VECTOR_BYTES == 64
#define NATIVE(x86, arm) JOIN(_mm512_, x86, BY_WIDTH(_ps, _pd))
#elif VECTOR_BYTES == 32
#define NATIVE(x86, arm) JOIN(_mm256_, x86, BY_WIDTH(_ps, _pd))
#else
#define NATIVE(x86, arm) JOIN(_mm_, x86, BY_WIDTH(_ps, _pd))
#endif

ALWAYS_INLINE real real_sqrt(real a) { return NATIVE(sqrt, sqrt)(a); }

/* These keep a NaN in a. */
ALWAYS_INLINE real real_at_most(real a, element top) { return NATIVE(min, min)(splat(top), a); }
ALWAYS_INLINE real real_at_least(real a, element low) { return NATIVE(max, max)(splat(low), a); }

/* a * b + c, rounded once if FUSED and otherwise twice. */
#if defined(__aarch64__)
#define FUSED true
ALWAYS_INLINE real real_fma(real a, real b, real c) { return NATIVE(, fma)(c, a, b); }
#elif defined(__FMA__)
#define FUSED true
ALWAYS_INLINE real real_fma(real a, real b, real c) { return NATIVE(fmadd, )(a, b, c); }
#else
#define FUSED false
ALWAYS_INLINE real real_fma(real a, real b, real c) { return a * b + c; }
#endif

/* ---- Across lanes ----
 *
 * A NaN counts as differing, and as outside. These spare AVX-512 the detour through a vector. */

ALWAYS_INLINE element first_lane(real a) { return a[0]; }

#if VECTOR_BYTES == 64
#define COMPARE BY_WIDTH(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)
ALWAYS_INLINE bool any_differs(real a, real b) { return COMPARE(a, b, _CMP_NEQ_UQ); }
ALWAYS_INLINE bool any_outside(real a, real limit) {
  return COMPARE(real_abs(a), limit, _CMP_NLT_UQ);
}
#else
ALWAYS_INLINE bool any_differs(real a, real b) { return any_lane(a != b); }
ALWAYS_INLINE bool any_outside(real a, real limit) { return any_lane(~(real_abs(a) < limit)); }
#endif

/* ---- Rounding to whole numbers ---- */

#if defined(__aarch64__)
#define ROUNDED(a, x86, arm) NATIVE(, arm)(a)
#elif VECTOR_BYTES == 64
#define ROUNDED(a, x86, arm) NATIVE(roundscale, )(a, _MM_FROUND_TO_##x86 | _MM_FROUND_NO_EXC)
#elif defined(__SSE4_1__)
#define ROUNDED(a, x86, arm) NATIVE(round, )(a, _MM_FROUND_TO_##x86 | _MM_FROUND_NO_EXC)
#endif

#ifdef ROUNDED
ALWAYS_INLINE real real_round(real a) { return ROUNDED(a, NEAREST_INT, rndn); }
ALWAYS_INLINE real real_floor(real a) { return ROUNDED(a, NEG_INF, rndm); }
ALWAYS_INLINE real real_ceil(real a) { return ROUNDED(a, POS_INF, rndp); }
ALWAYS_INLINE real real_trunc(real a) { return ROUNDED(a, ZERO, rnd); }
#else
ALWAYS_INLINE real real_round(real a) {
  real size = real_abs(a), shift = choose(size < ALL_WHOLE, splat(ALL_WHOLE), splat(0));
  return real_flip_sign(size + shift - shift, a);
}

ALWAYS_INLINE real real_floor(real a) {
  real nearest = real_round(a);
  return nearest - choose(nearest > a, splat(1), splat(0));
}

ALWAYS_INLINE real real_ceil(real a) { return -real_floor(-a); }
ALWAYS_INLINE real real_trunc(real a) { return real_flip_sign(real_floor(real_abs(a)), a); }
#endif

/* ---- Exponents ---- */

#if VECTOR_BYTES == 64
#define HAS_EXPONENT_INSTRUCTIONS
#endif
#include "kernels/formulas/scaling.h"

#if VECTOR_BYTES == 64
ALWAYS_INLINE real real_scale(real a, real n) { return NATIVE(scalef, )(a, n); }
ALWAYS_INLINE real real_power_of_two(real n) { return real_scale(splat(1), n); }

ALWAYS_INLINE real_parts real_split(real a) {
  real fraction = NATIVE(getmant, )(a, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan | 1);
  return (real_parts){fraction, NATIVE(getexp, )(a) - NATIVE(getexp, )(fraction)};
}
#endif

#endif
