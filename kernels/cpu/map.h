/* Turns each op row, and each cast from this dtype, into a loop over chunks. */
#ifndef TL_CPU_MAP_H
#define TL_CPU_MAP_H

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/vector.h"
#include "kernels/formulas/cast.h"
#include "kernels/formulas/forms.h"

#if ELEMENT_IS_FLOAT
#include "kernels/formulas/bits.h"
#else
#include "kernels/formulas/integer.h"
#endif
#if ELEMENT_IS(REAL)
#include "kernels/cpu/maths.h"
#include "kernels/formulas/real.h"
#endif

#define UNUSED __attribute__((unused))
#define CHUNK(result, first) (VECTOR_BYTES / SMALLER(sizeof(result), sizeof(first)))

/* The loop of a tl_chunk_loop, whose operands have the types `first`, `other` and `other`. */
#define CHUNK_LOOP(name, result, first, other, body)                                               \
  static void name(void *out, const void *in_a, const void *in_b, const void *in_c, size_t chunks, \
                   unsigned repeated) {                                                            \
    enum { COUNT = CHUNK(result, first) };                                                         \
    const first *x = in_a;                                                                         \
    const other *y = in_b, *z = in_c;                                                              \
    size_t x_step = repeated & 1 ? 0 : COUNT, y_step = repeated & 2 ? 0 : COUNT;                   \
    size_t z_step = repeated & 4 ? 0 : COUNT;                                                      \
    for (result *to = out; chunks--; to += COUNT, x += x_step, y += y_step, z += z_step) {         \
      body                                                                                         \
    }                                                                                              \
  }

/* An op of lower arity is given its first operand again for the others, and never uses them. */
#define SCALAR_LOOP(name, result, first, other, formula)                       \
  CHUNK_LOOP(                                                                  \
      name, result, first, other, VECTORISED for (int i = 0; i < COUNT; i++) { \
        UNUSED first a = x[i];                                                 \
        UNUSED other b = y[i];                                                 \
        UNUSED other c = z[i];                                                 \
        to[i] = (result)(formula);                                             \
      })

#define VECTOR_LOOP(name, formula)              \
  CHUNK_LOOP(name, element, element, element, { \
    vector a = load(x);                         \
    UNUSED vector b = load(y);                  \
    UNUSED vector c = load(z);                  \
    store(to, formula);                         \
  })

#define KERNEL(loop, arity, result, first, other)                        \
  {loop,           __builtin_ctz(CHUNK(result, first)),           arity, \
   sizeof(result), {sizeof(first), sizeof(other), sizeof(other)}, 0},

/* The bits of a float are read where a float was written. */
typedef unsigned_element __attribute__((may_alias)) float_bits;

#define ON_SCALAR(name, arity, rule, cost, f) \
  CALL(SCALAR_LOOP, map_##name, TYPES_##rule(element), f)
#define ON_BITS(name, arity, rule, cost, f) \
  CALL(SCALAR_LOOP, map_##name, TYPES_##rule(float_bits), f)
#define ON_VECTOR(name, arity, rule, cost, f) VECTOR_LOOP(map_##name, f)
#include "kernels/ops/all.def"
#undef ON_SCALAR
#undef ON_BITS
#undef ON_VECTOR

#endif
