/* The process's count of live bytes, its peak, and its limit. */
#include "base/memory.h"
#include "base/buffer.h"
#include "base/machine.h"
#include "base/numbers.h"

#include <stdatomic.h>

/* Signed, because one thread may report a release before another reports the claim. */
static _Atomic int64_t live, peak;
static _Atomic size_t limit; /* 0 until it is first needed */

size_t tl_memory_limit(void) {
  size_t unset = 0;
  if (!limit) atomic_compare_exchange_strong(&limit, &unset, tl_machine_memory());
  return limit;
}

static void raise_peak(int64_t bytes) {
  int64_t seen = peak;
  while (bytes > seen && !atomic_compare_exchange_weak(&peak, &seen, bytes)) continue;
}

void tl_report_live(void) {
  raise_peak(atomic_fetch_add(&live, tl_local.unreported) + tl_local.unreported);
  tl_local.unreported = 0;
}

tl_status tl_claim_and_report(size_t bytes) {
  size_t allowed = tl_memory_limit();
  int64_t before = live, after;
  do {
    size_t held = (size_t)tl_max(before + tl_local.unreported, 0);
    if (held + bytes > allowed)
      return tl_fail(TL_NO_MEMORY, "out of memory: %s more, with %s in use, passes the limit of %s",
                     tl_bytes_text(bytes).text, tl_bytes_text(held).text,
                     tl_bytes_text(allowed).text);
    after = before + tl_local.unreported + (int64_t)bytes;
  } while (!atomic_compare_exchange_weak(&live, &before, after));
  tl_local.unreported = 0;
  raise_peak(after);
  return TL_OK;
}

size_t tl_host_live(void) {
  return (size_t)tl_max(atomic_load_explicit(&live, memory_order_relaxed), 0);
}

size_t tl_peak_live(void) { return (size_t)peak; }

tl_memory_use tl_memory(void) {
  tl_report_live();
  return (tl_memory_use){tl_host_live(), tl_peak_live(), tl_cached_bytes(), tl_memory_limit()};
}

void tl_reset_peak(void) {
  tl_report_live();
  peak = (int64_t)tl_host_live();
}

void tl_set_memory_limit(size_t bytes) {
  limit = bytes < INT64_MAX ? bytes : INT64_MAX;
  tl_drop_cache();
}
