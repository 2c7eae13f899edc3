/* Loops over a tensor's elements and parts. An iterator reads each value when it gets there, so it
 * sees writes made along the way. */
#include "tables.h"

enum { TENSOR = TLUA_OWN, CURSOR };

/* Puts an iterator's tensor where its readers expect the first argument. */
static void *resume(tlua_call *call) {
  lua_settop(call->L, 0);
  lua_pushvalue(call->L, lua_upvalueindex(TENSOR));
  call->count = 1;
  return lua_touserdata(call->L, lua_upvalueindex(CURSOR));
}

static void start(tlua_call *call, const tlua_function *next, const void *cursor, size_t bytes) {
  lua_pushvalue(call->L, 1);
  memcpy(lua_newuserdatauv(call->L, bytes, 0), cursor, bytes);
  tlua_push_iterator(call, next, 2);
}

typedef struct {
  int64_t left, positions[TL_MAX_AXES];
} element_cursor;

static tl_status next_element(tlua_call *call) {
  element_cursor *at = resume(call);
  const tl_tensor *tensor = tlua_tensor(call, 1);
  int ndim = tl_ndim(tensor);
  tl_scalar value;
  call->results = at->left ? 1 + ndim : 0;
  if (!at->left) return TL_OK;
  TLUA_TRY(tl_get(tensor, at->positions, &value));
  tlua_push_scalar(call->L, value);
  for (int axis = 0; axis < ndim; axis++) lua_pushinteger(call->L, at->positions[axis] + 1);
  at->left--;
  for (int axis = ndim - 1; axis >= 0 && ++at->positions[axis] == tl_lengths(tensor)[axis]; axis--)
    at->positions[axis] = 0;
  return TL_OK;
}

static tl_status elements(tlua_call *call) {
  static const tlua_function next = {"elements", next_element, TLUA_PLAIN, TLUA_MANY, NULL};
  element_cursor at = {.left = tl_size(tlua_tensor(call, 1))};
  start(call, &next, &at, sizeof at);
  return TL_OK;
}

typedef struct {
  int axis;
  int64_t size, start, left;
} chunk_cursor;

static tl_status next_chunk(tlua_call *call) {
  chunk_cursor *at = resume(call);
  call->results = at->left > 0;
  if (!at->left) return TL_OK;
  tl_tensor **result = tlua_push_result(call);
  int64_t size = at->size < at->left ? at->size : at->left;
  TLUA_TRY(tl_narrow(tlua_tensor(call, 1), at->axis, at->start, size, result));
  at->start += size;
  at->left -= size;
  return TL_OK;
}

static tl_status chunks(tlua_call *call) {
  static const tlua_function next = {"chunks", next_chunk, TLUA_PLAIN, TLUA_MANY, NULL};
  const tl_tensor *tensor = tlua_tensor(call, 1);
  int64_t size = tlua_integer(call, tlua_given(call, 2), "the size");
  int axis = tlua_axis_or(call, tlua_parameter(call, 3, "axis"), tl_ndim(tensor), 1);
  if (size < 1) tlua_expected(call, 2, "the size", "positive");
  chunk_cursor at = {axis, size, 0, tl_lengths(tensor)[axis]};
  start(call, &next, &at, sizeof at);
  return TL_OK;
}

/* Pushes a flat list of the function's results, and finds the highest kind among them. */
static tl_status push_results(tlua_call *call, int64_t size, tl_kind *kind) {
  lua_State *L = call->L;
  tlua_check_room(call, (double)size * sizeof(tl_scalar));
  lua_createtable(L, (int)(size < INT32_MAX ? size : INT32_MAX), 0);
  for (int64_t i = 0; i < size; i++) {
    tl_scalar value;
    TLUA_TRY(tl_read(tlua_tensor(call, 1), i, 1, &value));
    lua_pushvalue(L, 2);
    tlua_push_scalar(L, value);
    lua_call(L, 1, 1);
    value = tlua_scalar(call, -1, "the function's result");
    if (value.kind > *kind) *kind = value.kind;
    lua_rawseti(L, -2, i + 1);
  }
  return TL_OK;
}

/* Floats from a float tensor keep its dtype; other results take their kind's default. */
static tl_status map(tlua_call *call) {
  if (!tlua_given(call, 2) || !lua_isfunction(call->L, 2))
    tlua_expected(call, tlua_given(call, 2), "the second argument", "a function");
  const tl_tensor *tensor = tlua_tensor(call, 1);
  if (tl_device_of(tensor) != TL_CPU)
    tlua_refuse(call, "a Lua function cannot run on %s; move the tensor with to",
                tl_device_name(tl_device_of(tensor)));
  tl_shape shape = tl_shape_of(tensor);
  int64_t size = tl_size(tensor);
  tl_dtype dtype = tlua_type_options(call, tl_dtype_of(tensor)).dtype;
  tl_kind kind = TL_BOOLEAN;
  TLUA_TRY(push_results(call, size, &kind));
  bool keeps = size == 0 || (kind == TL_REAL && tl_dtype_kind(dtype) == TL_REAL) ||
               (kind == TL_INTEGER && dtype == TL_UINT64);
  if (!keeps && !tlua_option(call, "dtype")) dtype = tl_kind_dtype(kind);
  TLUA_TRY(tlua_push_values(call, lua_gettop(call->L), &dtype));
  tl_tensor **result = tlua_push_result(call);
  return tl_reshape(tlua_tensor(call, -2), &shape, result);
}

const tlua_function tlua_iterate_functions[] = {
    {"elements", elements, TLUA_READS, 1, ""},
    {"chunks", chunks, TLUA_READS, 3, "axis"},
    {"map", map, TLUA_READS, 2, "dtype"},
    {0},
};
