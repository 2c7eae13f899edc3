/* Makes including ops/all.def call ON_SCALAR, ON_VECTOR or ON_BITS(name, arity, rule, cost,
 * formula) for each op that has a formula for this dtype. */
#ifndef TL_FORMULAS_FORMS_H
#define TL_FORMULAS_FORMS_H

#include "kernels/formulas/element.h"

/* The types that a rule gives an op's result and first operand, when it works in `type`. */
#define TYPES_KEEP(type) type, type, type
#define TYPES_ARITHMETIC TYPES_KEEP
#define TYPES_DIVISION TYPES_KEEP
#define TYPES_FLOAT TYPES_KEEP
#define TYPES_BITWISE TYPES_KEEP
#define TYPES_SHIFT TYPES_KEEP
#define TYPES_LOGICAL TYPES_KEEP
#define TYPES_TEST(type) uint8_t, type, type
#define TYPES_SELECT(type) type, uint8_t, type

#define CALL(macro, ...) macro(__VA_ARGS__)
#define DISPATCH(name, arity, rule, cost, form, formula) form(name, arity, rule, cost, formula)
#define IGNORE(...)
#define FORM_NONE IGNORE, 0
#define FORM_BITS(formula) ON_BITS, formula
#if ELEMENT_IS(HALF)
#define FORM_SCALAR(formula) FORM_NONE
#define FORM_VECTOR(formula) FORM_NONE
#else
#define FORM_SCALAR(formula) ON_SCALAR, formula
#define FORM_VECTOR(formula) ON_VECTOR, formula
#endif
#define EXPAND_ROW(...) DISPATCH(__VA_ARGS__)
#if ELEMENT_IS_FLOAT
#define OP(name, arity, rule, cost, integers, floats, ...) \
  EXPAND_ROW(name, arity, rule, cost, FORM_##floats)
#else
#define OP(name, arity, rule, cost, integers, floats, ...) \
  EXPAND_ROW(name, arity, rule, cost, FORM_##integers)
#endif

#endif
