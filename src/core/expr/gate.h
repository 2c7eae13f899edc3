/* The gate that every write to an existing tensor passes. It keeps the values that pending ops, and
 * the write's own source, were promised. */
#ifndef TL_EXPR_GATE_H
#define TL_EXPR_GATE_H

#include "expr/call.h"

/* Writes a call's values, which broadcast to a writable target and are cast to its dtype. */
tl_status tl_write(const tl_call *call, const tl_tensor *target);

/* Makes it safe for the caller to write the target's elements itself. */
tl_status tl_open_for_writing(const tl_tensor *target);

/* Gives every pending op that reads the storage a copy in its place, at the cost of its own budget.
 * After a failure, the first reader is one that got none. */
tl_status tl_spare_readers(const tl_storage *storage);

#endif
