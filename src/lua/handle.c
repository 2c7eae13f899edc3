/* Makes handles, and releases their tensors. */
#include "handle.h"

enum { BLOCK_SLOTS = 512 };

const char tlua_handle_tag;

/* What a finalized handle points to, should another finalizer bring it back. */
static const tlua_slot no_slot;

static void add_slots(tlua_call *call) {
  lua_State *L = call->L;
  if (call->state->closed) tlua_refuse(call, "the Lua state is closing");
  tlua_slot *slots = lua_newuserdatauv(L, BLOCK_SLOTS * sizeof *slots, 1);
  lua_getiuservalue(L, lua_upvalueindex(TLUA_STATE), TLUA_SLOT_BLOCKS);
  lua_setiuservalue(L, -2, 1);
  lua_setiuservalue(L, lua_upvalueindex(TLUA_STATE), TLUA_SLOT_BLOCKS);
  for (int i = 0; i < BLOCK_SLOTS; i++) {
    slots[i] = (tlua_slot){.next_free = call->state->free_slots};
    call->state->free_slots = &slots[i];
  }
}

tl_tensor **tlua_push_result(tlua_call *call) {
  lua_State *L = call->L;
  tlua_state *state = call->state;
  tlua_handle *handle = lua_newuserdatauv(L, sizeof *handle, 0);
  handle->tag = NULL;
  if (!state->free_slots) add_slots(call);
  *handle = (tlua_handle){&tlua_handle_tag, state->free_slots};
  state->free_slots = handle->slot->next_free;
  state->handles++;
  lua_pushvalue(L, lua_upvalueindex(TLUA_METATABLE));
  lua_setmetatable(L, -2);
  return &handle->slot->tensor;
}

void tlua_free_handle(tlua_handle *handle) {
  if (!handle->slot->tensor) return;
  tl_release(handle->slot->tensor);
  handle->slot->tensor = NULL;
}

int tlua_finalize_handle(lua_State *L) {
  tlua_state *state = lua_touserdata(L, lua_upvalueindex(1));
  tlua_handle *handle = tlua_to_handle(L, 1);
  if (!handle || handle->slot == &no_slot || state->closed) return 0;
  tlua_free_handle(handle);
  handle->slot->next_free = state->free_slots;
  state->free_slots = handle->slot;
  state->handles--;
  handle->slot = (tlua_slot *)&no_slot;
  return 0;
}

int tlua_finalize_state(lua_State *L) {
  tlua_state *state = lua_touserdata(L, 1);
  state->closed = true;
  state->free_slots = NULL;
  for (lua_getiuservalue(L, 1, TLUA_SLOT_BLOCKS); !lua_isnil(L, -1); lua_remove(L, -2)) {
    tlua_slot *slots = lua_touserdata(L, -1);
    for (int i = 0; i < BLOCK_SLOTS; i++) tlua_free_handle(&(tlua_handle){NULL, &slots[i]});
    lua_getiuservalue(L, -1, 1);
  }
  return 0;
}
