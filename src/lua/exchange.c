/* Moves tensors between a host and a Lua stack. The work is done by closures like any other
 * function's, which pace the collector and keep the state's cap. */
#include "exchange.h"
#include "arguments.h"
#include "collector.h"
#include "module.h"

#include <tlua/lua.h>

static tl_status push(tlua_call *call) {
  tl_tensor *tensor = lua_touserdata(call->L, 1);
  *tlua_push_result(call) = tl_retain(tensor);
  return tlua_note_result(call, TL_OK);
}

/* A host may keep the tensor, so it cannot stay packed. It is evaluated here, where the
 * state's cap and interrupt flag hold. */
static tl_status take(tlua_call *call) {
  tlua_unpack_arguments(call);
  lua_pushvalue(call->L, 1);
  return tl_eval(tlua_tensor(call, 1));
}

const tlua_function tlua_push_row = {"push", push, TLUA_PLAIN, 1, NULL};
const tlua_function tlua_take_row = {"tensor", take, TLUA_READS, 1, NULL};

void tl_lua_push(lua_State *L, tl_tensor *tensor) {
  tlua_reserve_stack(L, 3);
  tlua_push_kept(L, TLUA_PUSH);
  lua_pushlightuserdata(L, tensor);
  lua_call(L, 1, 1);
}

tl_tensor *tlua_make_tensor(lua_State *L, int index) {
  index = lua_absindex(L, index);
  tlua_reserve_stack(L, 3);
  tlua_push_kept(L, TLUA_TAKE);
  lua_pushvalue(L, index);
  lua_call(L, 1, 1);
  lua_replace(L, index);
  return *tlua_to_handle(L, index)->owner;
}

tl_tensor *tl_lua_test(lua_State *L, int index) {
  const tlua_handle *handle = tlua_to_handle(L, index);
  if (!handle || !*handle->owner) return NULL;
  return tlua_holds_packed(handle) ? tlua_make_tensor(L, index) : *handle->owner;
}

tl_tensor *tl_lua_check(lua_State *L, int index) {
  tl_tensor *tensor = tl_lua_test(L, index);
  if (!tensor && tlua_to_handle(L, index)) luaL_argerror(L, index, "the tensor has been freed");
  if (tlua_to_traced(L, index)) luaL_argerror(L, index, "got a " TLUA_TRACED);
  if (!tensor) luaL_typeerror(L, index, "tensor");
  return tensor;
}

tl_status tl_lua_revoke(lua_State *L, const tl_tensor *tensor) {
  if (tl_has_readers(tensor)) tlua_collect_to_spare(L, tlua_bytes_of(tensor));
  return tl_revoke(tensor);
}
