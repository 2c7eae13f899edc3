/* Decides when calls run: at once, later, or in line within another's loop. */
#ifndef TL_EXPR_EVALUATE_H
#define TL_EXPR_EVALUATE_H

#include "expr/backend.h"

#include <stdatomic.h>

enum { TL_DEFER_FROM = 4096 }; /* elements; below this, a node costs more than a temporary does */

extern atomic_bool tl_fusion_enabled;

/* A new tensor with the call's values, pending if it is large. Its axes lie in memory as the
 * arguments' do. The room may be empty. */
tl_status tl_compute(const tl_call *call, tl_room room, tl_tensor **result);

/* Computes now, into a new tensor of the given dense layout. */
tl_status tl_compute_now(const tl_call *call, const tl_layout *layout, tl_tensor **result);

/* A dense copy whose axes lie in memory as those of the view do. */
tl_status tl_copy_now(const tl_tensor *view, tl_tensor **copy);

typedef tl_status tl_call_user(const tl_call *call, const tl_tensor *result);

/* Passes on a call with copies in place of the arguments whose bits are set. */
tl_status tl_with_copies(const tl_call *given, unsigned chosen, tl_call_user *use,
                         const tl_tensor *result);

/* Evaluates whichever pending arguments cannot or should not be computed in line, in a loop of
 * `size` elements. */
tl_status tl_prepare(const tl_call *call, int64_t size);

/* Runs a prepared call into memory that no pending op reads, and is not interrupted. Writes go
 * through gate.h instead. */
tl_status tl_run(const tl_call *call, const tl_tensor *output);

/* Compiles a prepared call, and notes that the nodes under it are being computed in line. */
void tl_compile_to_run(const tl_call *call, tl_dtype dtype, tl_program *program);

/* The next node under a pending one that evaluating it would store first, or NULL. */
const tl_node *tl_stored_before(const tl_node *node);

#endif
