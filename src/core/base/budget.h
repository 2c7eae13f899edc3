/* Charges a budget that may be NULL. */
#ifndef TL_BASE_BUDGET_H
#define TL_BASE_BUDGET_H

#include "base/error.h"

tl_status tl_charge_or_explain(tl_budget *budget, size_t bytes);

static inline tl_status tl_charge(tl_budget *budget, size_t bytes) {
  return budget ? tl_charge_or_explain(budget, bytes) : TL_OK;
}

static inline void tl_refund(tl_budget *budget, size_t bytes) {
  if (budget) tl_budget_refund(budget, bytes);
}

#endif
