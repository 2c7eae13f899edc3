/* Numbers the rows of dtypes.def and of ops/, and names the values that their columns take. */
#ifndef TL_KERNELS_ROWS_H
#define TL_KERNELS_ROWS_H

#include <stdint.h>

/* Macros, so that #if can test them. */
#define TL_CLASS_BOOLEAN 0
#define TL_CLASS_UNSIGNED 1
#define TL_CLASS_SIGNED 2
#define TL_CLASS_HALF 3
#define TL_CLASS_REAL 4

enum {
#define DTYPE(name, constant, ...) TL_ROW_##constant,
#include "kernels/dtypes.def"
#undef DTYPE
  TL_DTYPE_ROWS
};

typedef enum {
#define OP(name, ...) TL_OP_##name,
#include "kernels/ops/all.def"
#undef OP
  TL_OP_COUNT
} tl_opcode;

/* How an op turns its operands' common dtype into the one it works in, and the one it gives. */
typedef enum {
  TL_RULE_KEEP,       /* works in the common dtype */
  TL_RULE_ARITHMETIC, /* the same, but bool counts in int64 */
  TL_RULE_DIVISION,   /* arithmetic that refuses an integer divisor of zero */
  TL_RULE_FLOAT,      /* integers and bool become float64 */
  TL_RULE_BITWISE,    /* integers and bool only */
  TL_RULE_SHIFT,      /* integers only; the second operand is a signed count */
  TL_RULE_TEST,       /* works in the common dtype and gives bool */
  TL_RULE_LOGICAL,    /* works in bool */
  TL_RULE_SELECT,     /* the first operand is a bool condition */
  TL_RULE_HOST        /* works in a dtype that its host gave a loop for */
} tl_rule;

/* The rough cost of an element, which decides what is computed again and what is stored. */
typedef enum { TL_COST_CHEAP = 1, TL_COST_SLOW = 4, TL_COST_COSTLY = 16 } tl_cost;

/* What a reduction does with its elements. */
typedef enum {
  TL_FOLD_SUM, /* sums and products are carried in uint64 or float64 */
  TL_FOLD_PROD,
  TL_FOLD_SPREAD, /* the sum of squared deviations from the mean; floats only, in float64 */
  TL_FOLD_MIN,    /* the others in the element's own type */
  TL_FOLD_MAX,
  TL_FOLD_ARGMIN,
  TL_FOLD_ARGMAX,
  TL_FOLD_COUNT
} tl_fold;

#endif
