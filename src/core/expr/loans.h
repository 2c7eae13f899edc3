/* A host's memory that pending ops may read, until the host takes it back. */
#ifndef TL_EXPR_LOANS_H
#define TL_EXPR_LOANS_H

#include "expr/node.h"

/* For storage that has just been wrapped, with no owner. */
tl_status tl_start_loan(tl_storage *storage);
void tl_end_loan(tl_storage *storage);

/* Another loan of this thread's, which pending ops read, on some of the same memory; or NULL. */
tl_storage *tl_overlapping_loan(const tl_storage *storage);

tl_status tl_refuse_revoked(const tl_storage *storage);

#endif
