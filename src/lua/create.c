/* The functions that make tensors. */
#include "create.h"
#include "bytes.h"
#include "collector.h"
#include "tables.h"

tl_tensor **tlua_push_sized(tlua_call *call, const tl_shape *shape, tl_type type) {
  double bytes = (double)tl_dtype_size(type.dtype);
  for (int axis = 0; axis < shape->ndim; axis++) bytes *= (double)shape->lengths[axis];
  tlua_expect_roughly(call, bytes);
  return tlua_push_result(call);
}

static tl_status push_cast_copy(tlua_call *call, tl_dtype dtype) {
  tl_tensor **result = tlua_push_result(call), *cast;
  TLUA_TRY(tl_astype(tlua_tensor(call, 1), dtype, &cast));
  tl_status status = tl_clone(cast, result);
  tl_release(cast);
  return status;
}

static tl_status tensor(tlua_call *call) {
  tl_type type = tlua_type_options(call, TL_FLOAT64);
  bool has_dtype = tlua_option(call, "dtype");
  if (has_dtype && call->count && tlua_to_handle(call->L, 1))
    TLUA_TRY(push_cast_copy(call, type.dtype));
  else
    TLUA_TRY(tlua_push_values(call, tlua_given(call, 1), has_dtype ? &type.dtype : NULL));
  return tlua_option(call, "device") ? tlua_move_result(call, type.device) : TL_OK;
}

/* The _like forms take their shape, dtype and device from a tensor, and the others from a list. */
static bool is_like(const tlua_call *call) { return call->function->receiver == TLUA_READS; }

static tl_shape shape_argument(const tlua_call *call) {
  if (is_like(call)) return tl_shape_of(tlua_tensor(call, 1));
  tl_shape shape;
  tlua_read_spread(call, 1, "a length", &shape);
  return shape;
}

static tl_type type_argument(const tlua_call *call, tl_dtype otherwise) {
  if (!is_like(call)) return tlua_type_options(call, otherwise);
  tl_type type = tlua_type_options(call, tl_dtype_of(tlua_tensor(call, 1)));
  if (!tlua_option(call, "device")) type.device = tl_device_of(tlua_tensor(call, 1));
  return type;
}

/* Old contents are not for an untrusted script to see. */
static tl_status filled(tlua_call *call, tl_shape shape, tl_scalar value, tl_dtype otherwise) {
  tl_type type = type_argument(call, otherwise);
  return tl_full(&shape, value, type, tlua_push_sized(call, &shape, type));
}

static tl_status zeros(tlua_call *call) {
  return filled(call, shape_argument(call), tl_integer(0), TL_FLOAT64);
}
static tl_status ones(tlua_call *call) {
  return filled(call, shape_argument(call), tl_integer(1), TL_FLOAT64);
}

static tl_status empty(tlua_call *call) {
  if (call->state->is_untrusted) return zeros(call);
  tl_shape shape = shape_argument(call);
  tl_type type = type_argument(call, TL_FLOAT64);
  return tl_empty(&shape, type, tlua_push_sized(call, &shape, type));
}

static tl_status full(tlua_call *call) {
  tl_shape shape =
      is_like(call) ? shape_argument(call) : tlua_list(call, tlua_given(call, 1), "a length");
  tl_scalar value = tlua_scalar(call, tlua_given(call, 2), "the value");
  return filled(call, shape, value, tl_kind_dtype(value.kind));
}

static tl_scalar bound(const tlua_call *call, int position, const char *what) {
  tlua_real(call, tlua_given(call, position), what);
  return tlua_scalar(call, position, what);
}

static tl_status range(tlua_call *call) {
  tl_scalar first = call->count > 1 ? bound(call, 1, "the first value") : tl_integer(1);
  tl_scalar last = bound(call, call->count > 1 ? 2 : 1, "the last value");
  tl_scalar step = call->count > 2 ? bound(call, 3, "the step") : tl_integer(1);
  bool is_real = first.kind == TL_REAL || last.kind == TL_REAL || step.kind == TL_REAL;
  tl_type type = tlua_type_options(call, is_real ? TL_FLOAT64 : TL_INT64);
  return tl_range(first, last, step, type, tlua_push_result(call));
}

static tl_status linspace(tlua_call *call) {
  double first = tlua_real(call, tlua_given(call, 1), "the first value");
  double last = tlua_real(call, tlua_given(call, 2), "the last value");
  tl_shape shape = {1, {tlua_integer(call, tlua_given(call, 3), "the count")}};
  tl_type type = tlua_type_options(call, TL_FLOAT64);
  return tl_linspace(first, last, shape.lengths[0], type, tlua_push_sized(call, &shape, type));
}

static int64_t diagonal_offset(const tlua_call *call, int position) {
  return tlua_integer_or(call, tlua_parameter(call, position, "k"), "the diagonal", 0);
}

static tl_status eye(tlua_call *call) {
  tl_shape shape;
  tlua_read_spread(call, 1, "a length", &shape);
  if (shape.ndim != 1 && shape.ndim != 2)
    tlua_refuse(call, "needs one or two lengths, got %d", shape.ndim);
  int64_t offset = diagonal_offset(call, 3);
  tl_type type = tlua_type_options(call, TL_FLOAT64);
  return tl_eye(shape.lengths[0], shape.lengths[shape.ndim - 1], offset, type,
                tlua_push_result(call));
}

static tl_status by_diagonal(tlua_call *call,
                             tl_status make(const tl_tensor *, int64_t, tl_tensor **)) {
  int64_t offset = diagonal_offset(call, 2);
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(call, make(tlua_tensor(call, 1), offset, result));
}

static tl_status diag(tlua_call *call) { return by_diagonal(call, tl_diag); }
static tl_status tril(tlua_call *call) { return by_diagonal(call, tl_tril); }
static tl_status triu(tlua_call *call) { return by_diagonal(call, tl_triu); }

/* A writable grid that varies along one axis. A large one is pending, and may never be stored. */
static tl_status grid_of(const tl_tensor *vector, const tl_shape *shape, int axis,
                         tl_tensor **result) {
  tl_shape upright = {.ndim = shape->ndim};
  tl_tensor *line, *spread;
  for (int i = 0; i < shape->ndim; i++) upright.lengths[i] = i == axis ? shape->lengths[i] : 1;
  TLUA_TRY(tl_reshape(vector, &upright, &line));
  tl_status status = tl_broadcast_to(line, shape, &spread);
  tl_release(line);
  if (status) return status;
  status = tl_astype(spread, tl_dtype_of(vector), result);
  tl_release(spread);
  return status;
}

/* Pushes the vectors, given spread or as one list, and returns how many there are. */
static int push_vectors(tlua_call *call) {
  lua_State *L = call->L;
  bool is_list = call->count == 1 && lua_istable(L, 1) && lua_rawgeti(L, 1, 1) != LUA_TNUMBER;
  lua_Unsigned count = is_list ? lua_rawlen(L, 1) : (lua_Unsigned)call->count;
  if (count > TL_MAX_AXES) tlua_refuse(call, "takes at most %d vectors", TL_MAX_AXES);
  tlua_reserve_stack(L, TL_MAX_AXES + LUA_MINSTACK);
  for (int i = 1; i <= (int)count; i++) {
    if (is_list)
      lua_rawgeti(L, 1, i);
    else
      lua_pushvalue(L, i);
  }
  return (int)count;
}

static tl_status meshgrid(tlua_call *call) {
  bool swaps = tlua_choice_option(call, "indexing", (const char *const[]){"xy", "ij", NULL}) == 0;
  tl_shape shape = {.ndim = push_vectors(call)};
  int axes[TL_MAX_AXES], first = lua_gettop(call->L) - shape.ndim + 1;
  call->count = lua_gettop(call->L);
  for (int i = 0; i < shape.ndim; i++) {
    TLUA_TRY(tlua_coerce(call, first + i));
    const tl_tensor *vector = tlua_tensor(call, first + i);
    if (tl_ndim(vector) != 1)
      tlua_refuse(call, "needs vectors, got the shape %s", tlua_shape_text(vector).text);
    axes[i] = swaps && shape.ndim > 1 && i < 2 ? 1 - i : i;
    shape.lengths[axes[i]] = tl_size(vector);
  }
  lua_createtable(call->L, shape.ndim, 0);
  for (int i = 0; i < shape.ndim; i++) {
    tl_tensor **result = tlua_push_result(call);
    TLUA_TRY(
        tlua_note_result(call, grid_of(tlua_tensor(call, first + i), &shape, axes[i], result)));
    lua_rawseti(call->L, -2, i + 1);
  }
  return TL_OK;
}

const tlua_function tlua_create_functions[] = {
    {"tensor", tensor, TLUA_ANY, 1, TLUA_TYPE_OPTIONS},
    {"empty", empty, TLUA_PLAIN, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"zeros", zeros, TLUA_PLAIN, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"ones", ones, TLUA_PLAIN, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"full", full, TLUA_PLAIN, 2, TLUA_TYPE_OPTIONS},
    {"empty_like", empty, TLUA_READS, 1, TLUA_TYPE_OPTIONS},
    {"zeros_like", zeros, TLUA_READS, 1, TLUA_TYPE_OPTIONS},
    {"ones_like", ones, TLUA_READS, 1, TLUA_TYPE_OPTIONS},
    {"full_like", full, TLUA_READS, 2, TLUA_TYPE_OPTIONS},
    {"range", range, TLUA_PLAIN, 3, TLUA_TYPE_OPTIONS},
    {"linspace", linspace, TLUA_PLAIN, 3, TLUA_TYPE_OPTIONS},
    {"eye", eye, TLUA_PLAIN, 2, "k " TLUA_TYPE_OPTIONS},
    {"diag", diag, TLUA_READS, 2, "k"},
    {"tril", tril, TLUA_READS, 2, "k"},
    {"triu", triu, TLUA_READS, 2, "k"},
    {"meshgrid", meshgrid, TLUA_ANY, TLUA_MANY, "indexing"},
    {"frombytes", tlua_frombytes, TLUA_PLAIN, 1, "shape offset endian " TLUA_TYPE_OPTIONS},
    {0},
};
