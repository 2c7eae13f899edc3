/* An elementwise op with its dtypes settled and its operands checked: what ops/ hands to the
 * evaluator. */
#ifndef TL_EXPR_CALL_H
#define TL_EXPR_CALL_H

#include "tensor/tensor.h"

struct tl_op {
  const char *name, *help, *derivative;
  uint8_t arity, rule, cost;
  bool on_bits; /* its float formula holds for the 16-bit floats as they are */
  const tl_op_definition *definition; /* of a host's op */
};

/* The rows of kernels/ops/, and then the hosts'. */
extern tl_op tl_ops[TL_OP_COUNT + TL_MAX_HOST_OPS];
extern _Atomic int tl_op_count;

static inline tl_opcode tl_opcode_of(const tl_op *op) { return (tl_opcode)(op - tl_ops); }

/* Room for one element of any dtype. */
typedef struct {
  alignas(8) char bytes[8];
} tl_element;

typedef struct {
  const tl_tensor *tensor; /* NULL for a constant */
  tl_element constant;
  tl_dtype dtype; /* the constant's, or what the tensor's elements are cast to first */
} tl_argument;

typedef struct {
  const tl_op *op; /* NULL for a copy of the one argument */
  int arity;
  tl_dtype dtype;  /* that the op works in */
  tl_dtype result; /* that its result is cast to */
  tl_argument arguments[TL_MAX_OPERANDS];
  tl_device device; /* of them all */
} tl_call;

/* The exponent, if the call raises a tensor to the constant 2, 3 or 4; otherwise 0. */
int tl_small_exponent(const tl_call *call);

tl_cost tl_cost_of(const tl_call *call);

static inline tl_call tl_copy_call(const tl_tensor *source, tl_dtype dtype) {
  return (tl_call){NULL,
                   1,
                   dtype,
                   dtype,
                   {{.tensor = source, .dtype = dtype}},
                   source ? source->storage->device : TL_CPU};
}

#endif
