/* The op rows as the core sees them. */
#include "expr/call.h"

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
