/* The Lua side of every op row: a function, an in-place form, and for some an operator. */
#include "elementwise.h"
#include "collector.h"
#include "tables.h"

static tl_status unwrap_result(tlua_call *call) {
  tl_scalar value;
  TLUA_TRY(tl_item(tlua_tensor(call, -1), &value));
  tlua_push_scalar(call->L, value);
  return TL_OK;
}

/* Applies an op to the values at these stack indices. Numbers alone give a number. */
static tl_status apply(tlua_call *call, const tl_op *op, const int *indices) {
  int arity = tl_op_arity(op);
  tl_operand operands[TL_MAX_OPERANDS];
  for (int i = 0; i < arity; i++) TLUA_TRY(tlua_coerce_table(call, indices[i]));
  tl_tensor **result = call->function->receiver == TLUA_WRITES ? NULL : tlua_push_result(call);
  bool has_tensor = false;
  for (int i = 0; i < arity; i++) {
    operands[i] = tlua_operand(call, indices[i]);
    has_tensor |= operands[i].tensor != NULL;
  }
  if (!result) {
    lua_pushvalue(call->L, 1);
    return tl_map_into(operands[0].tensor, op, operands);
  }
  TLUA_TRY(tl_map(op, operands, result));
  if (!has_tensor) return unwrap_result(call);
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
  return has_tensor ? tlua_note_result(call, TL_OK) : unwrap_result(call);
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
