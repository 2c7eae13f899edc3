/* The Lua side of every op row: a function, an in-place form, and for some an operator. */
#include "elementwise.h"
#include "collector.h"
#include "select.h"
#include "tables.h"

/* An op's arguments. A handle's tensor is fetched only once nothing more will be allocated. */
typedef struct {
  int count;
  const tlua_handle *handles[TL_MAX_OPERANDS];
  tl_operand operands[TL_MAX_OPERANDS];
} arguments;

static tl_status read_arguments(tlua_call *call, const int *indices, arguments *given) {
  for (int i = 0; i < given->count; i++) {
    tl_operand *operand = &given->operands[i];
    given->handles[i] = indices[i] ? tlua_to_handle(call->L, indices[i]) : NULL;
    operand->tensor = NULL;
    if (given->handles[i]) {
      operand->weak = tlua_is_weak(call, indices[i]);
    } else if (indices[i] && tlua_to_scalar(call->L, indices[i], &operand->number)) {
      operand->weak = true;
    } else {
      TLUA_TRY(tlua_coerce_table(call, indices[i]));
      *operand = tlua_operand(call, indices[i]);
      given->handles[i] = tlua_to_handle(call->L, indices[i]);
    }
  }
  return TL_OK;
}

/* Returns the largest, or NULL if there are only numbers. */
static inline const tl_tensor *fetch_tensors(const tlua_call *call, arguments *given) {
  const tl_tensor *largest = NULL;
  for (int i = 0; i < given->count; i++) {
    if (!given->handles[i]) continue;
    const tl_tensor *tensor = given->operands[i].tensor = tlua_tensor_of(call, given->handles[i]);
    if (!largest || tl_size(tensor) > tl_size(largest)) largest = tensor;
  }
  return largest;
}

/* Applies an op to the values at these stack indices. Numbers alone give a number. */
static tl_status apply(tlua_call *call, const tl_op *op, const int *indices) {
  arguments given;
  given.count = tl_op_arity(op);
  TLUA_TRY(read_arguments(call, indices, &given));
  const tl_tensor *largest = fetch_tensors(call, &given);
  if (call->function->receiver == TLUA_WRITES) {
    lua_pushvalue(call->L, 1);
    return tl_map_into(tlua_tensor(call, 1), op, given.operands);
  }
  tl_room room;
  tl_tensor **result = tlua_push_packed(call, largest ? tl_room_beside(largest) : 0, &room);
  fetch_tensors(call, &given);
  TLUA_TRY(tl_map_packed(op, given.operands, room, result));
  tlua_settle(call, result, room);
  if (!largest) return tlua_unwrap_result(call);
  return tl_is_pending(*result) ? tlua_note_result(call, TL_OK) : TL_OK;
}

/* Lua passes a unary operator its operand twice. */
static tl_status operator(tlua_call *call) {
  static const int both[TL_MAX_OPERANDS] = {1, 2};
  if (call->count < 2) tlua_refuse(call, "an operator takes two operands");
  return apply(call, call->op, both);
}

const tlua_function tlua_operator_function = {NULL, operator, TLUA_ANY, 2, NULL};

static tl_status plain(tlua_call *call) {
  int arity = tl_op_arity(call->op);
  if (call->count != arity)
    tlua_refuse(call, "takes %d argument%s, got %d", arity, arity == 1 ? "" : "s", call->count);
  return apply(call, call->op, (const int[]){1, 2, 3});
}

static tl_status where(tlua_call *call) {
  if (call->count && lua_isboolean(call->L, 1))
    tlua_refuse(call, "the condition is a Lua boolean; == does not compare elements, :eq() does");
  return plain(call);
}

static tl_status clip(tlua_call *call) {
  int low = tlua_parameter(call, 2, "min"), high = tlua_parameter(call, 3, "max");
  const tl_op *op = low && high ? call->op
                                : tl_op_named(low    ? "maximum"
                                              : high ? "minimum"
                                                     : "positive");
  return apply(call, op, (const int[]){tlua_given(call, 1), low ? low : high, high});
}

static tl_status gelu(tlua_call *call) {
  bool by_tanh =
      tlua_choice_option(call, "approximate", (const char *const[]){"none", "tanh", NULL});
  return apply(call, by_tanh ? tl_op_named("gelu_tanh") : call->op,
               (const int[TL_MAX_OPERANDS]){tlua_given(call, 1)});
}

#define FORMS(body, most, options)                                                    \
  {                                                                                   \
    {NULL, body, TLUA_ANY, most, options}, { NULL, body, TLUA_WRITES, most, options } \
  }

const tlua_function *tlua_op_function(const tl_op *op, bool in_place) {
  static const struct {
    const char *name;
    tlua_function forms[2];
  } rows[] = {{"where", FORMS(where, TLUA_MANY, NULL)},
              {"clip", FORMS(clip, 3, "min max")},
              {"gelu", FORMS(gelu, 1, "approximate")},
              {NULL, FORMS(plain, TLUA_MANY, NULL)}};
  int row = 0;
  while (rows[row].name && strcmp(rows[row].name, tl_op_name(op)) != 0) row++;
  return &rows[row].forms[in_place];
}

tl_status tlua_push_close(tlua_call *call) {
  tl_tolerance tolerance = {tlua_real_option(call, "rtol", 1e-5),
                            tlua_real_option(call, "atol", 1e-8),
                            tlua_flag_option(call, "equal_nan")};
  if (call->count == 1 && lua_istable(call->L, 2) && !call->option_count) call->count = 2; /* {} */
  TLUA_TRY(tlua_coerce_table(call, tlua_given(call, 1)));
  TLUA_TRY(tlua_coerce_table(call, tlua_given(call, 2)));
  tl_tensor **result = tlua_push_result(call);
  return tl_isclose(tlua_operand(call, tlua_given(call, 1)),
                    tlua_operand(call, tlua_given(call, 2)), tolerance, result);
}

static tl_status isclose(tlua_call *call) {
  TLUA_TRY(tlua_push_close(call));
  bool has_tensor = tlua_to_handle(call->L, 1) || tlua_to_handle(call->L, 2);
  return has_tensor ? tlua_note_result(call, TL_OK) : tlua_unwrap_result(call);
}

static tl_status isclose_in_place(tlua_call *call) {
  TLUA_TRY(tlua_push_close(call));
  const tl_tensor *mask = tlua_tensor(call, -1);
  lua_pushvalue(call->L, 1);
  return tl_assign(tlua_tensor(call, 1), tl_of(mask));
}

const tlua_function tlua_elementwise_functions[] = {
    {"isclose", isclose, TLUA_ANY, 2, TLUA_TOLERANCE_OPTIONS},
    {"isclose_", isclose_in_place, TLUA_WRITES, 2, TLUA_TOLERANCE_OPTIONS},
    {0},
};
