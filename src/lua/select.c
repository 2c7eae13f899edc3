/* The functions that select by position or mask. */
#include "select.h"
#include "tables.h"

tl_status tlua_coerce_integers(tlua_call *call, int index, tl_device device) {
  static const tl_dtype integers = TL_INT64;
  if (index && tlua_to_handle(call->L, index)) return TL_OK;
  TLUA_TRY(tlua_push_values(call, index, NULL));
  if (tl_dtype_kind(tl_dtype_of(tlua_tensor(call, -1))) == TL_REAL) {
    lua_pop(call->L, 1);
    TLUA_TRY(tlua_push_values(call, index, &integers));
  }
  TLUA_TRY(tlua_move_result(call, device));
  lua_replace(call->L, index);
  call->weak |= 1U << (index & 31);
  return TL_OK;
}

/* The table is read straight into the target's dtype, so that each value is checked. */
tl_status tlua_coerce_source(tlua_call *call, int position) {
  if (!tlua_given(call, position) || !lua_istable(call->L, position)) return TL_OK;
  tl_dtype dtype = tl_dtype_of(tlua_tensor(call, 1));
  TLUA_TRY(tlua_push_values(call, position, &dtype));
  tl_device device = tl_device_of(tlua_tensor(call, 1));
  if (tl_device_of(tlua_tensor(call, -1)) == TL_CPU) TLUA_TRY(tlua_move_result(call, device));
  lua_replace(call->L, position);
  return TL_OK;
}

tl_status tlua_unwrap_result(tlua_call *call) {
  const tl_tensor *result = tlua_tensor(call, -1);
  tl_scalar value;
  if (tl_ndim(result) > 0) return TL_OK;
  TLUA_TRY(tl_item(result, &value));
  tlua_push_scalar(call->L, value);
  return TL_OK;
}

/* An empty list that comes last has been taken for a table of options. */
static void restore_empty_list(tlua_call *call, int position) {
  if (call->count == position - 1 && !call->option_count &&
      (lua_istable(call->L, position) || tlua_to_handle(call->L, position)))
    call->count = position;
}

/* Readies the positions, and reads the axis. A table to select from goes to the positions' device.
 */
static tl_status begin(tlua_call *call, int axis_position, int default_axis, int *axis) {
  restore_empty_list(call, 2);
  TLUA_TRY(tlua_coerce_integers(call, tlua_given(call, 2), tl_device_of(tlua_tensor(call, 1))));
  *axis = tlua_axis_or(call, tlua_parameter(call, axis_position, "axis"),
                       tl_ndim(tlua_tensor(call, 1)), default_axis);
  if (!tlua_is_weak(call, 1)) return TL_OK;
  lua_pushvalue(call->L, 1);
  return tlua_move_result(call, tl_device_of(tlua_tensor(call, 2)));
}

static tl_positions positions_argument(const tlua_call *call) {
  return (tl_positions){tlua_tensor(call, 2), 1};
}

tl_status tlua_push_taken(tlua_call *call, int axis) {
  size_t bytes = tl_room_to_take(tlua_tensor(call, 1), tlua_tensor(call, 2), axis);
  tl_room room;
  tl_tensor **result = tlua_push_packed(call, bytes, &room);
  TLUA_TRY(tl_take_packed(tlua_tensor(call, 1), positions_argument(call), axis, room, result));
  bool has_axes = tl_ndim(*result);
  tlua_settle(call, result, room);
  return has_axes ? TL_OK : tlua_unwrap_result(call);
}

static tl_status take(tlua_call *call) {
  int axis;
  TLUA_TRY(begin(call, 3, 1, &axis));
  return tlua_push_taken(call, axis);
}

static tl_status take_along_axis(tlua_call *call) {
  int axis;
  TLUA_TRY(begin(call, 3, -1, &axis));
  tl_tensor **result = tlua_push_result(call);
  return tl_take_along_axis(tlua_tensor(call, 1), positions_argument(call), axis, result);
}

static tl_status write_at(tlua_call *call, int default_axis,
                          tl_status write(const tl_tensor *, tl_positions, tl_operand, int)) {
  int axis;
  restore_empty_list(call, 3);
  TLUA_TRY(begin(call, 4, default_axis, &axis));
  TLUA_TRY(tlua_coerce_source(call, 3));
  lua_pushvalue(call->L, 1);
  return write(tlua_tensor(call, 1), positions_argument(call),
               tlua_operand(call, tlua_given(call, 3)), axis);
}

static tl_status put_along_axis(tlua_call *call) { return write_at(call, -1, tl_put_along_axis); }
static tl_status add_along_axis(tlua_call *call) { return write_at(call, -1, tl_add_along_axis); }
static tl_status index_add(tlua_call *call) { return write_at(call, 1, tl_index_add); }

static tl_status nonzero(tlua_call *call) {
  int ndim = tl_ndim(tlua_tensor(call, 1));
  tl_tensor **owners[TL_MAX_AXES], *results[TL_MAX_AXES];
  lua_createtable(call->L, ndim, 0);
  for (int axis = 0; axis < ndim; axis++) {
    owners[axis] = tlua_push_result(call);
    lua_rawseti(call->L, -2, axis + 1);
  }
  TLUA_TRY(tl_nonzero(tlua_tensor(call, 1), 1, results));
  for (int axis = 0; axis < ndim; axis++) *owners[axis] = results[axis];
  return TL_OK;
}

const tlua_function tlua_select_functions[] = {
    {"take", take, TLUA_READS, 3, "axis"},
    {"take_along_axis", take_along_axis, TLUA_READS, 3, "axis"},
    {"put_along_axis_", put_along_axis, TLUA_WRITES, 4, "axis"},
    {"add_along_axis_", add_along_axis, TLUA_WRITES, 4, "axis"},
    {"index_add_", index_add, TLUA_WRITES, 4, "axis"},
    {"nonzero", nonzero, TLUA_READS, 1, ""},
    {0},
};
