/* Settles an elementwise op's dtypes, and checks its operands' values. */
#ifndef TL_OPS_RESOLVE_H
#define TL_OPS_RESOLVE_H

#include "expr/call.h"

typedef struct {
  tl_call call;
  tl_tensor *counts; /* a shift's counts, where they had to be remade; else NULL */
} tl_resolved;

/* On success, the caller releases `counts` once it is done with the call. */
tl_status tl_resolve(const tl_op *op, const tl_operand *operands, tl_resolved *resolved);

/* Finds a value of an integer tensor that lies outside a dtype, if there is one. Unless `wraps`, a
 * negative value is outside uint64. */
tl_status tl_find_misfit(const tl_tensor *tensor, tl_dtype dtype, bool wraps, bool *found,
                         tl_text *misfit);

#endif
