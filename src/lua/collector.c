/* Collector pacing. To Lua a tensor is a few dozen bytes, so the binding watches for itself:
 *
 *   - Live bytes have grown a little: take one step. In generational mode that is a young
 *     collection, which frees temporaries in about a microsecond, while their buffers are still in
 *     the cache. How little depends on how long the last step took.
 *   - They have grown a lot, or finalizers have fallen behind: collect in full, as only that frees
 *     an aged tensor. This costs time in step with the Lua heap, so "a lot" grows with the heap.
 *
 * A pending result's buffer is counted just before it is needed, so that a dead one can serve. */
#include "collector.h"
#include "handle.h"

#include <time.h>

enum {
  LEAST_STEP = 64 << 10,
  FINALIZER_NS = 100, /* of a step's time, what is due to each tensor whenever it is freed */
  MOST_TO_SKIP = 32,
  STEP_BYTES_PER_NS = 256,   /* keeps steps to a small part of the time that filling memory takes */
  BYTES_PER_HEAP_BYTE = 256, /* the same for full collections, up to the slack */
  SLACK = 24 << 20,
  LEAST_HANDLES = 1024,
  HEAP_BYTES_PER_HANDLE = 128,
  ORPHAN_ALLOWANCE = 16 << 20
};

double tlua_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

void tlua_start_pacing(tlua_pacing *pacing) {
  size_t live = tl_memory_live();
  *pacing = (tlua_pacing){live, LEAST_STEP, live, .handle_limit = LEAST_HANDLES};
}

static size_t heap_bytes(lua_State *L) { return (size_t)lua_gc(L, LUA_GCCOUNT) * 1024; }

/* Inside a finalizer Lua answers with 0 or -1, and the collector must be left alone. */
static bool may_collect(lua_State *L) { return lua_gc(L, LUA_GCISRUNNING) == 1; }

/* Lua lets its own garbage grow to the size of the heap; a large heap allows tensors twice that. */
static size_t garbage_allowed(const tlua_state *state, size_t heap) {
  return smaller(larger(smaller(heap * BYTES_PER_HEAP_BYTE, SLACK), 2 * heap),
                 tlua_memory_limit(state) / 4);
}

/* Visits the pending tensors, and forgets the others. */
static tl_status each_pending(tlua_state *state, tl_status visit(const tl_tensor *, void *),
                              void *context) {
  for (tlua_slot **link = &state->deferred_slots, *slot; (slot = *link);) {
    if (slot->tensor) TLUA_TRY(visit(slot->tensor, context));
    slot->is_listed = slot->tensor && tl_is_pending(slot->tensor);
    if (slot->is_listed)
      link = &slot->next_deferred;
    else
      *link = slot->next_deferred;
  }
  return TL_OK;
}

static tl_status trim(const tl_tensor *tensor, void *allowance) {
  return tl_trim(tensor, allowance);
}

static int do_nothing(lua_State *L) { return (void)L, 0; }

/* Lua skips for good a finalizer that it has no memory to call. A call made first leaves it that
 * memory, or raises. */
static void collect_in_full(lua_State *L) {
  lua_pushcfunction(L, do_nothing);
  lua_call(L, 0, 0);
  lua_gc(L, LUA_GCCOLLECT);
}

/* Pending results that survive may now be all that keeps their inputs alive. One that there is no
 * memory to evaluate simply stays pending. */
void tlua_collect(tlua_call *call) {
  tlua_pacing *pacing = &call->state->pacing;
  size_t allowance = smaller(ORPHAN_ALLOWANCE, tlua_memory_limit(call->state) / 8);
  if (!may_collect(call->L)) return;
  size_t finalized = call->state->finalized;
  collect_in_full(call->L);
  if (tl_memory_live() > allowance) each_pending(call->state, trim, &allowance);
  pacing->low_bytes = pacing->settled_bytes = tl_memory_live();
  pacing->step_bytes = larger(pacing->step_bytes / 2, LEAST_STEP);
  pacing->heap_bytes = heap_bytes(call->L);
  /* What was finalized stays in the heap for one more cycle, and must not raise the limit. */
  finalized = (call->state->finalized - finalized) * TLUA_HANDLE_BYTES;
  size_t lasting = pacing->heap_bytes - smaller(finalized, pacing->heap_bytes);
  pacing->handle_limit =
      call->state->handles + larger(LEAST_HANDLES, lasting / HEAP_BYTES_PER_HANDLE);
}

static void step(tlua_call *call, size_t heap) {
  tlua_pacing *pacing = &call->state->pacing;
  double start = tlua_clock(), handles = (double)call->state->handles;
  lua_gc(call->L, LUA_GCSTEP, 0);
  double spent =
      (tlua_clock() - start) * 1e9 - (handles - (double)call->state->handles) * FINALIZER_NS;
  size_t worth =
      smaller(spent > 0 ? (size_t)(spent * STEP_BYTES_PER_NS) : 0, 4 * pacing->step_bytes);
  pacing->low_bytes = tl_memory_live();
  /* What steps have left behind counts as garbage, so the next look comes that much sooner. */
  size_t ceiling = pacing->settled_bytes + garbage_allowed(call->state, heap);
  pacing->step_bytes =
      larger(smaller(worth, ceiling - smaller(pacing->low_bytes, ceiling)), LEAST_STEP);
}

/* Filling this many bytes takes ten times as long as a full collection. */
static bool dwarfs_heap(size_t bytes, size_t heap) { return bytes / 48 >= heap; }

/* A collection costs about as much as copying four times the heap. */
void tlua_collect_to_spare(lua_State *L, size_t bytes) {
  if (may_collect(L) && bytes / 4 >= heap_bytes(L)) lua_gc(L, LUA_GCCOLLECT);
}

/* Steps put off Lua's own major collections, so a heap that has doubled gets one here. */
static bool needs_full_collection(const tlua_state *state, size_t heap, size_t expected) {
  const tlua_pacing *pacing = &state->pacing;
  return tl_memory_live() + expected > pacing->settled_bytes + garbage_allowed(state, heap) ||
         dwarfs_heap(expected, heap) || state->handles > pacing->handle_limit ||
         heap > 2 * pacing->heap_bytes;
}

/* A step ages what it does not free, so early steps that free nothing grow rarer. */
static void note_early_step(tlua_pacing *pacing, bool made_room) {
  pacing->promises_to_skip = made_room ? 0 : pacing->next_skip;
  pacing->next_skip = made_room ? 0 : smaller(2 * pacing->next_skip + 1, MOST_TO_SKIP);
}

/* The expected bytes are then taken as live, so that their arrival starts no second collection. */
static void catch_up(tlua_call *call, size_t expected) {
  tlua_pacing *pacing = &call->state->pacing;
  if (!may_collect(call->L)) return;
  size_t heap = heap_bytes(call->L), before = tl_memory_live();
  if (needs_full_collection(call->state, heap, expected)) {
    tlua_collect(call);
    pacing->settled_bytes += expected;
  } else {
    step(call, heap);
    if (expected) note_early_step(pacing, pacing->low_bytes + expected / 2 <= before);
  }
  pacing->low_bytes += expected;
}

static inline void pace(tlua_call *call, size_t expected) {
  tlua_pacing *pacing = &call->state->pacing;
  size_t live = tl_memory_live();
  pacing->low_bytes = smaller(pacing->low_bytes, live);
  pacing->settled_bytes = smaller(pacing->settled_bytes, live);
  if (live + expected > pacing->low_bytes + pacing->step_bytes ||
      call->state->handles > pacing->handle_limit)
    catch_up(call, expected);
}

static size_t worth_expecting(tlua_state *state, size_t bytes) {
  tlua_pacing *pacing = &state->pacing;
  if (bytes < pacing->step_bytes) return 0;
  if (!pacing->promises_to_skip || dwarfs_heap(bytes, pacing->heap_bytes) ||
      bytes >= garbage_allowed(state, pacing->heap_bytes))
    return bytes;
  pacing->promises_to_skip--;
  return 0;
}

void tlua_expect_bytes(tlua_call *call, size_t bytes) {
  pace(call, worth_expecting(call->state, bytes));
}

/* Ops defer, and reading with a text key gives a view. */
static bool may_evaluate(const tlua_call *call) {
  if (call->function->receiver != TLUA_ANY) return true;
  return !call->op && (lua_gettop(call->L) > 2 || lua_type(call->L, 2) != LUA_TSTRING);
}

void tlua_pace(tlua_call *call) {
  size_t promised = call->state->pacing.promised_bytes;
  if (promised && may_evaluate(call)) {
    call->state->pacing.promised_bytes = 0;
    tlua_expect_bytes(call, promised);
  } else {
    pace(call, 0);
  }
}

tl_status tlua_note_result(tlua_call *call, tl_status status) {
  if (status) return status;
  tlua_state *state = call->state;
  tl_tensor **owner = ((tlua_handle *)lua_touserdata(call->L, -1))->owner;
  if (!tl_is_pending(*owner)) return TL_OK;
  tlua_slot *slot = (tlua_slot *)owner;
  state->deferred++;
  state->pacing.promised_bytes = tlua_bytes_of(slot->tensor);
  if (slot->is_listed) return TL_OK;
  slot->is_listed = true;
  slot->next_deferred = state->deferred_slots;
  state->deferred_slots = slot;
  return TL_OK;
}

/* On one device, or if that is NULL on any. */
static tl_status evaluate_if_unused(const tl_tensor *tensor, void *device) {
  bool is_there = !device || tl_device_of(tensor) == *(tl_device *)device;
  return is_there && tl_is_unused(tensor) ? tl_eval(tensor) : TL_OK;
}

tl_status tlua_finish_pending(tlua_call *call) {
  return each_pending(call->state, evaluate_if_unused, NULL);
}

tl_status tlua_queue_pending(tlua_call *call, tl_device device) {
  return each_pending(call->state, evaluate_if_unused, &device);
}
