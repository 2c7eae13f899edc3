/* The op rows as the core sees them. */
#include "expr/call.h"
#include "tensor/scalar.h"

#include <string.h>

#define ON_BITS_NONE false
#define ON_BITS_SCALAR(formula) false
#define ON_BITS_VECTOR(formula) false
#define ON_BITS_BITS(formula) true

_Static_assert(TL_OP_COUNT + TL_MAX_HOST_OPS <= UINT8_MAX + 1,
               "a program keeps an opcode in a byte");

_Atomic int tl_op_count = TL_OP_COUNT;

tl_op tl_ops[TL_OP_COUNT + TL_MAX_HOST_OPS] = {
#define OP(name, arity, rule, cost, integers, floats, derivative, help) \
  {#name, help, derivative, arity, TL_RULE_##rule, TL_COST_##cost, ON_BITS_##floats, NULL},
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
  return index >= 0 && index < tl_op_count ? &tl_ops[index] : NULL;
}

const tl_op *tl_op_named(const char *name) {
  for (int index = 0; index < tl_op_count; index++)
    if (strcmp(name, tl_ops[index].name) == 0) return &tl_ops[index];
  return NULL;
}

const char *tl_op_name(const tl_op *op) { return op->name; }
const char *tl_op_help(const tl_op *op) { return op->help; }
const char *tl_op_derivative(const tl_op *op) { return op->derivative; }
int tl_op_arity(const tl_op *op) { return op->arity; }
