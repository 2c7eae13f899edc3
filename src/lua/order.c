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

/* For a result with an element of about this width, or else its own, for each of the tensor's. */
static tl_tensor **push_as_large(tlua_call *call, size_t width) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  tlua_expect_bytes(call, width ? (size_t)tl_size(tensor) * width : tlua_bytes_of(tensor));
  return tlua_push_result(call);
}

static tl_status sort(tlua_call *call) {
  int axis = axis_or(call, 2, -1);
  tl_tensor **result = push_as_large(call, 0);
  return tl_sort(tlua_tensor(call, 1), axis, direction_of(call), result);
}

static tl_status argsort(tlua_call *call) {
  int axis = axis_or(call, 2, -1);
  tl_tensor **result = push_as_large(call, sizeof(int64_t));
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

/* Unless it is wanted, a result has no place. */
static tl_tensor **push_if(tlua_call *call, const char *option) {
  if (!tlua_flag_option(call, option)) return NULL;
  call->results++;
  return tlua_push_result(call);
}

static tl_status unique(tlua_call *call) {
  bool equal_nan = !tlua_option(call, "equal_nan") || tlua_flag_option(call, "equal_nan");
  tl_distinct results = {.values = tlua_push_result(call)};
  results.firsts = push_if(call, "positions");
  results.inverse = push_if(call, "inverse");
  results.counts = push_if(call, "counts");
  return tl_unique(tlua_tensor(call, 1), equal_nan, ORIGIN, results);
}

static tl_over over_from(const tlua_call *call, int position) {
  tl_axes axes = tlua_axes(call, position, tl_ndim(tlua_tensor(call, 1)));
  return (tl_over){axes ? axes : TL_ALL_AXES, tlua_flag_option(call, "keepdims")};
}

static tl_status reduced(tlua_call *call, tl_over over, tl_status status) {
  return over.keepdims ? status : value_if_no_axes(call, status);
}

static tl_status median(tlua_call *call) {
  tl_over over = over_from(call, 2);
  tl_tensor **result = tlua_push_result(call);
  return reduced(call, over, tl_median(tlua_tensor(call, 1), over, result));
}

static tl_status quantile(tlua_call *call) {
  tl_over over = over_from(call, 3);
  if (!tlua_given(call, 2)) tlua_expected(call, 0, "q", "a number from 0 to 1, or a list of them");
  TLUA_TRY(tlua_coerce(call, 2));
  tl_tensor **result = tlua_push_result(call);
  return reduced(call, over, tl_quantile(tlua_tensor(call, 1), tlua_tensor(call, 2), over, result));
}

/* An argument or option that is an operand by now, or else NULL. */
static const tl_operand *operand_or_null(const tlua_call *call, int index, tl_operand *operand) {
  if (index) *operand = tlua_operand(call, index);
  return index ? operand : NULL;
}

static void read_range(const tlua_call *call, int index, tl_bins *bins) {
  if (!lua_istable(call->L, index) || lua_rawlen(call->L, index) != 2)
    tlua_expected(call, index, "range", "a list of two numbers");
  lua_rawgeti(call->L, index, 1);
  lua_rawgeti(call->L, index, 2);
  bins->has_range = true;
  bins->low = tlua_real(call, -2, "the start of the range");
  bins->high = tlua_real(call, -1, "the end of the range");
  lua_pop(call->L, 2);
}

static tl_status histogram(tlua_call *call) {
  enum { USUAL_BINS = 10 };
  int given = tlua_parameter(call, 2, "bins"), range = tlua_option(call, "range");
  int weights = tlua_option(call, "weights");
  TLUA_TRY(tlua_coerce_table(call, given));
  TLUA_TRY(tlua_coerce_table(call, weights));
  bool has_edges = given && tlua_to_handle(call->L, given);
  tl_bins bins = {.count = has_edges ? 0 : tlua_integer_or(call, given, "bins", USUAL_BINS)};
  if (range) read_range(call, range, &bins);
  tl_tensor **counts = tlua_push_result(call), **edges = tlua_push_result(call);
  if (has_edges) bins.edges = tlua_operand(call, given).tensor;
  call->results = 2;
  return tl_histogram(tlua_tensor(call, 1), bins, operand_or_null(call, weights, &(tl_operand){0}),
                      counts, edges);
}

static tl_status bincount(tlua_call *call) {
  int64_t length = tlua_integer_or(call, tlua_parameter(call, 2, "minlength"), "minlength", 0);
  int weights = tlua_option(call, "weights");
  TLUA_TRY(tlua_coerce_table(call, weights));
  tl_tensor **result = tlua_push_result(call);
  return tl_bincount(tlua_tensor(call, 1), operand_or_null(call, weights, &(tl_operand){0}), length,
                     ORIGIN, result);
}

static tl_status diff(tlua_call *call) {
  int axis = axis_or(call, 2, -1);
  int64_t times = tlua_integer_or(call, tlua_option(call, "n"), "n", 1);
  int before = tlua_option(call, "prepend"), after = tlua_option(call, "append");
  TLUA_TRY(tlua_coerce_table(call, before));
  TLUA_TRY(tlua_coerce_table(call, after));
  tl_tensor **result = tlua_push_result(call);
  tl_operand ends[2];
  return tlua_note_result(call, tl_diff(tlua_tensor(call, 1), times, axis,
                                        operand_or_null(call, before, &ends[0]),
                                        operand_or_null(call, after, &ends[1]), result));
}

static tl_status running(tlua_call *call,
                         tl_status total(const tl_tensor *, int, bool, tl_tensor **)) {
  int axis = axis_or(call, 2, 1);
  tl_tensor **result = push_as_large(call, 0);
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
    {"unique", unique, TLUA_READS, 1, "positions inverse counts equal_nan"},
    {"median", median, TLUA_READS, TLUA_MANY, "axis keepdims"},
    {"quantile", quantile, TLUA_READS, TLUA_MANY, "axis keepdims"},
    {"histogram", histogram, TLUA_READS, 2, "bins range weights"},
    {"bincount", bincount, TLUA_READS, 2, "minlength weights"},
    {"diff", diff, TLUA_READS, 2, "axis n prepend append"},
    {"cumsum", cumsum, TLUA_READS, 2, "axis include_initial"},
    {"cumprod", cumprod, TLUA_READS, 2, "axis include_initial"},
    {0},
};
