/* The functions that turn a tensor into a Lua value, or into another tensor of the same shape. */
#include "convert.h"
#include "bytes.h"
#include "collector.h"
#include "indexing.h"
#include "tables.h"

#include <stdlib.h>

static int push_string(lua_State *L) {
  lua_pushstring(L, lua_touserdata(L, 1));
  return 1;
}

/* The copy is protected, so that the text is freed even if Lua runs out of memory. */
tl_status tlua_push_text(tlua_call *call, tl_status write(const tl_tensor *, char **)) {
  char *text;
  TLUA_TRY(write(tlua_tensor(call, 1), &text));
  lua_pushcfunction(call->L, push_string);
  lua_pushlightuserdata(call->L, text);
  int failed = lua_pcall(call->L, 1, 1, 0);
  free(text);
  if (failed) lua_error(call->L);
  return TL_OK;
}

tl_status tlua_tostring(tlua_call *call) {
  const tl_tensor *tensor = *tlua_to_handle(call->L, 1)->owner;
  if (tensor && !tl_is_revoked(tensor)) return tlua_push_text(call, tl_format);
  lua_pushstring(call->L, tensor ? "revoked tensor" : "freed tensor");
  return TL_OK;
}

static tl_status item(tlua_call *call) {
  tl_scalar value;
  TLUA_TRY(tl_item(tlua_tensor(call, 1), &value));
  tlua_push_scalar(call->L, value);
  return TL_OK;
}

static tl_status astype(tlua_call *call) {
  tl_dtype dtype = tlua_dtype(call, tlua_parameter(call, 2, "dtype"));
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(call, tl_astype(tlua_tensor(call, 1), dtype, result));
}

static tl_status clone(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  tlua_expect_bytes(call, tlua_bytes_of(tensor));
  tl_tensor **result = tlua_push_result(call);
  return tl_clone(tlua_tensor(call, 1), result);
}

static tl_status itself(tlua_call *call) {
  lua_pushvalue(call->L, 1);
  return TL_OK;
}

static tl_status to(tlua_call *call) {
  tl_device device = tlua_device(call, tlua_parameter(call, 2, "device"));
  if (device == tl_device_of(tlua_tensor(call, 1))) return itself(call);
  tl_tensor **result = tlua_push_result(call);
  return tl_to(tlua_tensor(call, 1), device, result);
}

static tl_status contiguous(tlua_call *call) {
  return tl_is_contiguous(tlua_tensor(call, 1)) ? itself(call) : clone(call);
}

static tl_status is_contiguous(tlua_call *call) {
  lua_pushboolean(call->L, tl_is_contiguous(tlua_tensor(call, 1)));
  return TL_OK;
}

static tl_status is_tensor(tlua_call *call) {
  lua_pushboolean(call->L, tlua_to_handle(call->L, 1) != NULL);
  return TL_OK;
}

const tlua_function tlua_convert_functions[] = {
    {"totable", tlua_push_nested, TLUA_READS, 1, ""},
    {"item", item, TLUA_READS, 1, ""},
    {"get", tlua_get, TLUA_READS, TLUA_MANY, NULL},
    {"tobytes", tlua_tobytes, TLUA_READS, 1, "endian"},
    {"tostring", tlua_tostring, TLUA_READS, 1, ""},
    {"astype", astype, TLUA_READS, 2, "dtype"},
    {"to", to, TLUA_READS, 2, "device"},
    {"clone", clone, TLUA_READS, 1, ""},
    {"contiguous", contiguous, TLUA_READS, 1, ""},
    {"is_contiguous", is_contiguous, TLUA_READS, 1, ""},
    {"is_tensor", is_tensor, TLUA_ANY, TLUA_MANY, NULL},
    {0},
};
