/* The device's float primitives: what formulas/real.h asks of a back end. A `real` is one number,
 * and only the lowest bit of a mask counts. */
#include "kernels/formulas/limits.h"

typedef element real;
typedef unsigned_element real_bits;
typedef int mask;

#define FUSED true

ALWAYS_INLINE real splat(element value) { return value; }
ALWAYS_INLINE real choose(mask condition, real a, real b) { return condition & 1 ? a : b; }
ALWAYS_INLINE bool any_lane(mask condition) { return condition & 1; }
ALWAYS_INLINE element first_lane(real a) { return a; }
ALWAYS_INLINE real_bits bits_of(real a) { return bit_cast<real_bits>(a); }
ALWAYS_INLINE real real_of(real_bits a) { return bit_cast<real>(a); }

#include "kernels/formulas/signs.h"

/* A NaN counts as differing, and as outside. */
ALWAYS_INLINE bool any_differs(real a, real b) { return a != b; }
ALWAYS_INLINE bool any_outside(real a, real limit) { return !(real_abs(a) < limit); }

/* These keep a NaN in a. */
ALWAYS_INLINE real real_at_most(real a, element top) { return top < a ? top : a; }
ALWAYS_INLINE real real_at_least(real a, element low) { return low > a ? low : a; }

ALWAYS_INLINE real real_fma(real a, real b, real c) { return fma(a, b, c); }
ALWAYS_INLINE real real_sqrt(real a) { return sqrt(a); }
ALWAYS_INLINE real real_round(real a) { return rint(a); }
ALWAYS_INLINE real real_floor(real a) { return floor(a); }
ALWAYS_INLINE real real_ceil(real a) { return ceil(a); }
ALWAYS_INLINE real real_trunc(real a) { return trunc(a); }

#include "kernels/formulas/scaling.h"

/* NVIDIA's library is within 4 ulp on these. The long and rare ones stay out of line. */
static __noinline__ real library_sin(real a) { return sin(a); }
static __noinline__ real library_cos(real a) { return cos(a); }
static __noinline__ real library_fmod(real a, real b) { return fmod(a, b); }
static __noinline__ real real_tan(real a) { return tan(a); }
ALWAYS_INLINE real real_asin(real a) { return asin(a); }
ALWAYS_INLINE real real_acos(real a) { return acos(a); }
ALWAYS_INLINE real real_atan(real a) { return atan(a); }
ALWAYS_INLINE real real_atan2(real a, real b) { return atan2(a, b); }
