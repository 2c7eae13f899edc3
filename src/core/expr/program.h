/* A straight-line program that computes one element. Every elementwise op, cast, copy and fill
 * runs as one, and so does the expression under a reduction. */
#ifndef TL_EXPR_PROGRAM_H
#define TL_EXPR_PROGRAM_H

#include "expr/node.h"

/* A node needs at most a leaf and two casts for each argument, itself, and two casts after. */
enum { TL_MAX_VALUES = TL_MAX_LEAVES + (2 * TL_MAX_OPERANDS + 3) * TL_MAX_NODES };

typedef enum { TL_VALUE_INPUT, TL_VALUE_CONSTANT, TL_VALUE_CAST, TL_VALUE_OP } tl_value_kind;

/* Values are numbered by their place, and are computed only from earlier ones. */
typedef struct {
  uint8_t kind, dtype;
  uint8_t arity;    /* 0 for an input or a constant */
  uint8_t works_in; /* the dtype that picks the kernel: an op's, or that of what is cast */
  uint8_t opcode;
  uint8_t input; /* its place among the program's inputs */
  uint16_t operands[TL_MAX_OPERANDS];
  tl_element constant;
} tl_value;

typedef struct {
  int count, input_count; /* the last value is the result */
  tl_value values[TL_MAX_VALUES];
  const tl_tensor *inputs[TL_MAX_LEAVES];
} tl_program;

/* Compiles a call, with the graph of nodes under it in line, into a program that gives `dtype`.
 * The program borrows its inputs from them. */
void tl_compile(const tl_call *call, const tl_graph *graph, tl_dtype dtype, tl_program *program);

#endif
