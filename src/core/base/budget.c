/* Budgets. A budget's maker holds one byte of it, so the count of bytes is also the count of
 * references, and the last refund frees it. */
#include "base/budget.h"
#include "base/local.h"

#include <stdatomic.h>
#include <stdlib.h>

struct tl_budget {
  atomic_size_t used;
  size_t cap;
};

tl_status tl_budget_new(size_t bytes, tl_budget **budget) {
  tl_budget *made = malloc(sizeof *made);
  if (!made) return tl_fail(TL_NO_MEMORY, "out of memory");
  *made = (tl_budget){1, bytes + (bytes < SIZE_MAX)};
  *budget = made;
  return TL_OK;
}

void tl_budget_release(tl_budget *budget) {
  if (budget) tl_budget_refund(budget, 1);
}

tl_budget *tl_swap_budget(tl_budget *budget) {
  tl_budget *before = tl_local.budget;
  tl_local.budget = budget;
  return before;
}

bool tl_budget_charge(tl_budget *budget, size_t bytes) {
  size_t used = budget->used;
  do {
    if (bytes > budget->cap - used) return false;
  } while (!atomic_compare_exchange_weak(&budget->used, &used, used + bytes));
  return true;
}

void tl_budget_refund(tl_budget *budget, size_t bytes) {
  if (bytes && atomic_fetch_sub(&budget->used, bytes) == bytes) free(budget);
}

tl_status tl_charge_or_explain(tl_budget *budget, size_t bytes) {
  if (tl_budget_charge(budget, bytes)) return TL_OK;
  return tl_fail(TL_NO_MEMORY, "out of memory: %s more, with %s in use, passes the cap of %s",
                 tl_bytes_text(bytes).text, tl_bytes_text(budget->used - 1).text,
                 tl_bytes_text(budget->cap - 1).text);
}
