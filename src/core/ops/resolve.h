/* Settles an elementwise op's dtypes, and checks its operands' values. */
#ifndef TL_OPS_RESOLVE_H
#define TL_OPS_RESOLVE_H

#include "expr/call.h"

typedef struct {
  tl_call call;
  int made_count;
  tl_tensor *made[TL_MAX_OPERANDS + 1]; /* a shift's counts, and weak operands on the device */
} tl_resolved;

/* Whether or not it succeeds, tl_forget has to follow. */
tl_status tl_resolve(const tl_op *op, const tl_operand *operands, tl_device device,
                     tl_resolved *resolved);

static inline void tl_forget(tl_resolved *resolved) {
  while (resolved->made_count) tl_release(resolved->made[--resolved->made_count]);
}

/* Finds a value of an integer tensor that lies outside a dtype, if there is one. Unless `wraps`, a
 * negative value is outside uint64. */
tl_status tl_find_misfit(const tl_tensor *tensor, tl_dtype dtype, bool wraps, bool *found,
                         tl_text *misfit);

#endif
