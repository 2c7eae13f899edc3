/* The op rows as the core sees them. */
#include "expr/call.h"
#include "tensor/scalar.h"

#include <string.h>

#define ON_BITS_NONE false
#define ON_BITS_SCALAR(formula) false
#define ON_BITS_VECTOR(formula) false
#define ON_BITS_BITS(formula) true

const tl_op tl_ops[TL_OP_COUNT] = {
#define OP(name, arity, rule, cost, integers, floats, help) \
  {#name, help, arity, TL_RULE_##rule, TL_COST_##cost, ON_BITS_##floats},
#include "kernels/ops/all.def"
#undef OP
};

int tl_small_exponent(const tl_call *call) {
  if (call->op != &tl_ops[TL_OP_pow] || call->arguments[1].tensor) return 0;
  double exponent = tl_load_scalar(call->dtype, &call->arguments[1].constant).real;
  return exponent == 2 || exponent == 3 || exponent == 4 ? (int)exponent : 0;
}

tl_cost tl_cost_of(const tl_call *call) {
  return call->op && !tl_small_exponent(call) ? call->op->cost : TL_COST_CHEAP;
}

const tl_op *tl_op_at(int index) {
  return index >= 0 && index < TL_OP_COUNT ? &tl_ops[index] : NULL;
}

const tl_op *tl_op_named(const char *name) {
  for (int index = 0; index < TL_OP_COUNT; index++)
    if (strcmp(name, tl_ops[index].name) == 0) return &tl_ops[index];
  return NULL;
}

const char *tl_op_name(const tl_op *op) { return op->name; }
const char *tl_op_help(const tl_op *op) { return op->help; }
int tl_op_arity(const tl_op *op) { return op->arity; }
