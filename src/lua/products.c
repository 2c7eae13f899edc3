/* The products. One that leaves no axes gives a Lua value. */
#include "collector.h"
#include "tables.h"

/* A number or table takes the device of the tensor beside it, and its dtype too unless it is of a
 * higher kind. */
static tl_status settle_weak(tlua_call *call, int index, tl_type beside) {
  tl_dtype own = tl_dtype_of(tlua_tensor(call, index));
  tl_tensor **values = tlua_push_result(call);
  const tl_tensor *weak = tlua_tensor(call, index);
  tl_shape shape = tl_shape_of(weak);
  if (tl_dtype_kind(own) > tl_dtype_kind(beside.dtype)) beside.dtype = own;
  TLUA_TRY(tl_empty(&shape, beside, values));
  TLUA_TRY(tl_assign(*values, tlua_operand(call, index)));
  lua_replace(call->L, index);
  return TL_OK;
}

/* Makes tensors of the arguments from `first` to `last`. */
static tl_status read_factors(tlua_call *call, int first, int last) {
  int strong = 0;
  for (int index = last; index >= first; index--) {
    TLUA_TRY(tlua_coerce(call, tlua_given(call, index)));
    if (!tlua_is_weak(call, index)) strong = index;
  }
  for (int index = first; index <= last && strong && call->weak; index++) {
    const tl_tensor *model = tlua_tensor(call, strong);
    if (tlua_is_weak(call, index))
      TLUA_TRY(settle_weak(call, index, (tl_type){tl_dtype_of(model), tl_device_of(model)}));
  }
  return TL_OK;
}

static tl_status finish(tlua_call *call, tl_tensor *const *result, tl_status status) {
  if (status || tl_ndim(*result) > 0) return tlua_note_result(call, status);
  tl_scalar value;
  TLUA_TRY(tl_item(*result, &value));
  tlua_free_handle(tlua_to_handle(call->L, -1));
  tlua_push_scalar(call->L, value);
  return TL_OK;
}

static tl_status matmul(tlua_call *call) {
  const tlua_handle *a = tlua_to_handle(call->L, 1), *b = tlua_to_handle(call->L, 2);
  if (!a || !b || call->weak) {
    TLUA_TRY(read_factors(call, 1, 2));
    a = tlua_to_handle(call->L, 1);
    b = tlua_to_handle(call->L, 2);
  }
  size_t first = tl_room_beside(tlua_tensor_of(call, a));
  size_t second = tl_room_beside(tlua_tensor_of(call, b));
  tl_room room;
  tl_tensor **owner = tlua_push_packed(call, first > second ? first : second, &room);
  TLUA_TRY(tl_matmul_packed(tlua_tensor_of(call, a), tlua_tensor_of(call, b), room, owner));
  bool is_done = tl_ndim(*owner) > 0 && !tl_is_pending(*owner);
  tlua_settle(call, owner, room);
  return is_done ? TL_OK : finish(call, tlua_to_handle(call->L, -1)->owner, TL_OK);
}

static tl_status dot(tlua_call *call) {
  TLUA_TRY(read_factors(call, 1, 2));
  int a = tl_ndim(tlua_tensor(call, 1)), b = tl_ndim(tlua_tensor(call, 2));
  if (a > 0 && (b == 1 || b == 2)) return matmul(call);
  tl_tensor **result = tlua_push_result(call);
  return finish(call, result, tl_dot(tlua_tensor(call, 1), tlua_tensor(call, 2), result));
}

static tl_status outer(tlua_call *call) {
  TLUA_TRY(read_factors(call, 1, 2));
  tl_tensor **result = tlua_push_result(call);
  return finish(call, result, tl_outer(tlua_tensor(call, 1), tlua_tensor(call, 2), result));
}

/* The axis is one of the shape that the two broadcast to. */
static tl_status vecdot(tlua_call *call) {
  TLUA_TRY(read_factors(call, 1, 2));
  int a = tl_ndim(tlua_tensor(call, 1)), b = tl_ndim(tlua_tensor(call, 2)), ndim = a > b ? a : b;
  int from_end = ndim - 1 - tlua_axis_or(call, tlua_parameter(call, 3, "axis"), ndim, -1);
  tlua_to_axis(call, -1 - from_end, a < b ? a : b);
  tl_tensor **result = tlua_push_result(call);
  return finish(call, result,
                tl_vecdot(tlua_tensor(call, 1), tlua_tensor(call, 2), from_end, result));
}

static int read_axes_of(tlua_call *call, int pair, int which, int *axes) {
  lua_rawgeti(call->L, pair, which);
  tl_shape listed = tlua_list(call, lua_gettop(call->L), "an axis");
  lua_pop(call->L, 1);
  for (int i = 0; i < listed.ndim; i++)
    axes[i] = tlua_to_axis(call, listed.lengths[i], tl_ndim(tlua_tensor(call, which)));
  return listed.ndim;
}

/* A count of the last axes of a and the first of b, or a list of the axes of each. */
static tl_axis_pairs read_pairs(tlua_call *call) {
  int given = tlua_parameter(call, 3, "axes"), ndim = tl_ndim(tlua_tensor(call, 1));
  tl_axis_pairs pairs = {0};
  if (given && lua_istable(call->L, given)) {
    if (lua_rawlen(call->L, given) == 2) pairs.count = read_axes_of(call, given, 1, pairs.a);
    if (lua_rawlen(call->L, given) != 2 || read_axes_of(call, given, 2, pairs.b) != pairs.count)
      tlua_refuse(call, "the axes must be a count, or two lists of one length");
    return pairs;
  }
  int64_t count = tlua_integer_or(call, given, "the count of axes", 2);
  if (count < 0 || count > ndim || count > tl_ndim(tlua_tensor(call, 2)))
    tlua_refuse(call, "cannot sum over %" PRId64 " axes of the shapes %s and %s", count,
                tlua_shape_text(tlua_tensor(call, 1)).text,
                tlua_shape_text(tlua_tensor(call, 2)).text);
  for (; pairs.count < count; pairs.count++) {
    pairs.a[pairs.count] = ndim - (int)count + pairs.count;
    pairs.b[pairs.count] = pairs.count;
  }
  return pairs;
}

static tl_status tensordot(tlua_call *call) {
  TLUA_TRY(read_factors(call, 1, 2));
  tl_axis_pairs pairs = read_pairs(call);
  tl_tensor **result = tlua_push_result(call);
  return finish(call, result,
                tl_tensordot(tlua_tensor(call, 1), tlua_tensor(call, 2), &pairs, result));
}

enum { MOST_FACTORS = 30 }; /* each argument has a bit for being weak */

static tl_status einsum(tlua_call *call) {
  const char *subscripts = tlua_string(call, tlua_given(call, 1), "the subscripts");
  const tl_tensor *factors[MOST_FACTORS];
  TLUA_TRY(read_factors(call, 2, call->count));
  tl_tensor **result = tlua_push_result(call);
  for (int index = 2; index <= call->count; index++) factors[index - 2] = tlua_tensor(call, index);
  return finish(call, result, tl_einsum(subscripts, factors, call->count - 1, result));
}

static tl_status convolve(tlua_call *call) {
  static const char *const modes[] = {"full", "same", "valid", NULL};
  int given = tlua_parameter(call, 3, "mode"), mode = 0;
  while (given && modes[mode] && strcmp(tlua_string(call, given, "the mode"), modes[mode]) != 0)
    mode++;
  if (!modes[mode]) tlua_expected(call, given, "the mode", "'full', 'same' or 'valid'");
  TLUA_TRY(read_factors(call, 1, 2));
  tl_tensor **result = tlua_push_result(call);
  return finish(call, result,
                tl_convolve(tlua_tensor(call, 1), tlua_tensor(call, 2), mode, result));
}

const tlua_function tlua_product_functions[] = {
    {"matmul", matmul, TLUA_ANY, 2, NULL},
    {"dot", dot, TLUA_ANY, 2, NULL},
    {"outer", outer, TLUA_ANY, 2, NULL},
    {"vecdot", vecdot, TLUA_ANY, 3, "axis"},
    {"tensordot", tensordot, TLUA_ANY, 3, "axes"},
    {"einsum", einsum, TLUA_PLAIN, 1 + MOST_FACTORS, NULL},
    {"convolve", convolve, TLUA_ANY, 3, "mode"},
    {0},
};
