/* The functions that give views. */
#include "indexing.h"
#include "tables.h"

enum { VIEW_BYTES = 160 }; /* roughly, in Lua and in the engine together */

static int ndim_of(const tlua_call *call) { return tl_ndim(tlua_tensor(call, 1)); }

static int axis_parameter(const tlua_call *call, int position) {
  return tlua_axis_or(call, tlua_parameter(call, position, "axis"), ndim_of(call), 1);
}

static tl_status reshaped(tlua_call *call, tl_shape shape) {
  tl_tensor **result = tlua_push_result(call);
  return tl_reshape(tlua_tensor(call, 1), &shape, result);
}

static tl_status reshape(tlua_call *call) {
  tl_shape shape;
  tlua_read_spread(call, 2, "a length", &shape);
  return reshaped(call, shape);
}

static tl_status flatten(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  if (call->count == 1) return reshaped(call, (tl_shape){1, {tl_size(tensor)}});
  int first = tlua_axis_or(call, tlua_given(call, 2), tl_ndim(tensor), 1);
  int last = tlua_axis_or(call, tlua_given(call, 3), tl_ndim(tensor), -1);
  if (first > last) tlua_refuse(call, "axis %d comes after axis %d", first + 1, last + 1);
  tl_shape shape = {0};
  for (int axis = 0; axis < tl_ndim(tensor); axis++) {
    if (axis <= first || axis > last) shape.lengths[shape.ndim++] = 1;
    shape.lengths[shape.ndim - 1] *= tl_lengths(tensor)[axis];
  }
  return reshaped(call, shape);
}

static tl_status permuted(tlua_call *call, const int *order) {
  tl_tensor **result = tlua_push_result(call);
  return tl_permute(tlua_tensor(call, 1), order, result);
}

/* With no axes named, it reverses them all. */
static tl_status transpose(tlua_call *call) {
  int ndim = ndim_of(call), order[TL_MAX_AXES];
  if (call->count == 1) {
    for (int axis = 0; axis < ndim; axis++) order[axis] = ndim - 1 - axis;
    return permuted(call, order);
  }
  tl_shape pair;
  tlua_read_spread(call, 2, "an axis", &pair);
  if (pair.ndim != 2)
    tlua_refuse(call, "swaps two axes, got %d; permute orders them all", pair.ndim);
  int a = tlua_to_axis(call, pair.lengths[0], ndim), b = tlua_to_axis(call, pair.lengths[1], ndim);
  tl_tensor **result = tlua_push_result(call);
  return tl_transpose(tlua_tensor(call, 1), a, b, result);
}

static tl_status permute(tlua_call *call) {
  tl_shape axes;
  tlua_read_spread(call, 2, "an axis", &axes);
  int ndim = ndim_of(call), order[TL_MAX_AXES];
  if (axes.ndim != ndim || tlua_axes(call, 2, ndim) + 1 != 1U << ndim)
    tlua_refuse(call, "the order %s does not name each axis of the shape %s",
                tlua_list_text(axes.lengths, axes.ndim).text,
                tlua_shape_text(tlua_tensor(call, 1)).text);
  for (int i = 0; i < ndim; i++) order[i] = tlua_to_axis(call, axes.lengths[i], ndim);
  return permuted(call, order);
}

static tl_status moveaxis(tlua_call *call) {
  tl_shape from = tlua_list(call, tlua_given(call, 2), "an axis"),
           to = tlua_list(call, tlua_given(call, 3), "an axis");
  int ndim = ndim_of(call), order[TL_MAX_AXES];
  tl_axes moved = 0, taken = 0;
  for (int i = 0; i < from.ndim && i < to.ndim; i++) {
    int place = tlua_to_axis(call, to.lengths[i], ndim);
    order[place] = tlua_to_axis(call, from.lengths[i], ndim);
    moved |= 1U << order[place];
    taken |= 1U << place;
  }
  if (__builtin_popcount(moved) != from.ndim || __builtin_popcount(taken) != to.ndim)
    tlua_refuse(call, "cannot move the axes %s to %s", tlua_list_text(from.lengths, from.ndim).text,
                tlua_list_text(to.lengths, to.ndim).text);
  for (int place = 0; place < ndim; place++) {
    if (taken >> place & 1) continue;
    order[place] = __builtin_ctz(~moved);
    moved |= 1U << order[place];
  }
  return permuted(call, order);
}

static tl_status squeeze(tlua_call *call) {
  tl_axes axes = tlua_axes(call, 2, ndim_of(call));
  tl_tensor **result = tlua_push_result(call);
  return tl_squeeze(tlua_tensor(call, 1), axes ? axes : TL_ALL_AXES, result);
}

static tl_status expand_dims(tlua_call *call) {
  int axis = tlua_axis_or(call, tlua_parameter(call, 2, "axis"), ndim_of(call) + 1, 1);
  tl_tensor **result = tlua_push_result(call);
  return tl_expand_dims(tlua_tensor(call, 1), axis, result);
}

static tl_status flip(tlua_call *call) {
  tl_axes axes = tlua_axes(call, 2, ndim_of(call));
  if (!axes && ndim_of(call)) axes = 1;
  tl_tensor **result = tlua_push_result(call);
  return tl_flip(tlua_tensor(call, 1), axes, result);
}

static tl_status broadcast_to(tlua_call *call) {
  tl_shape shape;
  tlua_read_spread(call, 2, "a length", &shape);
  tl_tensor **result = tlua_push_result(call);
  return tl_broadcast_to(tlua_tensor(call, 1), &shape, result);
}

static tl_status broadcast_shapes(tlua_call *call) {
  lua_State *L = call->L;
  bool is_list = call->count == 1 && lua_istable(L, 1) && lua_rawgeti(L, 1, 1) == LUA_TTABLE;
  lua_Integer count = is_list ? (lua_Integer)lua_rawlen(L, 1) : call->count;
  tl_shape shape = {0};
  for (lua_Integer i = 1; i <= count; i++) {
    if (is_list) lua_rawgeti(L, 1, i);
    tl_shape other = tlua_list(call, is_list ? lua_gettop(L) : (int)i, "a length");
    if (is_list) lua_pop(L, 1);
    TLUA_TRY(tl_broadcast_shapes(&shape, &other));
  }
  tlua_push_list(L, shape.lengths, shape.ndim);
  return TL_OK;
}

static tl_status diagonal(tlua_call *call) {
  int64_t offset = tlua_integer_or(call, tlua_parameter(call, 2, "offset"), "the offset", 0);
  int a = tlua_axis_or(call, tlua_parameter(call, 3, "axis1"), ndim_of(call), 1);
  int b = tlua_axis_or(call, tlua_parameter(call, 4, "axis2"), ndim_of(call), 2);
  tl_tensor **result = tlua_push_result(call);
  return tl_diagonal(tlua_tensor(call, 1), offset, a, b, result);
}

static tl_status windows(tlua_call *call) {
  int64_t size = tlua_integer(call, tlua_given(call, 2), "the size");
  int axis = axis_parameter(call, 3);
  int64_t step = tlua_integer_or(call, tlua_parameter(call, 4, "step"), "the step", 1);
  tl_tensor **result = tlua_push_result(call);
  return tl_windows(tlua_tensor(call, 1), size, axis, step, result);
}

static tl_status as_strided(tlua_call *call) {
  tl_shape shape = tlua_list(call, tlua_given(call, 2), "a length");
  tl_shape strides = call->count == 2 ? (tl_shape){0} : tlua_list(call, 3, "a stride");
  int64_t offset = tlua_integer_or(call, tlua_parameter(call, 4, "offset"), "the offset", 0);
  if (strides.ndim != shape.ndim)
    tlua_refuse(call, "the shape %s and the strides %s differ in length",
                tlua_list_text(shape.lengths, shape.ndim).text,
                tlua_list_text(strides.lengths, strides.ndim).text);
  tl_tensor **result = tlua_push_result(call);
  return tl_as_strided(tlua_tensor(call, 1), &shape, strides.lengths, offset, result);
}

static void push_list_of_views(const tlua_call *call, int64_t count) {
  tlua_check_room(call, (double)count * VIEW_BYTES);
  lua_createtable(call->L, (int)(count < INT32_MAX ? count : INT32_MAX), 0);
}

static int64_t listed_length(const tlua_call *call, int64_t part) {
  lua_rawgeti(call->L, 2, part);
  int64_t length = tlua_integer(call, -1, "a part's length");
  lua_pop(call->L, 1);
  return length;
}

/* The parts are a count of equal ones, or a list of their lengths. */
static tl_status split(tlua_call *call) {
  int axis = axis_parameter(call, 3);
  int64_t length = tl_lengths(tlua_tensor(call, 1))[axis], start = 0;
  bool is_list = tlua_given(call, 2) && lua_istable(call->L, 2);
  int64_t count = is_list ? (int64_t)lua_rawlen(call->L, 2)
                          : tlua_integer(call, tlua_given(call, 2), "the number of parts");
  if (!is_list && (count < 1 || length % count))
    tlua_refuse(call,
                "a length of %" PRId64 " does not make %" PRId64
                " equal parts; list their lengths, or use chunks",
                length, count);
  push_list_of_views(call, count);
  for (int64_t part = 1; part <= count; part++) {
    int64_t size = is_list ? listed_length(call, part) : length / count;
    if (size < 0 || size > length - start || (part == count && size != length - start))
      tlua_refuse(call, "the parts' lengths must add up to %" PRId64 ", and none be negative",
                  length);
    tl_tensor **result = tlua_push_result(call);
    TLUA_TRY(tl_narrow(tlua_tensor(call, 1), axis, start, size, result));
    lua_rawseti(call->L, -2, part);
    start += size;
  }
  return TL_OK;
}

static tl_status unstack(tlua_call *call) {
  int axis = axis_parameter(call, 2);
  int64_t length = tl_lengths(tlua_tensor(call, 1))[axis];
  push_list_of_views(call, length);
  for (int64_t position = 0; position < length; position++) {
    TLUA_TRY(tlua_push_position(call, axis, position));
    lua_rawseti(call->L, -2, position + 1);
  }
  return TL_OK;
}

const tlua_function tlua_view_functions[] = {
    {"reshape", reshape, TLUA_READS, TLUA_MANY, ""},
    {"flatten", flatten, TLUA_READS, 3, ""},
    {"transpose", transpose, TLUA_READS, TLUA_MANY, ""},
    {"permute", permute, TLUA_READS, TLUA_MANY, ""},
    {"moveaxis", moveaxis, TLUA_READS, 3, ""},
    {"squeeze", squeeze, TLUA_READS, TLUA_MANY, "axis"},
    {"expand_dims", expand_dims, TLUA_READS, 2, "axis"},
    {"flip", flip, TLUA_READS, TLUA_MANY, "axis"},
    {"broadcast_to", broadcast_to, TLUA_READS, TLUA_MANY, ""},
    {"broadcast_shapes", broadcast_shapes, TLUA_PLAIN, TLUA_MANY, ""},
    {"diagonal", diagonal, TLUA_READS, 4, "offset axis1 axis2"},
    {"windows", windows, TLUA_READS, 4, "axis step"},
    {"as_strided", as_strided, TLUA_READS, 4, "offset"},
    {"split", split, TLUA_READS, 3, "axis"},
    {"unstack", unstack, TLUA_READS, 2, "axis"},
    {0},
};
