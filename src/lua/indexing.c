/* t[key], t[key] = value, and the functions that read one element or write any. */
#include "indexing.h"
#include "keys.h"
#include "module.h"
#include "select.h"
#include "tables.h"

static tl_status push_element(tlua_call *call, const tl_tensor *tensor, const int64_t *positions) {
  tl_scalar value;
  TLUA_TRY(tl_get(tensor, positions, &value));
  tlua_push_scalar(call->L, value);
  return TL_OK;
}

tl_status tlua_push_position(tlua_call *call, int axis, int64_t position) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  if (tl_ndim(tensor) == 1) return push_element(call, tensor, &position);
  tl_tensor **result = tlua_push_result(call);
  return tl_select(tlua_tensor(call, 1), axis, position, result);
}

/* One past the end is nil, so that ipairs stops there. */
static tl_status read_position(tlua_call *call, int64_t length) {
  int64_t position = tlua_integer(call, 2, "a position");
  if (position != length + 1)
    return tlua_push_position(call, 0, tlua_to_position(call, position, 0, length));
  lua_pushnil(call->L);
  return TL_OK;
}

/* Whether the key is only a tensor of positions along the first axis, which needs no view. */
static bool key_is_positions(const tlua_call *call, const tl_tensor *tensor) {
  const tlua_handle *key = tlua_to_handle(call->L, 2);
  return key && tl_ndim(tensor) > 0 &&
         tl_dtype_kind(tl_dtype_of(tlua_tensor_of(call, key))) == TL_INTEGER;
}

/* The key is read after the result's handle is made, as a finalizer could free its tensors. */
static tl_status read_by_tensors(tlua_call *call) {
  tl_tensor **result = tlua_push_result(call);
  const tl_tensor *tensor = tlua_tensor(call, 1);
  tlua_selection selection;
  tlua_select(call, 2, tensor, &selection);
  if (!selection.has_tensors) tlua_refuse(call, "the key changed while it was being read");
  TLUA_TRY(tl_read_index(tensor, &selection.index, result));
  return tl_ndim(*result) ? TL_OK : tlua_unwrap_result(call);
}

static tl_status read_key(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  int type = lua_type(call->L, 2);
  if (type == LUA_TNUMBER && tl_ndim(tensor) > 0) return read_position(call, tl_lengths(tensor)[0]);
  if (type == LUA_TUSERDATA)
    return key_is_positions(call, tensor) ? tlua_push_taken(call, 0) : read_by_tensors(call);
  tlua_selection selection;
  tlua_select(call, 2, tensor, &selection);
  if (selection.has_tensors) return read_by_tensors(call);
  if (selection.is_element) return push_element(call, tensor, selection.positions);
  tl_tensor **result = tlua_push_result(call);
  return tl_slice(tlua_tensor(call, 1), selection.keys, selection.count, result);
}

static bool key_is_name(lua_State *L) {
  size_t length;
  const char *text = lua_type(L, 2) == LUA_TSTRING ? lua_tolstring(L, 2, &length) : NULL;
  return text && tlua_is_name(text, length);
}

static int find_new_op(lua_State *L) {
  tlua_add_new_ops(L);
  lua_pushvalue(L, 2);
  lua_rawget(L, lua_upvalueindex(TLUA_OWN));
  return 1;
}

/* A method is looked up before every call of it, so that path does nothing else. */
int tlua_index(lua_State *L) {
  static const tlua_function reader = {"index", read_key, TLUA_ANY, 2, NULL};
  if (lua_type(L, 2) == LUA_TSTRING) {
    lua_pushvalue(L, 2);
    int found = lua_rawget(L, lua_upvalueindex(TLUA_OWN));
    if (found == LUA_TFUNCTION) return 1;
    if (found == LUA_TNIL && key_is_name(L)) return find_new_op(L);
    const tlua_function *property = lua_touserdata(L, -1);
    lua_settop(L, 2);
    if (property) return tlua_dispatch(L, property);
  }
  return tlua_dispatch(L, &reader);
}

tl_status tlua_assign_key(tlua_call *call) {
  if (key_is_name(call->L))
    tlua_refuse(call, "cannot set the field %s of a tensor", tlua_describe(call, 2).text);
  TLUA_TRY(tlua_coerce_source(call, 3));
  tl_operand source = tlua_operand(call, 3);
  const tl_tensor *tensor = tlua_tensor(call, 1);
  call->results = 0;
  if (key_is_positions(call, tensor))
    return tl_put(tensor, (tl_positions){tlua_tensor(call, 2), 1}, source, 0);
  tlua_selection selection;
  tlua_select(call, 2, tensor, &selection);
  if (selection.has_tensors) return tl_write_index(tensor, &selection.index, source);
  if (selection.is_element && !source.tensor)
    return tl_set(tensor, selection.positions, source.number);
  tl_tensor *target;
  TLUA_TRY(tl_slice(tensor, selection.keys, selection.count, &target));
  tl_status status = tl_assign(target, source);
  tl_release(target);
  return status;
}

/* The arguments after the tensor, but for the last `others`, as one list or spread. */
static void read_positions(tlua_call *call, const tl_tensor *tensor, int others,
                           tl_shape *positions) {
  call->count -= others;
  tlua_read_spread(call, 2, "a position", positions);
  call->count += others;
  if (positions->ndim != tl_ndim(tensor))
    tlua_refuse(call, "needs one position for each axis of the shape %s, got %d",
                tlua_shape_text(tensor).text, positions->ndim);
  for (int axis = 0; axis < positions->ndim; axis++)
    positions->lengths[axis] =
        tlua_to_position(call, positions->lengths[axis], axis, tl_lengths(tensor)[axis]);
}

tl_status tlua_get(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  tl_shape positions;
  read_positions(call, tensor, 0, &positions);
  return push_element(call, tensor, positions.lengths);
}

static tl_status set(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  tl_shape positions;
  read_positions(call, tensor, 1, &positions);
  tl_scalar value = tlua_scalar(call, call->count > 1 ? call->count : 0, "the value");
  lua_pushvalue(call->L, 1);
  return tl_set(tensor, positions.lengths, value);
}

static tl_status assign(tlua_call *call) {
  TLUA_TRY(tlua_coerce_source(call, 2));
  lua_pushvalue(call->L, 1);
  return tl_assign(tlua_tensor(call, 1), tlua_operand(call, tlua_given(call, 2)));
}

const tlua_function tlua_write_functions[] = {
    {"assign", assign, TLUA_WRITES, 2, NULL},
    {"fill", assign, TLUA_WRITES, 2, NULL},
    {"set", set, TLUA_WRITES, TLUA_MANY, NULL},
    {0},
};
