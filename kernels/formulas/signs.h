/* Works on the sign bit of a `real`, through a back end's bits_of and real_of. */
#ifndef TL_FORMULAS_SIGNS_H
#define TL_FORMULAS_SIGNS_H

#include "kernels/formulas/limits.h"

ALWAYS_INLINE real real_abs(real a) { return real_of(bits_of(a) & (SIGN_BIT - 1)); }

/* -a where b has its sign bit set, and a elsewhere. */
ALWAYS_INLINE real real_flip_sign(real a, real b) {
  return real_of(bits_of(a) ^ (bits_of(b) & SIGN_BIT));
}

ALWAYS_INLINE real real_copysign(real a, real b) { return real_flip_sign(real_abs(a), b); }

/* -a where the last bit of b is set, as it is in ROUNDER plus an odd number. */
ALWAYS_INLINE real real_flip_if_odd(real a, real b) {
  return real_of(bits_of(a) ^ bits_of(b) << (ELEMENT_BITS - 1));
}

#endif
