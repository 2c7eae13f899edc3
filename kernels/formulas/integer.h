/* Lua's integer operators at the element's width. Each back end makes signed overflow wrap. */
#ifndef TL_FORMULAS_INTEGER_H
#define TL_FORMULAS_INTEGER_H

#include "kernels/formulas/element.h"

#define ALL_BITS ((element)(ELEMENT_IS(BOOLEAN) ? 1 : -1))

static inline bool is_negative(element a) { return ELEMENT_IS(SIGNED) && (signed_element)a < 0; }

/* Rounds toward zero. Vectors divide floats but not integers, and a float with eight bits to spare
 * cannot round a quotient up to the next whole number. */
static inline element quotient(element a, element b) {
#if ELEMENT_BITS == 64 || defined(__CUDACC__)
  return (element)(a / b);
#elif ELEMENT_BITS == 32
  return (element)((double)a / (double)b);
#else
  return (element)(int32_t)((float)a / (float)b);
#endif
}

/* Never traps. The engine refuses a zero divisor, but the padding after a tail holds zeros. */
static inline element floor_divide(element a, element b) {
  bool negates = ELEMENT_IS(SIGNED) && b == ALL_BITS;
  element divisor = (element)(((b == 0) | negates) ? 1 : b);
  element truncated = quotient(a, divisor);
  bool rounded_up = ((element)(truncated * divisor) != a) & is_negative((element)(a ^ divisor));
  return (element)(negates ? -a : truncated - rounded_up);
}

/* The count is signed, whatever the element is. */
static inline element shift_left(element a, element count) {
  unsigned_element bits = (unsigned_element)a;
  unsigned_element up = (unsigned_element)count, down = (unsigned_element)-count;
  unsigned_element raised = (unsigned_element)(bits << (up & (ELEMENT_BITS - 1)));
  unsigned_element lowered = (unsigned_element)(bits >> (down & (ELEMENT_BITS - 1)));
  return (element)(up < ELEMENT_BITS ? raised : down < ELEMENT_BITS ? lowered : 0);
}

#endif
