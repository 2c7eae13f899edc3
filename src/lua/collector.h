/* Runs Lua's collector as often as the tensors' memory, which it cannot see, calls for. */
#ifndef TLUA_COLLECTOR_H
#define TLUA_COLLECTOR_H

#include "state.h"

void tlua_start_pacing(tlua_pacing *pacing);

/* Collects if it is time to. Called as each function starts, before it holds any tensor. */
void tlua_pace(tlua_call *call);

static inline size_t tlua_bytes_of(const tl_tensor *tensor) {
  return (size_t)tl_size(tensor) * tl_dtype_size(tl_dtype_of(tensor));
}

/* Collects first if this many bytes, about to be allocated, are worth making room for. */
void tlua_expect_bytes(tlua_call *call, size_t bytes);

/* The same for a size that is not checked yet, and may be absurd. */
static inline void tlua_expect_roughly(tlua_call *call, double bytes) {
  if (bytes > 0 && bytes < 0x1p62) tlua_expect_bytes(call, (size_t)bytes);
}

/* A full collection, unless the script has stopped the collector. */
void tlua_collect(tlua_call *call);

/* Remembers the result on top of the stack if it is pending. Passes the status through. */
tl_status tlua_note_result(tlua_call *call, tl_status status);

/* Evaluates the pending tensors that no other op has taken in: all, or those of one device. */
tl_status tlua_finish_pending(tlua_call *call);
tl_status tlua_queue_pending(tlua_call *call, tl_device device);

double tlua_clock(void);

/* Collects, if that is cheaper than copying so many bytes. */
void tlua_collect_to_spare(lua_State *L, size_t bytes);

#endif
