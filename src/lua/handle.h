/* The userdata that stands for a tensor in Lua.
 *
 * Finalizing a userdata costs as much as all the rest of a tiny op, so a tiny op's result is packed
 * into its handle, which then needs no finalizer. A view could outlive that handle, so before a
 * call makes a result in any other way, its packed arguments become ordinary tensors. */
#ifndef TLUA_HANDLE_H
#define TLUA_HANDLE_H

#include "state.h"

typedef struct {
  const char *tag;   /* &tlua_handle_tag, which no script can write */
  tl_tensor **owner; /* the start of a slot, unless the tensor is packed */
} tlua_handle;

extern const char tlua_handle_tag, tlua_traced_tag;

static inline tlua_handle *tlua_tagged(lua_State *L, int index, const char *tag) {
  tlua_handle *handle = lua_touserdata(L, index);
  return handle && lua_rawlen(L, index) >= sizeof *handle && handle->tag == tag ? handle : NULL;
}

/* NULL if the value is not a tensor. One that tl.grad is tracing does not count: see trace.h. */
static inline tlua_handle *tlua_to_handle(lua_State *L, int index) {
  return tlua_tagged(L, index, &tlua_handle_tag);
}

static inline tlua_handle *tlua_to_traced(lua_State *L, int index) {
  return tlua_tagged(L, index, &tlua_traced_tag);
}

bool tlua_holds_packed(const tlua_handle *handle);
void tlua_unpack_arguments(tlua_call *call);

/* Pushes an empty handle, and returns where to store the tensor that it will own. */
tl_tensor **tlua_push_result(tlua_call *call);

/* The same with room for packing. Once a tensor is stored, the handle must be settled. */
tl_tensor **tlua_push_packed(tlua_call *call, size_t bytes, tl_room *room);
void tlua_settle(tlua_call *call, tl_tensor **owner, tl_room room);

void tlua_free_handle(tlua_handle *handle);

/* The finalizers of a handle, which has the state as its upvalue, and of the state. */
int tlua_finalize_handle(lua_State *L);
int tlua_finalize_state(lua_State *L);

#endif
