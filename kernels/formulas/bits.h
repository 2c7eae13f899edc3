/* Formulas on a float's bits, which hold for every width. */
#ifndef TL_FORMULAS_BITS_H
#define TL_FORMULAS_BITS_H

#include "kernels/formulas/element.h"

#define SIGN_BIT ((unsigned_element)((unsigned_element)1 << (ELEMENT_BITS - 1)))
#define FRACTION_BITS \
  (ELEMENT_BITS == 64 ? 52 : ELEMENT_BITS == 32 ? 23 : ELEMENT_ROW == TL_ROW_FLOAT16 ? 10 : 7)
#define INFINITY_BITS ((unsigned_element)(SIGN_BIT - ((unsigned_element)1 << FRACTION_BITS)))

static inline unsigned_element magnitude(unsigned_element a) { return a & (SIGN_BIT - 1); }

static inline unsigned_element next_toward(unsigned_element a, unsigned_element b) {
  if (magnitude(a) > INFINITY_BITS) return a;
  if (magnitude(b) > INFINITY_BITS || a == b || magnitude(a | b) == 0) return b;
  if (magnitude(a) == 0) return (b & SIGN_BIT) | 1;
  bool outward = (a ^ b) < SIGN_BIT && magnitude(b) > magnitude(a);
  return (unsigned_element)(outward ? a + 1 : a - 1);
}

#endif
