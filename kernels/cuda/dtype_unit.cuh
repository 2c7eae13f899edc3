/* The device functions of one dtype, made from the same rows and formulas as the CPU's loops. The
 * emitter includes this once for each dtype that a program uses, with the macros of
 * formulas/element.h defined. Parsing the float formulas takes time, so WITH_OPS asks for them. */
namespace ELEMENT_NAMESPACE {
#include "kernels/formulas/cast.h"
#include "kernels/formulas/totals.h"

#define DTYPE(name, constant, type, class, bits)              \
  ALWAYS_INLINE type to_##name(element a) {                   \
    return (type)CAST_##class(name, type, bits, value_of(a)); \
  }
#include "kernels/dtypes.def"
#undef DTYPE

ALWAYS_INLINE element extreme(bool largest) { return largest ? HIGHEST : LOWEST; }

#if WITH_OPS
#include "kernels/formulas/forms.h"
#if ELEMENT_IS_FLOAT
#include "kernels/formulas/bits.h"
#else
#include "kernels/formulas/integer.h"
#endif
#if ELEMENT_IS(REAL)
#include "kernels/cuda/maths.cuh"
#include "kernels/formulas/random.h"
#endif

#define FUNCTION(name, formula, result, first, other)            \
  ALWAYS_INLINE result name(first a, other b = 0, other c = 0) { \
    return wrapped((result)(formula));                           \
  }
#define THROUGH_BITS(name, result, first, other)                              \
  ALWAYS_INLINE result op_##name(first a, other b = 0, other c = 0) {         \
    return bit_cast<result>(bits_##name(as_bits(a), as_bits(b), as_bits(c))); \
  }
ALWAYS_INLINE unsigned_element as_bits(element a) { return bit_cast<unsigned_element>(a); }
#if ELEMENT_IS_FLOAT
ALWAYS_INLINE uint8_t as_bits(uint8_t condition) { return condition; }
#endif

#define ON_SCALAR(name, arity, rule, cost, f) CALL(FUNCTION, op_##name, f, TYPES_##rule(element))
#define ON_VECTOR ON_SCALAR
#define ON_BITS(name, arity, rule, cost, f)                      \
  CALL(FUNCTION, bits_##name, f, TYPES_##rule(unsigned_element)) \
  CALL(THROUGH_BITS, name, TYPES_##rule(element))
#include "kernels/ops/all.def"
#endif
} // namespace ELEMENT_NAMESPACE

/* The next dtype reads the formulas afresh. */
#undef TL_FORMULAS_BITS_H
#undef TL_FORMULAS_CAST_H
#undef TL_FORMULAS_ELEMENT_H
#undef TL_FORMULAS_EXPONENTIAL_H
#undef TL_FORMULAS_FORMS_H
#undef TL_FORMULAS_GAUSSIAN_H
#undef TL_FORMULAS_INTEGER_H
#undef TL_FORMULAS_LIMITS_H
#undef TL_FORMULAS_LOGARITHM_H
#undef TL_FORMULAS_POLYNOMIAL_H
#undef TL_FORMULAS_POWER_H
#undef TL_FORMULAS_RANDOM_H
#undef TL_FORMULAS_REAL_H
#undef TL_FORMULAS_SCALING_H
#undef TL_FORMULAS_SIGNS_H
#undef TL_FORMULAS_TOTALS_H
#undef TL_FORMULAS_TRIGONOMETRIC_H
#undef BY_WIDTH
#undef FORM_SCALAR
#undef FORM_VECTOR
#undef HIGHEST
#undef LOWEST
#undef OP
#undef TO_INTEGER
#undef ELEMENT_NAMESPACE
#undef ELEMENT_NAME
#undef ELEMENT_CONSTANT
#undef ELEMENT_TYPE
#undef ELEMENT_CLASS
#undef ELEMENT_BITS
#undef WITH_OPS
