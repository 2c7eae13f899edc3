/* Reads Lua values as the numbers, names, shapes and axes that the engine takes. */
#include "arguments.h"

#include <stdio.h>

tlua_text tlua_list_text(const int64_t *values, int count) {
  tlua_text list = {"{"};
  size_t used = 1;
  for (int i = 0; i < count; i++)
    used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%" PRId64, i ? ", " : "",
                             values[i]);
  list.text[used] = '}';
  return list;
}

tlua_text tlua_describe(const tlua_call *call, int index) {
  lua_State *L = call->L;
  tlua_text value;
  int type = index ? lua_type(L, index) : LUA_TNIL;
  if (type == LUA_TSTRING)
    snprintf(value.text, sizeof value.text, "\"%.60s\"", lua_tostring(L, index));
  else if (type == LUA_TNUMBER || type == LUA_TBOOLEAN)
    snprintf(value.text, sizeof value.text, "%s", luaL_tolstring(L, lua_absindex(L, index), NULL));
  else if (type == LUA_TNIL || type == LUA_TNONE)
    snprintf(value.text, sizeof value.text, "nil");
  else
    snprintf(value.text, sizeof value.text, "a %s",
             tlua_to_handle(L, index)   ? "tensor"
             : tlua_to_traced(L, index) ? TLUA_TRACED
                                        : lua_typename(L, type));
  if (type == LUA_TNUMBER || type == LUA_TBOOLEAN) lua_pop(L, 1);
  return value;
}

void tlua_expected(const tlua_call *call, int index, const char *what, const char *wanted) {
  tlua_refuse(call, "%s must be %s, got %s", what, wanted, tlua_describe(call, index).text);
}

int tlua_parameter(const tlua_call *call, int position, const char *name) {
  int by_position = tlua_given(call, position), by_name = tlua_option(call, name);
  if (by_position && by_name) tlua_refuse(call, "'%s' is given twice", name);
  return by_position + by_name;
}

void tlua_push_scalar(lua_State *L, tl_scalar scalar) {
  switch (scalar.kind) {
  case TL_BOOLEAN: lua_pushboolean(L, scalar.integer != 0); break;
  case TL_INTEGER: lua_pushinteger(L, scalar.integer); break;
  case TL_REAL: lua_pushnumber(L, scalar.real); break;
  }
}

void tlua_push_list(lua_State *L, const int64_t *values, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushinteger(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

tl_scalar tlua_scalar(const tlua_call *call, int index, const char *what) {
  tl_scalar scalar;
  if (!index || !tlua_to_scalar(call->L, index, &scalar))
    tlua_expected(call, index, what, "a number");
  return scalar;
}

int64_t tlua_integer(const tlua_call *call, int index, const char *what) {
  int is_whole = 0;
  int64_t value = index && lua_type(call->L, index) == LUA_TNUMBER
                      ? lua_tointegerx(call->L, index, &is_whole)
                      : 0;
  if (!is_whole) tlua_expected(call, index, what, "an integer");
  return value;
}

int64_t tlua_integer_or(const tlua_call *call, int index, const char *what, int64_t otherwise) {
  return index ? tlua_integer(call, index, what) : otherwise;
}

double tlua_real(const tlua_call *call, int index, const char *what) {
  if (!index || lua_type(call->L, index) != LUA_TNUMBER)
    tlua_expected(call, index, what, "a number");
  return lua_tonumber(call->L, index);
}

const char *tlua_string(const tlua_call *call, int index, const char *what) {
  if (!index || lua_type(call->L, index) != LUA_TSTRING)
    tlua_expected(call, index, what, "a string");
  return lua_tostring(call->L, index);
}

double tlua_real_option(const tlua_call *call, const char *name, double otherwise) {
  int index = tlua_option(call, name);
  return index ? tlua_real(call, index, name) : otherwise;
}

bool tlua_flag_option(const tlua_call *call, const char *name) {
  int index = tlua_option(call, name);
  if (index && !lua_isboolean(call->L, index)) tlua_expected(call, index, name, "true or false");
  return index && lua_toboolean(call->L, index);
}

int tlua_choice_option(const tlua_call *call, const char *name, const char *const *choices) {
  int index = tlua_option(call, name);
  if (!index) return 0;
  const char *chosen = tlua_string(call, index, name);
  char wanted[128];
  int used = 0;
  for (int i = 0; choices[i]; i++) {
    if (strcmp(chosen, choices[i]) == 0) return i;
    used += snprintf(wanted + used, sizeof wanted - (size_t)used, "%s\"%s\"", i ? " or " : "",
                     choices[i]);
  }
  tlua_expected(call, index, name, wanted);
}

tl_dtype tlua_dtype(const tlua_call *call, int index) {
  tl_dtype dtype;
  if (tl_dtype_named(tlua_string(call, index, "the dtype"), &dtype))
    tlua_refuse(call, "%s", tl_last_error());
  return dtype;
}

void tlua_refuse_gone(const tlua_call *call, const tl_tensor *tensor) {
  tlua_refuse(call, "%s",
              tensor && tl_eval(tensor) ? tl_last_error() : "the tensor has been freed");
}

tl_device tlua_device(const tlua_call *call, int index) {
  tl_device device;
  const char *name = tlua_string(call, index, "the device");
  if (strcmp(name, tl_device_name(TL_CPU)) != 0)
    tlua_need_trust(call, "use any device but the CPU");
  if (tl_device_named(name, &device)) tlua_refuse(call, "%s", tl_last_error());
  return device;
}

tl_type tlua_type_options(const tlua_call *call, tl_dtype otherwise) {
  int dtype = tlua_option(call, "dtype"), device = tlua_option(call, "device");
  return (tl_type){dtype ? tlua_dtype(call, dtype) : otherwise,
                   device ? tlua_device(call, device) : TL_CPU};
}

static void check_axis_count(const tlua_call *call, lua_Unsigned count) {
  if (count > TL_MAX_AXES)
    tlua_refuse(call, "a tensor cannot have %llu axes (the limit is %d)", count, TL_MAX_AXES);
}

tl_shape tlua_list(const tlua_call *call, int index, const char *what) {
  if (!index || !lua_istable(call->L, index))
    return (tl_shape){1, {tlua_integer(call, index, what)}};
  lua_Unsigned count = lua_rawlen(call->L, index);
  check_axis_count(call, count);
  tl_shape list = {.ndim = (int)count};
  for (int i = 0; i < list.ndim; i++) {
    lua_rawgeti(call->L, index, i + 1);
    list.lengths[i] = tlua_integer(call, -1, what);
    lua_pop(call->L, 1);
  }
  return list;
}

void tlua_read_spread(const tlua_call *call, int position, const char *what, tl_shape *list) {
  list->ndim = call->count < position ? 0 : call->count - position + 1;
  if (list->ndim && lua_istable(call->L, position)) {
    if (list->ndim > 1)
      tlua_expected(call, position + 1, "what follows a list", "a table of named options");
    *list = tlua_list(call, position, what);
    return;
  }
  check_axis_count(call, (lua_Unsigned)list->ndim);
  for (int i = 0; i < list->ndim; i++) list->lengths[i] = tlua_integer(call, position + i, what);
}

static const char *zero_hint(int64_t value) { return value == 0 ? " (tlua counts from 1)" : ""; }

int tlua_to_axis(const tlua_call *call, int64_t axis, int ndim) {
  if (axis == 0 || axis > ndim || axis < -ndim)
    tlua_refuse(call, "axis %" PRId64 " is out of range for %d ax%cs%s", axis, ndim,
                ndim == 1 ? 'i' : 'e', zero_hint(axis));
  return (int)(axis > 0 ? axis - 1 : axis + ndim);
}

int tlua_axis_or(const tlua_call *call, int index, int ndim, int64_t otherwise) {
  return tlua_to_axis(call, tlua_integer_or(call, index, "the axis", otherwise), ndim);
}

tl_axes tlua_axes(const tlua_call *call, int position, int ndim) {
  int index = tlua_parameter(call, position, "axis");
  if (!index && call->count < position) return 0;
  tl_shape list;
  if (index > call->count)
    list = tlua_list(call, index, "an axis");
  else
    tlua_read_spread(call, position, "an axis", &list);
  tl_axes axes = 0;
  for (int i = 0; i < list.ndim; i++) {
    tl_axes axis = (tl_axes)1 << tlua_to_axis(call, list.lengths[i], ndim);
    if (axes & axis)
      tlua_refuse(call, "the axes %s name one twice", tlua_list_text(list.lengths, list.ndim).text);
    axes |= axis;
  }
  return axes;
}

int64_t tlua_to_position(const tlua_call *call, int64_t position, int axis, int64_t length) {
  if (position == 0 || position > length || position < -length)
    tlua_refuse(call, "position %" PRId64 " is out of range for axis %d of length %" PRId64 "%s",
                position, axis + 1, length, zero_hint(position));
  return position > 0 ? position - 1 : position + length;
}

void tlua_check_room(const tlua_call *call, double bytes) {
  if (bytes > 1 << 20 && bytes > (double)tlua_memory_limit(call->state))
    tlua_refuse(call, "out of memory: %.4g MB would pass the limit of %.4g MB", bytes / (1 << 20),
                (double)tlua_memory_limit(call->state) / (1 << 20));
}
