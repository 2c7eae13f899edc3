/* Counts the bytes that tensors hold, against the limit. */
#ifndef TL_BASE_MEMORY_H
#define TL_BASE_MEMORY_H

#include "base/local.h"

/* A thread tells the process of its small changes once they add up to this. */
enum { TL_REPORT_BYTES = 32 << 10 };

void tl_report_live(void);
tl_status tl_claim_and_report(size_t bytes);
size_t tl_host_live(void);
size_t tl_peak_live(void);

static inline tl_status tl_claim_bytes(size_t bytes) {
  if (tl_local.unreported + (int64_t)bytes > TL_REPORT_BYTES) return tl_claim_and_report(bytes);
  tl_local.unreported += (int64_t)bytes;
  return TL_OK;
}

static inline void tl_return_bytes(size_t bytes) {
  tl_local.unreported -= (int64_t)bytes;
  if (tl_local.unreported < -TL_REPORT_BYTES) tl_report_live();
}

#endif
