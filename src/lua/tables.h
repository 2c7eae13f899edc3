/* Turns numbers and nested tables into tensors, and tensors into nested tables. */
#ifndef TLUA_TABLES_H
#define TLUA_TABLES_H

#include "arguments.h"

/* Pushes a new tensor with the values at an index, which may have tensors among them. With no
 * dtype, they decide it; with one, they must fit it. */
tl_status tlua_push_values(tlua_call *call, int index, const tl_dtype *dtype);

/* Moves the tensor of the result on top of the stack, which no script has seen yet. */
tl_status tlua_move_result(tlua_call *call, tl_device device);

/* Replaces an argument or option that is not a tensor with one, and notes that it is weak. */
tl_status tlua_coerce(tlua_call *call, int index);

/* The same for a table alone: a number stays a number. */
static inline tl_status tlua_coerce_table(tlua_call *call, int index) {
  return index && lua_istable(call->L, index) ? tlua_coerce(call, index) : TL_OK;
}

/* An argument that is a tensor or a number by now. */
tl_operand tlua_operand(const tlua_call *call, int index);

/* Pushes the values of the first argument. */
tl_status tlua_push_nested(tlua_call *call);

#endif
