/* A host's memory that pending ops may read, until the host takes it back. */
#ifndef TL_EXPR_LOANS_H
#define TL_EXPR_LOANS_H

#include "expr/node.h"

/* For a tensor that has just been wrapped, with no owner. */
tl_status tl_start_loan(const tl_tensor *tensor);
void tl_end_loan(tl_storage *storage);

/* Revokes the pending results that read it, and that have the same budget as the first. */
void tl_revoke_first_payer(tl_storage *storage);

/* Another loan that pending ops read, and that a write to the target would change; or NULL. */
tl_storage *tl_overlapping_loan(const tl_tensor *target);

tl_status tl_refuse_revoked(const tl_storage *storage);

#endif
