/* A tensor's properties, and the metamethods that are not arithmetic. */
#include "control.h"
#include "convert.h"
#include "indexing.h"
#include "tables.h"

/* Making the table may free the tensor, so the numbers are copied first. */
static tl_status per_axis(tlua_call *call, const int64_t *values_of(const tl_tensor *)) {
  int64_t values[TL_MAX_AXES];
  const tl_tensor *tensor = tlua_tensor(call, 1);
  int ndim = tl_ndim(tensor);
  memcpy(values, values_of(tensor), (size_t)ndim * sizeof *values);
  tlua_push_list(call->L, values, ndim);
  return TL_OK;
}

static tl_status shape(tlua_call *call) { return per_axis(call, tl_lengths); }
static tl_status strides(tlua_call *call) { return per_axis(call, tl_strides); }

static tl_status ndim(tlua_call *call) {
  lua_pushinteger(call->L, tl_ndim(tlua_tensor(call, 1)));
  return TL_OK;
}

static tl_status size(tlua_call *call) {
  lua_pushinteger(call->L, tl_size(tlua_tensor(call, 1)));
  return TL_OK;
}

static tl_status dtype(tlua_call *call) {
  lua_pushstring(call->L, tl_dtype_name(tl_dtype_of(tlua_tensor(call, 1))));
  return TL_OK;
}

static tl_status device(tlua_call *call) {
  lua_pushstring(call->L, tl_device_name(tl_device_of(tlua_tensor(call, 1))));
  return TL_OK;
}

static tl_status readonly(tlua_call *call) {
  lua_pushboolean(call->L, tl_is_readonly(tlua_tensor(call, 1)));
  return TL_OK;
}

static tl_status swap_last_two(tlua_call *call) {
  tl_tensor **result = tlua_push_result(call);
  const tl_tensor *tensor = tlua_tensor(call, 1);
  if (tl_ndim(tensor) < 2)
    tlua_refuse(call, "needs two axes or more, got the shape %s", tlua_shape_text(tensor).text);
  return tl_transpose(tensor, tl_ndim(tensor) - 2, tl_ndim(tensor) - 1, result);
}

static tl_status transposed(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  if (tl_ndim(tensor) != 2)
    tlua_refuse(call, "needs exactly two axes, got the shape %s; see mT and permute",
                tlua_shape_text(tensor).text);
  return swap_last_two(call);
}

const tlua_function tlua_properties[] = {
    {"shape", shape, TLUA_ANY, 2, NULL},       {"strides", strides, TLUA_ANY, 2, NULL},
    {"ndim", ndim, TLUA_ANY, 2, NULL},         {"size", size, TLUA_ANY, 2, NULL},
    {"dtype", dtype, TLUA_ANY, 2, NULL},       {"device", device, TLUA_ANY, 2, NULL},
    {"readonly", readonly, TLUA_ANY, 2, NULL}, {"T", transposed, TLUA_ANY, 2, NULL},
    {"mT", swap_last_two, TLUA_ANY, 2, NULL},  {0},
};

static int64_t first_length(const tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  if (tl_ndim(tensor) == 0)
    tlua_refuse(call, "a 0-d tensor has no length; :item() gives its value");
  return tl_lengths(tensor)[0];
}

static tl_status length(tlua_call *call) {
  lua_pushinteger(call->L, first_length(call));
  return TL_OK;
}

static tl_status next_pair(tlua_call *call) {
  int64_t done = tlua_integer_or(call, tlua_given(call, 2), "the position", 0);
  call->results = done < first_length(call) ? 2 : 0;
  if (!call->results) return TL_OK;
  lua_pushinteger(call->L, done + 1);
  return tlua_push_position(call, 0, done);
}

static tl_status pairs(tlua_call *call) {
  static const tlua_function next = {"pairs", next_pair, TLUA_ANY, 2, NULL};
  first_length(call);
  tlua_push_iterator(call, &next, 0);
  lua_pushvalue(call->L, 1);
  call->results = 2;
  return TL_OK;
}

static tl_status equal(tlua_call *call) {
  bool same = false;
  if (tlua_to_handle(call->L, 1) && tlua_to_handle(call->L, 2))
    TLUA_TRY(tl_equal(tlua_tensor(call, 1), tlua_tensor(call, 2), &same));
  lua_pushboolean(call->L, same);
  return TL_OK;
}

static tl_status ordered(tlua_call *call, const char *name) {
  tl_tensor **result = tlua_push_result(call);
  tl_operand operands[2];
  tl_scalar verdict;
  for (int i = 0; i < 2; i++) {
    operands[i] = tlua_operand(call, tlua_given(call, i + 1));
    if (operands[i].tensor && tl_size(operands[i].tensor) != 1)
      tlua_refuse(call,
                  "Lua's comparisons need one element, got the shape %s; :lt(), :le(), :gt() and "
                  ":ge() give masks",
                  tlua_shape_text(operands[i].tensor).text);
  }
  TLUA_TRY(tl_map(tl_op_named(name), operands, result));
  TLUA_TRY(tl_item(*result, &verdict));
  tlua_push_scalar(call->L, verdict);
  return TL_OK;
}

static tl_status less(tlua_call *call) { return ordered(call, "lt"); }
static tl_status less_or_equal(tlua_call *call) { return ordered(call, "le"); }

const tlua_metamethod tlua_metamethods[] = {
    {"__newindex", {"assign", tlua_assign_key, TLUA_ANY, 3, NULL}},
    {"__len", {"#", length, TLUA_ANY, 2, NULL}},
    {"__pairs", {"pairs", pairs, TLUA_ANY, 1, NULL}},
    {"__eq", {"==", equal, TLUA_ANY, 2, NULL}},
    {"__lt", {"<", less, TLUA_ANY, 2, NULL}},
    {"__le", {"<=", less_or_equal, TLUA_ANY, 2, NULL}},
    {"__tostring", {"tostring", tlua_tostring, TLUA_READS, 1, NULL}},
    {"__close", {"free", tlua_free, TLUA_ANY, 2, NULL}},
    {0},
};
