/* Makes handles, and releases their tensors. */
#include "handle.h"
#include "collector.h"

enum { BLOCK_SLOTS = 512, LARGEST_VIEW = 320 };

const char tlua_handle_tag = 1, tlua_traced_tag = 2;

typedef struct {
  tlua_handle handle;
  tl_tensor *tensor;
  int64_t room[];
} packed_handle;

/* What a finalized handle points to, should another finalizer bring it back. */
static tl_tensor *const no_tensor;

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

static size_t weight_of(lua_State *L, int index) {
  return 1 + lua_rawlen(L, index) / TLUA_HANDLE_BYTES;
}

/* Allocates nothing. There has to be a free slot. */
static void give_slot(tlua_call *call, tlua_handle *handle, int index) {
  tlua_state *state = call->state;
  *handle = (tlua_handle){&tlua_handle_tag, &state->free_slots->tensor};
  state->free_slots = state->free_slots->next_free;
  state->handles += weight_of(call->L, index);
  lua_pushvalue(call->L, lua_upvalueindex(TLUA_METATABLE));
  lua_setmetatable(call->L, index < 0 ? index - 1 : index);
}

static bool has_no_slot(const tlua_handle *handle) { return (void *)handle->owner == handle + 1; }
bool tlua_holds_packed(const tlua_handle *handle) {
  return handle && has_no_slot(handle) && *handle->owner;
}

static void unpack(tlua_call *call, tlua_handle *handle, int index) {
  for (bool is_retry = false;; is_retry = true) {
    if (!call->state->free_slots) add_slots(call);
    if (!tlua_holds_packed(handle)) return; /* a finalizer has been at it */
    tl_tensor **owner = &call->state->free_slots->tensor;
    if (tl_astype(*handle->owner, tl_dtype_of(*handle->owner), owner) == TL_OK) break;
    if (is_retry) tlua_refuse(call, "%s", tl_last_error());
    tlua_collect(call);
  }
  give_slot(call, handle, index);
}

void tlua_unpack_arguments(tlua_call *call) {
  for (int index = 1; index <= call->count; index++) {
    tlua_handle *argument = tlua_to_handle(call->L, index);
    if (tlua_holds_packed(argument)) unpack(call, argument, index);
  }
}

/* Under a cap, a handle takes as much of the heap as its view could take outside it. */
tl_tensor **tlua_push_result(tlua_call *call) {
  tlua_unpack_arguments(call);
  tlua_handle *handle =
      lua_newuserdatauv(call->L, call->state->budget ? LARGEST_VIEW : sizeof *handle, 0);
  handle->tag = NULL;
  if (!call->state->free_slots) add_slots(call);
  give_slot(call, handle, -1);
  return handle->owner;
}

/* A slot is kept ready, in case the result does not fit. */
tl_tensor **tlua_push_packed(tlua_call *call, size_t bytes, tl_room *room) {
  packed_handle *packed = lua_newuserdatauv(call->L, sizeof *packed + bytes, 0);
  *packed = (packed_handle){{&tlua_handle_tag, &packed->tensor}, NULL};
  if (!call->state->free_slots) add_slots(call);
  *room = (tl_room){packed->room, bytes};
  return &packed->tensor;
}

void tlua_settle(tlua_call *call, tl_tensor **owner, tl_room room) {
  if (*owner == room.memory) {
    lua_getiuservalue(call->L, lua_upvalueindex(TLUA_STATE), TLUA_PACKED_METATABLE);
    lua_setmetatable(call->L, -2);
    return;
  }
  call->state->free_slots->tensor = *owner;
  give_slot(call, lua_touserdata(call->L, -1), -1);
}

void tlua_free_handle(tlua_handle *handle) {
  if (!*handle->owner) return;
  tl_release(*handle->owner);
  *handle->owner = NULL;
}

int tlua_finalize_handle(lua_State *L) {
  tlua_state *state = lua_touserdata(L, lua_upvalueindex(1));
  tlua_handle *handle = tlua_to_handle(L, 1);
  if (!handle) handle = tlua_to_traced(L, 1);
  if (!handle || handle->owner == &no_tensor || state->closed) return 0;
  tlua_free_handle(handle);
  if (has_no_slot(handle)) return 0; /* only the debug library can call this on such a one */
  tlua_slot *slot = (tlua_slot *)handle->owner;
  slot->next_free = state->free_slots;
  state->free_slots = slot;
  size_t weight = weight_of(L, 1);
  state->handles -= weight;
  state->finalized += weight;
  handle->owner = (tl_tensor **)&no_tensor;
  return 0;
}

int tlua_finalize_state(lua_State *L) {
  tlua_state *state = lua_touserdata(L, 1);
  state->closed = true;
  state->free_slots = NULL;
  for (lua_getiuservalue(L, 1, TLUA_SLOT_BLOCKS); !lua_isnil(L, -1); lua_remove(L, -2)) {
    tlua_slot *slots = lua_touserdata(L, -1);
    for (int i = 0; i < BLOCK_SLOTS; i++) tlua_free_handle(&(tlua_handle){NULL, &slots[i].tensor});
    lua_getiuservalue(L, -1, 1);
  }
  return 0;
}
