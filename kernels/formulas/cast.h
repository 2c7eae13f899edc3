/* Converts an element to each dtype, as astype does. Floats become integers by truncating and
 * saturating, NaN giving 0; integers wrap; every float result is rounded once. */
#ifndef TL_FORMULAS_CAST_H
#define TL_FORMULAS_CAST_H

#include "kernels/formulas/element.h"
#include "kernels/formulas/half.h"

/* An element as a type that C can compute with. */
#if ELEMENT_IS(HALF)
typedef float number;
static inline number value_of(element a) { return JOIN(widen_, ELEMENT_NAME, )(a); }
#else
typedef element number;
static inline number value_of(element a) { return a; }
#endif

static inline float odd_float_of(number value) {
#if ELEMENT_BITS <= 16 || (ELEMENT_BITS == 32 && ELEMENT_IS(REAL))
  return value;
#elif ELEMENT_BITS == 32 || ELEMENT_IS(REAL)
  return odd_float_of_double(value);
#else
  return JOIN(odd_float_of_, ELEMENT_NAME, )(value);
#endif
}

/* A dtype's highest value may round up as a float. All that lies below the rounded value fits. */
#if ELEMENT_IS_FLOAT
#define TO_INTEGER(type, value, lowest, highest)                                       \
  ((value) >= (number)(highest) ? (type)(highest)                                      \
                                : (type)((value) > (number)(lowest) ? (value)          \
                                         : (value) == (value)       ? (number)(lowest) \
                                                                    : 0))
#else
#define TO_INTEGER(type, value, lowest, highest) ((type)(value))
#endif

/* One for each class of target. */
#define CAST_BOOLEAN(name, type, bits, value) ((value) != 0)
#define CAST_SIGNED(name, type, bits, value) \
  TO_INTEGER(type, value, INT##bits##_MIN, INT##bits##_MAX)
#define CAST_UNSIGNED(name, type, bits, value) TO_INTEGER(type, value, 0, UINT##bits##_MAX)
#define CAST_HALF(name, type, bits, value) narrow_to_##name(odd_float_of(value))
#define CAST_REAL(name, type, bits, value) ((type)(value))

#endif
