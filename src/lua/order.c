/* Sorting, searching, order statistics and running totals. */
#include "collector.h"
#include "tables.h"

enum { ORIGIN = 1 };

static int axis_or(const tlua_call *call, int position, int64_t otherwise) {
  int ndim = tl_ndim(tlua_tensor(call, 1));
  return tlua_axis_or(call, tlua_parameter(call, position, "axis"), ndim, otherwise);
}

static tl_direction direction_of(const tlua_call *call) {
  return tlua_flag_option(call, "descending") ? TL_DESCENDING : TL_ASCENDING;
}

/* Puts a Lua value in place of the result on top of the stack, if that has no axes. */
static tl_status value_if_no_axes(tlua_call *call, tl_status status) {
  if (status || tl_ndim(tlua_tensor(call, -1))) return tlua_note_result(call, status);
  tl_scalar value;
  TLUA_TRY(tl_item(tlua_tensor(call, -1), &value));
  tlua_free_handle(tlua_to_handle(call->L, -1));
  tlua_push_scalar(call->L, value);
  return TL_OK;
}

static tl_status sort(tlua_call *call) {
  int axis = axis_or(call, 2, -1);
  tl_tensor **result = tlua_push_result(call);
  return tl_sort(tlua_tensor(call, 1), axis, direction_of(call), result);
}

static tl_status argsort(tlua_call *call) {
  int axis = axis_or(call, 2, -1);
  tl_tensor **result = tlua_push_result(call);
  return tl_argsort(tlua_tensor(call, 1), axis, direction_of(call), ORIGIN, result);
}

static tl_status topk(tlua_call *call) {
  int64_t k = tlua_integer(call, tlua_parameter(call, 2, "k"), "k");
  int axis = axis_or(call, 3, -1);
  tl_direction direction = tlua_flag_option(call, "smallest") ? TL_ASCENDING : TL_DESCENDING;
  tl_tensor **values = tlua_push_result(call), **positions = tlua_push_result(call);
  call->results = 2;
  return tl_topk(tlua_tensor(call, 1), k, axis, direction, ORIGIN, values, positions);
}

/* A number gives a number, and a tensor with no axes stays one. */
static tl_status like_values(tlua_call *call, tl_operand values, tl_status status) {
  return values.tensor ? status : value_if_no_axes(call, status);
}

static tl_status searchsorted(tlua_call *call) {
  static const char *const sides[] = {"left", "right", NULL};
  tl_side side = tlua_choice_option(call, "side", sides) ? TL_AFTER_EQUALS : TL_BEFORE_EQUALS;
  /* An empty list of values has been taken for a table of options. */
  if (call->count == 1 && !call->option_count && lua_istable(call->L, 2)) call->count = 2;
  TLUA_TRY(tlua_coerce_table(call, tlua_given(call, 2)));
  tl_tensor **result = tlua_push_result(call);
  tl_operand values = tlua_operand(call, tlua_given(call, 2));
  return like_values(call, values,
                     tl_searchsorted(tlua_operand(call, 1), values, side, ORIGIN, result));
}

static tl_status isin(tlua_call *call) {
  for (int i = 1; i <= 2; i++) TLUA_TRY(tlua_coerce_table(call, tlua_given(call, i)));
  tl_tensor **result = tlua_push_result(call);
  tl_operand values = tlua_operand(call, tlua_given(call, 1));
  return like_values(call, values,
                     tl_isin(values, tlua_operand(call, tlua_given(call, 2)), result));
}

static tl_status running(tlua_call *call,
                         tl_status total(const tl_tensor *, int, bool, tl_tensor **)) {
  int axis = axis_or(call, 2, 1);
  tl_tensor **result = tlua_push_result(call);
  return total(tlua_tensor(call, 1), axis, tlua_flag_option(call, "include_initial"), result);
}

static tl_status cumsum(tlua_call *call) { return running(call, tl_cumsum); }
static tl_status cumprod(tlua_call *call) { return running(call, tl_cumprod); }

const tlua_function tlua_order_functions[] = {
    {"sort", sort, TLUA_READS, 2, "axis descending"},
    {"argsort", argsort, TLUA_READS, 2, "axis descending"},
    {"topk", topk, TLUA_READS, 3, "k axis smallest"},
    {"searchsorted", searchsorted, TLUA_READS, 2, "side"},
    {"isin", isin, TLUA_ANY, 2, NULL},
    {"cumsum", cumsum, TLUA_READS, 2, "axis include_initial"},
    {"cumprod", cumprod, TLUA_READS, 2, "axis include_initial"},
    {0},
};
