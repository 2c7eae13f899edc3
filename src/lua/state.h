/* What the binding keeps for each Lua state, in one userdata that lives as long as the state. */
#ifndef TLUA_STATE_H
#define TLUA_STATE_H

#include "call.h"

/* Owns a handle's tensor. Slots outlive handles, so that closing the state can release even those
 * tensors whose finalizers Lua never calls. */
typedef struct tlua_slot {
  tl_tensor *tensor; /* NULL once freed */
  struct tlua_slot *next_free, *next_deferred;
  bool is_listed; /* among the deferred */
} tlua_slot;

enum { TLUA_HANDLE_BYTES = 64 }; /* of the Lua heap, for each that is counted */

/* collector.c explains these. */
typedef struct {
  size_t low_bytes, step_bytes, settled_bytes;
  size_t heap_bytes, handle_limit, promised_bytes;
  size_t promises_to_skip, next_skip;
} tlua_pacing;

struct tlua_state {
  tlua_slot *free_slots;
  tlua_slot *deferred_slots; /* every slot whose tensor is pending, and some whose was */
  size_t handles;            /* not yet finalized; one with room to spare counts as several */
  size_t finalized;          /* so far, counted the same way */
  bool closed;
  int traces;        /* the calls of tl.grad whose function is running */
  uint64_t deferred; /* pending results made so far */
  tlua_pacing pacing;
  tl_generator generator;
  int op_count; /* that the module has */

  /* What tl_lua_new sets. */
  tl_budget *budget;
  size_t memory_cap; /* that budget's */
  const int *interrupt_flag;
  bool needs_guard; /* it has either of those, and they are not in force */
  bool is_untrusted;
  bool shows_warnings, is_inside_warning;
};

static inline bool tlua_is_interrupted(const tlua_state *state) {
  return state->interrupt_flag && __atomic_load_n(state->interrupt_flag, __ATOMIC_RELAXED);
}

static inline size_t tlua_memory_limit(const tlua_state *state) {
  size_t limit = tl_memory_limit();
  return state->budget && state->memory_cap < limit ? state->memory_cap : limit;
}

/* The state's user values. */
enum {
  TLUA_MODULE = 1,
  TLUA_METHODS, /* and properties */
  TLUA_HANDLE_METATABLE,
  TLUA_PUSH,
  TLUA_TAKE,
  TLUA_ENVIRONMENT,
  TLUA_SLOT_BLOCKS,
  TLUA_PACKED_METATABLE,
  TLUA_GENERATOR_METATABLE,
  TLUA_STREAM_METATABLE,
  TLUA_EVENT_METATABLE,
  TLUA_STATE_VALUES = TLUA_EVENT_METATABLE
};

#endif
