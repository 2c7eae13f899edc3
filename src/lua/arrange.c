/* The functions that join, repeat, roll and pad tensors. */
#include "collector.h"
#include "select.h"
#include "tables.h"

enum { FEW_PARTS = 32 };

/* The common dtype of the tensors in the first argument, and a device of theirs. Without any, the
 * lowest dtype. Makes room for their bytes. */
static tl_status survey_parts(tlua_call *call, int64_t count, tl_type *type, bool *all_tensors) {
  *type = (tl_type){TL_BOOL, TL_CPU};
  *all_tensors = true;
  double bytes = 0;
  for (int64_t i = 1; i <= count; i++, lua_pop(call->L, 1)) {
    lua_rawgeti(call->L, 1, i);
    const tlua_handle *handle = tlua_to_handle(call->L, -1);
    *all_tensors &= handle != NULL;
    if (!handle) continue;
    const tl_tensor *part = tlua_tensor_of(call, handle);
    type->device = tl_device_of(part);
    TLUA_TRY(tl_promote(type->dtype, tl_dtype_of(part), &type->dtype));
    bytes += (double)tlua_bytes_of(part);
  }
  tlua_expect_roughly(call, bytes);
  return TL_OK;
}

/* Replaces the value on top of the stack. It takes the dtype unless it is of a higher kind. */
static tl_status coerce_part(tlua_call *call, tl_type type) {
  int index = lua_gettop(call->L);
  if (tlua_to_handle(call->L, index)) return TL_OK;
  TLUA_TRY(tlua_push_values(call, index, NULL));
  const tl_tensor *part = tlua_tensor(call, -1);
  bool is_higher = tl_size(part) && tl_dtype_kind(tl_dtype_of(part)) > tl_dtype_kind(type.dtype);
  if (!is_higher && tl_dtype_of(part) != type.dtype) {
    lua_pop(call->L, 1);
    TLUA_TRY(tlua_push_values(call, index, &type.dtype));
  }
  TLUA_TRY(tlua_move_result(call, type.device));
  lua_replace(call->L, index);
  return TL_OK;
}

/* Pushes the first argument, or a copy of it that has tensors alone. */
static tl_status push_parts(tlua_call *call, int64_t *count) {
  lua_State *L = call->L;
  tl_type type;
  bool all_tensors;
  if (!lua_istable(L, 1)) tlua_expected(call, tlua_given(call, 1), "the parts", "a list");
  *count = (int64_t)lua_rawlen(L, 1);
  if (*count == 0) tlua_refuse(call, "needs a tensor or more, got an empty list");
  tlua_check_room(call, (double)*count * sizeof(void *));
  TLUA_TRY(survey_parts(call, *count, &type, &all_tensors));
  if (all_tensors)
    lua_pushvalue(L, 1);
  else
    lua_newtable(L);
  for (int64_t i = 1; i <= *count && !all_tensors; i++) {
    lua_rawgeti(L, 1, i);
    TLUA_TRY(coerce_part(call, type));
    lua_rawseti(L, -2, i);
  }
  return TL_OK;
}

static tl_status join(tlua_call *call, bool stacks) {
  lua_State *L = call->L;
  int64_t count;
  if (tlua_given(call, 2) && tlua_to_handle(L, 2))
    tlua_refuse(call, "takes its tensors as one list, as in {a, b}");
  TLUA_TRY(push_parts(call, &count));
  int list = lua_gettop(L);
  const tl_tensor *few[FEW_PARTS], **parts = few;
  few[0] = NULL;
  if (count > FEW_PARTS) parts = lua_newuserdatauv(L, (size_t)count * sizeof(void *), 0);
  tl_tensor **result = tlua_push_result(call);
  for (int64_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, list, i + 1);
    parts[i] = tlua_tensor(call, -1);
  }
  int axis = tlua_axis_or(call, tlua_parameter(call, 2, "axis"), tl_ndim(parts[0]) + stacks, 1);
  return (stacks ? tl_stack : tl_concat)(parts, count, axis, result);
}

static tl_status concat(tlua_call *call) { return join(call, false); }
static tl_status stack(tlua_call *call) { return join(call, true); }

/* For a result that is about so many times as large as the first argument. */
static tl_tensor **push_multiple(tlua_call *call, double times) {
  tlua_expect_roughly(call, times * (double)tlua_bytes_of(tlua_tensor(call, 1)));
  return tlua_push_result(call);
}

static tl_status tile(tlua_call *call) {
  tl_shape counts;
  tlua_read_spread(call, 2, "a count", &counts);
  double times = 1;
  for (int axis = 0; axis < counts.ndim; axis++) times *= (double)counts.lengths[axis];
  tl_tensor **result = push_multiple(call, times);
  return tl_repeat_whole(tlua_tensor(call, 1), &counts, result);
}

static tl_status repeat_each(tlua_call *call) {
  int index = tlua_given(call, 2);
  bool is_list = index && (lua_istable(call->L, 2) || tlua_to_handle(call->L, 2));
  if (is_list) TLUA_TRY(tlua_coerce_integers(call, 2, TL_CPU));
  int axis = tlua_axis_or(call, tlua_parameter(call, 3, "axis"), tl_ndim(tlua_tensor(call, 1)), 1);
  int64_t times = is_list ? 1 : tlua_integer(call, index, "the count");
  tl_tensor **result = push_multiple(call, (double)times);
  tl_operand counts = is_list ? tlua_operand(call, 2) : tl_number(tl_integer(times));
  return tl_repeat_each(tlua_tensor(call, 1), counts, axis, result);
}

/* One shift serves every axis listed, and shifts of one axis add up. */
static tl_status roll(tlua_call *call) {
  tl_tensor **result = push_multiple(call, 1);
  const tl_tensor *tensor = tlua_tensor(call, 1);
  int index = tlua_parameter(call, 3, "axis");
  tl_shape given = tlua_list(call, tlua_given(call, 2), "a shift"), axes = {1, {1}};
  if (index) axes = tlua_list(call, index, "an axis");
  if (given.ndim != 1 && given.ndim != axes.ndim)
    tlua_refuse(call, "needs an axis for each of the shifts %s, got %s",
                tlua_list_text(given.lengths, given.ndim).text,
                tlua_list_text(axes.lengths, axes.ndim).text);
  int64_t shifts[TL_MAX_AXES] = {0};
  for (int i = 0; i < axes.ndim; i++) {
    int axis = tlua_to_axis(call, axes.lengths[i], tl_ndim(tensor));
    if (tl_size(tensor))
      shifts[axis] += given.lengths[given.ndim > 1 ? i : 0] % tl_lengths(tensor)[axis];
  }
  return tl_roll(tensor, shifts, result);
}

static void read_pair(const tlua_call *call, int index, tl_padding *padding, int axis) {
  tl_shape pair = tlua_list(call, index, "a width");
  if (pair.ndim != 1 && pair.ndim != 2)
    tlua_refuse(call, "the widths %s are not {before, after}; give one such pair for each axis",
                tlua_list_text(pair.lengths, pair.ndim).text);
  padding->before[axis] = pair.lengths[0];
  padding->after[axis] = pair.lengths[pair.ndim - 1];
}

/* A width or a pair for all axes, or a list with a pair for each. */
static void read_widths(const tlua_call *call, int ndim, tl_padding *padding) {
  lua_State *L = call->L;
  int index = tlua_given(call, 2), top = lua_gettop(L);
  bool is_nested = index && lua_istable(L, 2) && lua_rawgeti(L, 2, 1) == LUA_TTABLE;
  lua_Integer pairs = is_nested ? (lua_Integer)lua_rawlen(L, 2) : 1;
  if (pairs != 1 && pairs != ndim)
    tlua_refuse(call, "needs one pair of widths, or one for each of %d axes, got %lld", ndim,
                pairs);
  for (int axis = 0; axis < ndim; axis++) {
    lua_settop(L, top);
    if (is_nested) lua_rawgeti(L, 2, pairs > 1 ? axis + 1 : 1);
    read_pair(call, is_nested ? top + 1 : index, padding, axis);
  }
  lua_settop(L, top);
}

static tl_status pad(tlua_call *call) {
  static const char *const modes[] = {"constant", "edge", "reflect", "symmetric", "wrap", NULL};
  int value = tlua_option(call, "value");
  tl_padding padding;
  padding.mode = (tl_pad_mode)tlua_choice_option(call, "mode", modes);
  padding.value = value ? tlua_scalar(call, value, "the value") : tl_boolean(false);
  if (value && padding.mode != TL_PAD_CONSTANT)
    tlua_refuse(call, "the mode \"%s\" takes no value", modes[padding.mode]);
  read_widths(call, tl_ndim(tlua_tensor(call, 1)), &padding);
  tl_tensor **result = push_multiple(call, 1);
  return tl_pad(tlua_tensor(call, 1), &padding, result);
}

/* Given spread or as one list. The parts become arguments, so that packed ones are unpacked. */
static tl_status broadcast_arrays(tlua_call *call) {
  lua_State *L = call->L;
  bool is_list = call->count == 1 && lua_istable(L, 1);
  lua_Unsigned count = is_list ? lua_rawlen(L, 1) : (lua_Unsigned)call->count;
  if (count > TLUA_MANY) tlua_refuse(call, "takes at most %d tensors", TLUA_MANY);
  tlua_reserve_stack(L, (int)count + LUA_MINSTACK);
  for (int i = 1; is_list && i <= (int)count; i++) lua_rawgeti(L, 1, i);
  int first = is_list ? lua_gettop(L) - (int)count + 1 : 1;
  tl_shape shape = {0};
  call->count = first + (int)count - 1;
  for (int index = first; index <= call->count; index++) {
    TLUA_TRY(tlua_coerce(call, index));
    tl_shape own = tl_shape_of(tlua_tensor(call, index));
    TLUA_TRY(tl_broadcast_shapes(&shape, &own));
  }
  lua_createtable(L, (int)count, 0);
  for (int i = 0; i < (int)count; i++) {
    tl_tensor **result = tlua_push_result(call);
    TLUA_TRY(tl_broadcast_to(tlua_tensor(call, first + i), &shape, result));
    lua_rawseti(L, -2, i + 1);
  }
  return TL_OK;
}

const tlua_function tlua_arrange_functions[] = {
    {"concat", concat, TLUA_PLAIN, 2, "axis"},
    {"stack", stack, TLUA_PLAIN, 2, "axis"},
    {"tile", tile, TLUA_READS, TLUA_MANY, ""},
    {"repeat_each", repeat_each, TLUA_READS, 3, "axis"},
    {"roll", roll, TLUA_READS, 3, "axis"},
    {"pad", pad, TLUA_READS, 2, "mode value"},
    {"broadcast_arrays", broadcast_arrays, TLUA_ANY, TLUA_MANY, ""},
    {0},
};
