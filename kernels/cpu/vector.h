/* One vector register of the dtype being compiled for. */
#ifndef TL_CPU_VECTOR_H
#define TL_CPU_VECTOR_H

#include "kernels/cpu/bytes.h"
#include "kernels/formulas/element.h"

enum { LANES = VECTOR_BYTES / sizeof(element) };

typedef VECTOR_OF(element) vector;
typedef VECTOR_OF(signed_element) mask; /* what comparing vectors gives: all ones or zero */

ALWAYS_INLINE vector load(const element *from) { return (vector)load_bytes(from); }
ALWAYS_INLINE void store(element *to, vector stored) { store_bytes(to, (bytes)stored); }

/* Subtracting zero spreads a value over the lanes, and keeps the sign of -0.0. */
ALWAYS_INLINE vector splat(element value) { return value - (vector){0}; }

ALWAYS_INLINE vector choose(mask condition, vector a, vector b) {
  return (vector)((condition & (mask)a) | (~condition & (mask)b));
}

ALWAYS_INLINE bool any_lane(mask condition) { return top_bits((bytes)condition) != 0; }

/* Lane i of the result is lane order[i] of a followed by b. The order must fold to a constant. */
#if defined(__clang__)
#define PERMUTE(a, b, order)                                           \
  __extension__({                                                      \
    __typeof__(a) permuted;                                            \
    enum { COUNT = sizeof permuted / sizeof permuted[0] };             \
    UNROLLED for (int lane = 0; lane < COUNT; lane++) permuted[lane] = \
        ((order)[lane] < COUNT ? (a) : (b))[(order)[lane] % COUNT];    \
    permuted;                                                          \
  })
#else
#define PERMUTE(a, b, order) __builtin_shuffle(a, b, order)
#endif

#endif
