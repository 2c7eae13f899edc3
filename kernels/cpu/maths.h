/* The CPU's float primitives, on vectors: what formulas/real.h asks of a back end. All are exact or
 * correctly rounded, but for real_fma where FUSED is false. cpu/library.h has the rest. */
#ifndef TL_CPU_MATHS_H
#define TL_CPU_MATHS_H

#include "kernels/cpu/library.h"
#include "kernels/cpu/vector.h"
#include "kernels/formulas/limits.h"

typedef VECTOR_OF(unsigned_element) real_bits;

/* ---- Signs ---- */

ALWAYS_INLINE real real_abs(real a) { return (real)((real_bits)a & (SIGN_BIT - 1)); }

/* -a where b has its sign bit set, and a elsewhere. */
ALWAYS_INLINE real real_flip_sign(real a, real b) {
  return (real)((real_bits)a ^ ((real_bits)b & SIGN_BIT));
}

ALWAYS_INLINE real real_copysign(real a, real b) { return real_flip_sign(real_abs(a), b); }

/* -a where the last bit of b is set, as it is in ROUNDER plus an odd number. */
ALWAYS_INLINE real real_flip_if_odd(real a, real b) {
  return (real)((real_bits)a ^ (real_bits)b << (ELEMENT_BITS - 1));
}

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
 * A NaN counts as differing, and as outside. These spare AVX-512 the detour through a mask vector.
 */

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

/* ---- Exponents ----
 *
 * real_power_of_two(n) is 2^n, for a whole n that makes this a normal number.
 * real_scale(a, n) is a * 2^n, for a near 1 and a whole n of up to twice that size.
 * real_split(a) takes a apart. Its exponent is -inf for a zero, and inf for inf. One of its parts
 * is NaN if a is negative or NaN. */

typedef struct {
  real fraction; /* in [0.75, 1.5) */
  real exponent;
} real_parts;

#if VECTOR_BYTES == 64
ALWAYS_INLINE real real_scale(real a, real n) { return NATIVE(scalef, )(a, n); }
ALWAYS_INLINE real real_power_of_two(real n) { return real_scale(splat(1), n); }

ALWAYS_INLINE real_parts real_split(real a) {
  real fraction = NATIVE(getmant, )(a, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan | 1);
  return (real_parts){fraction, NATIVE(getexp, )(a) - NATIVE(getexp, )(fraction)};
}
#else
/* Adding ROUNDER leaves a whole number in the low bits, and a shift makes that the exponent. */
ALWAYS_INLINE real real_power_of_two(real n) {
  return (real)((real_bits)(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

ALWAYS_INLINE real real_scale(real a, real n) {
  real_bits half = (real_bits)real_fma(n, splat(0.5), splat(ROUNDER + EXPONENT_BIAS));
  real_bits rest = (real_bits)(n + (ROUNDER + 2 * EXPONENT_BIAS)) - half;
  return a * (real)(half << FRACTION_BITS) * (real)(rest << FRACTION_BITS);
}

ALWAYS_INLINE real_parts split_normal(real a) {
  real_bits lowest = (real_bits)splat(0.75), moved = (real_bits)a + ((real_bits)splat(1) - lowest);
  real biased = (real)(moved >> FRACTION_BITS | (real_bits)splat(ROUNDER));
  return (real_parts){(real)((moved & ((unsigned_element)ALL_WHOLE - 1)) + lowest),
                      biased - (ROUNDER + EXPONENT_BIAS)};
}

ALWAYS_INLINE real_parts real_split(real a) {
  mask small = a < SMALLEST_NORMAL, finite = a < INFINITE;
  if (!RARELY(any_lane(small | ~finite))) return split_normal(a);
  real_parts parts = split_normal(choose(small, a * ALL_WHOLE, a));
  real shift = choose(a > 0, splat(-FRACTION_BITS), choose(a == 0, splat(-INFINITE), splat(NAN)));
  parts.exponent += choose(small, shift, choose(finite, splat(0), a));
  return parts;
}
#endif

#endif
