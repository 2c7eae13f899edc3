/* Names the dtype that a unit of kernels is compiled for. The build defines ELEMENT_NAME,
 * ELEMENT_CONSTANT, ELEMENT_TYPE, ELEMENT_CLASS and ELEMENT_BITS from its row in dtypes.def. */
#ifndef TL_FORMULAS_ELEMENT_H
#define TL_FORMULAS_ELEMENT_H

#include "kernels/rows.h"

#include <stdbool.h>

#define JOIN_EXPANDED(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_EXPANDED(a, b, c)

#define ELEMENT_ROW JOIN(TL_ROW_, ELEMENT_CONSTANT, )
#define ELEMENT_IS(class) (ELEMENT_CLASS == TL_CLASS_##class)
#define ELEMENT_IS_FLOAT (ELEMENT_IS(HALF) || ELEMENT_IS(REAL))

/* For elements and for vectors of them. */
#define IS_NAN(value) ((value) != (value))

typedef ELEMENT_TYPE element;
typedef JOIN(int, ELEMENT_BITS, _t) signed_element;
typedef JOIN(uint, ELEMENT_BITS, _t) unsigned_element;

#endif
