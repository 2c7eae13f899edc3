/* tl.linalg. A result that has no axes becomes a Lua value. */
#include "collector.h"
#include "tables.h"

#include <math.h>

enum { MOST_RESULTS = 4 };

/* Handles for a call's results, and the tensors that are to go into them. */
typedef struct {
  tl_tensor **owners[MOST_RESULTS], *made[MOST_RESULTS];
} results;

static void begin(tlua_call *call, results *r, int count) {
  tlua_reserve_stack(call->L, MOST_RESULTS + LUA_MINSTACK);
  call->results = count;
  for (int i = 0; i < count; i++) r->owners[i] = tlua_push_result(call);
}

static tl_status finish(tlua_call *call, results *r, tl_status status) {
  if (status) return status;
  int first = lua_gettop(call->L) - call->results + 1;
  for (int i = 0; i < call->results; i++) *r->owners[i] = r->made[i];
  for (int i = 0; i < call->results; i++) {
    if (tl_ndim(r->made[i]) > 0) {
      lua_pushvalue(call->L, first + i);
      TLUA_TRY(tlua_note_result(call, TL_OK));
      lua_settop(call->L, first + call->results - 1);
      continue;
    }
    tl_scalar value;
    TLUA_TRY(tl_item(r->made[i], &value));
    tlua_free_handle(tlua_to_handle(call->L, first + i));
    tlua_push_scalar(call->L, value);
    lua_replace(call->L, first + i);
  }
  return TL_OK;
}

static tl_status plain(tlua_call *call, tl_status compute(const tl_tensor *, tl_tensor **),
                       int count) {
  results r;
  begin(call, &r, count);
  return finish(call, &r, compute(tlua_tensor(call, 1), r.made));
}

static tl_status with_flag(tlua_call *call,
                           tl_status compute(const tl_tensor *, bool, tl_tensor **), bool flag,
                           int count) {
  results r;
  begin(call, &r, count);
  return finish(call, &r, compute(tlua_tensor(call, 1), flag, r.made));
}

/* The numbers of one matrix need no handles. */
static tl_status numbers(tlua_call *call, tl_status compute(const tl_tensor *, tl_tensor **),
                         int count) {
  const tl_tensor *a = tlua_tensor(call, 1);
  if (tl_ndim(a) != 2) return plain(call, compute, count);
  tl_tensor *made[MOST_RESULTS];
  TLUA_TRY(compute(a, made));
  tl_status status = TL_OK;
  for (int i = 0; i < count; i++) {
    tl_scalar value;
    if (!status) status = tl_item(made[i], &value);
    if (!status) tlua_push_scalar(call->L, value);
    tl_release(made[i]);
  }
  call->results = count;
  return status;
}

static tl_status det(tlua_call *call) { return numbers(call, tl_det, 1); }
static tl_status slogdet(tlua_call *call) { return numbers(call, tl_slogdet, 2); }
static tl_status eigh(tlua_call *call) { return plain(call, tl_eigh, 2); }
static tl_status eigvalsh(tlua_call *call) { return plain(call, tl_eigvalsh, 1); }
static tl_status svdvals(tlua_call *call) { return plain(call, tl_svdvals, 1); }

static tl_status cholesky(tlua_call *call) {
  return with_flag(call, tl_cholesky, tlua_flag_option(call, "upper"), 1);
}

static tl_status qr(tlua_call *call) {
  static const char *const modes[] = {"reduced", "complete", NULL};
  return with_flag(call, tl_qr, tlua_choice_option(call, "mode", modes), 2);
}

static tl_status svd(tlua_call *call) {
  bool is_full = !tlua_option(call, "full_matrices") || tlua_flag_option(call, "full_matrices");
  return with_flag(call, tl_svd, is_full, 3);
}

/* A table beside a tensor of floats takes its dtype. */
static tl_status coerce_sides(tlua_call *call) {
  if (call->count < 2) tlua_refuse(call, "takes 2 arguments, got %d", call->count);
  for (int index = 1; index <= 2; index++) {
    if (tlua_to_handle(call->L, index)) continue;
    bool is_beside = tlua_to_handle(call->L, 3 - index);
    tl_dtype dtype = is_beside ? tl_dtype_of(tlua_tensor(call, 3 - index)) : TL_FLOAT64;
    TLUA_TRY(tlua_push_values(call, index, tl_dtype_kind(dtype) == TL_REAL ? &dtype : NULL));
    if (is_beside) TLUA_TRY(tlua_move_result(call, tl_device_of(tlua_tensor(call, 3 - index))));
    lua_replace(call->L, index);
  }
  return TL_OK;
}

static tl_status packed(tlua_call *call, int last) {
  tl_room room;
  tl_tensor **result = tlua_push_packed(call, tl_room_beside(tlua_tensor(call, last)), &room);
  const tl_tensor *a = tlua_tensor(call, 1);
  TLUA_TRY(last == 1 ? tl_inv_packed(a, room, result)
                     : tl_solve_packed(a, tlua_tensor(call, 2), room, result));
  tlua_settle(call, result, room);
  return tl_is_pending(*result) ? tlua_note_result(call, TL_OK) : TL_OK;
}

static tl_status inv(tlua_call *call) { return packed(call, 1); }

static tl_status solve(tlua_call *call) {
  TLUA_TRY(coerce_sides(call));
  return packed(call, 2);
}

static tl_status solve_triangular(tlua_call *call) {
  TLUA_TRY(coerce_sides(call));
  if (!tlua_option(call, "upper"))
    tlua_refuse(call, "needs {upper = true} or {upper = false}, to say which triangle to read");
  tl_triangular part = {tlua_flag_option(call, "upper"), tlua_flag_option(call, "unit_diagonal")};
  results r;
  begin(call, &r, 1);
  return finish(call, &r,
                tl_solve_triangular(tlua_tensor(call, 1), tlua_tensor(call, 2), part, r.made));
}

/* Begins a call that has the option rtol, and points to its value, or else to nothing. */
static tl_status begin_with_rtol(tlua_call *call, results *r, int count, tl_operand **rtol) {
  int index = tlua_option(call, "rtol");
  TLUA_TRY(tlua_coerce_table(call, index));
  begin(call, r, count);
  if (index)
    **rtol = tlua_operand(call, index);
  else
    *rtol = NULL;
  return TL_OK;
}

static tl_status with_rtol(tlua_call *call,
                           tl_status compute(const tl_tensor *, const tl_operand *, tl_tensor **)) {
  results r;
  tl_operand given, *rtol = &given;
  TLUA_TRY(begin_with_rtol(call, &r, 1, &rtol));
  return finish(call, &r, compute(tlua_tensor(call, 1), rtol, r.made));
}

static tl_status pinv(tlua_call *call) { return with_rtol(call, tl_pinv); }
static tl_status matrix_rank(tlua_call *call) { return with_rtol(call, tl_matrix_rank); }

static tl_status lstsq(tlua_call *call) {
  results r;
  tl_operand given, *rtol = &given;
  TLUA_TRY(coerce_sides(call));
  TLUA_TRY(begin_with_rtol(call, &r, 4, &rtol));
  return finish(call, &r, tl_lstsq(tlua_tensor(call, 1), tlua_tensor(call, 2), rtol, r.made));
}

static tl_matrix_order matrix_order(const tlua_call *call) {
  static const double orders[] = {2, -2, 1, -1, INFINITY, -INFINITY};
  int index = tlua_option(call, "ord");
  if (!index) return TL_FROBENIUS;
  const char *name = lua_type(call->L, index) == LUA_TSTRING ? lua_tostring(call->L, index) : "";
  if (strcmp(name, "fro") == 0) return TL_FROBENIUS;
  if (strcmp(name, "nuc") == 0) return TL_NUCLEAR;
  for (int i = 0; !name[0] && i <= TL_SMALLEST_ROW - TL_LARGEST_SINGULAR; i++)
    if (lua_tonumber(call->L, index) == orders[i]) return TL_LARGEST_SINGULAR + i;
  tlua_expected(call, index, "ord", "\"fro\", \"nuc\", or plus or minus 1, 2 or math.huge");
}

static tl_status matrix_norm(tlua_call *call) {
  tl_matrix_order order = matrix_order(call);
  bool keepdims = tlua_flag_option(call, "keepdims");
  results r;
  begin(call, &r, 1);
  return finish(call, &r, tl_matrix_norm(tlua_tensor(call, 1), order, keepdims, r.made));
}

static tl_status vector_norm(tlua_call *call) {
  const tlua_function *norm = tlua_reduce_functions;
  while (strcmp(norm->name, "norm") != 0) norm++;
  return norm->body(call);
}

static tl_status matrix_power(tlua_call *call) {
  int64_t power = tlua_integer(call, tlua_given(call, 2), "the power");
  results r;
  begin(call, &r, 1);
  return finish(call, &r, tl_matrix_power(tlua_tensor(call, 1), power, r.made));
}

static int64_t offset_of(const tlua_call *call) {
  return tlua_integer_or(call, tlua_parameter(call, 2, "offset"), "the offset", 0);
}

static tl_status trace(tlua_call *call) {
  int64_t offset = offset_of(call);
  int index = tlua_option(call, "dtype");
  tl_dtype dtype = index ? tlua_dtype(call, index) : TL_FLOAT64;
  results r;
  begin(call, &r, 1);
  return finish(call, &r, tl_trace(tlua_tensor(call, 1), offset, index ? &dtype : NULL, r.made));
}

static int last_axis_of_matrices(const tlua_call *call) {
  const tl_tensor *a = tlua_tensor(call, 1);
  if (tl_ndim(a) < 2)
    tlua_refuse(call, "needs two axes or more, got the shape %s", tlua_shape_text(a).text);
  return tl_ndim(a) - 1;
}

static tl_status diagonal(tlua_call *call) {
  int64_t offset = offset_of(call);
  int last = last_axis_of_matrices(call);
  tl_tensor **result = tlua_push_result(call);
  return tl_diagonal(tlua_tensor(call, 1), offset, last - 1, last, result);
}

static tl_status matrix_transpose(tlua_call *call) {
  int last = last_axis_of_matrices(call);
  tl_tensor **result = tlua_push_result(call);
  return tl_transpose(tlua_tensor(call, 1), last - 1, last, result);
}

/* An axis that counts from the front is one of the broadcast shape. */
static tl_status cross(tlua_call *call) {
  if (call->count < 2) tlua_refuse(call, "takes 2 arguments, got %d", call->count);
  TLUA_TRY(tlua_coerce(call, 2));
  int own = tl_ndim(tlua_tensor(call, 1)), other = tl_ndim(tlua_tensor(call, 2));
  int ndim = own > other ? own : other;
  int from_last = ndim - 1 - tlua_axis_or(call, tlua_parameter(call, 3, "axis"), ndim, -1);
  results r;
  begin(call, &r, 1);
  return finish(call, &r,
                tl_cross(tlua_operand(call, 1), tlua_operand(call, 2), from_last, r.made));
}

const tlua_function tlua_linalg_functions[] = {
    {"cholesky", cholesky, TLUA_READS, 1, "upper"},
    {"cross", cross, TLUA_READS, 3, "axis"},
    {"det", det, TLUA_READS, 1, ""},
    {"diagonal", diagonal, TLUA_READS, 2, "offset"},
    {"eigh", eigh, TLUA_READS, 1, ""},
    {"eigvalsh", eigvalsh, TLUA_READS, 1, ""},
    {"inv", inv, TLUA_READS, 1, ""},
    {"lstsq", lstsq, TLUA_ANY, 2, "rtol"},
    {"matrix_norm", matrix_norm, TLUA_READS, 1, "ord keepdims"},
    {"matrix_power", matrix_power, TLUA_READS, 2, ""},
    {"matrix_rank", matrix_rank, TLUA_READS, 1, "rtol"},
    {"matrix_transpose", matrix_transpose, TLUA_READS, 1, ""},
    {"pinv", pinv, TLUA_READS, 1, "rtol"},
    {"qr", qr, TLUA_READS, 1, "mode"},
    {"slogdet", slogdet, TLUA_READS, 1, ""},
    {"solve", solve, TLUA_ANY, 2, NULL},
    {"solve_triangular", solve_triangular, TLUA_ANY, 2, "upper unit_diagonal"},
    {"svd", svd, TLUA_READS, 1, "full_matrices"},
    {"svdvals", svdvals, TLUA_READS, 1, ""},
    {"trace", trace, TLUA_READS, 2, "offset dtype"},
    {"vector_norm", vector_norm, TLUA_READS, TLUA_MANY, "axis keepdims ord"},
    {0},
};
