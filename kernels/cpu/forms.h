/* Makes including ops/all.def call ON_SCALAR, ON_VECTOR or ON_BITS(name, arity, rule, cost,
 * formula) for each op that has a formula for this dtype. */
#ifndef TL_CPU_FORMS_H
#define TL_CPU_FORMS_H

#include "kernels/formulas/element.h"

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
#define OP(name, arity, rule, cost, integers, floats, help) \
  EXPAND_ROW(name, arity, rule, cost, FORM_##floats)
#else
#define OP(name, arity, rule, cost, integers, floats, help) \
  EXPAND_ROW(name, arity, rule, cost, FORM_##integers)
#endif

#endif
