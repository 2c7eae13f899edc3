/* Brings numbers and weak operands to the dtype and device of their neighbours. */
#include "ops/order/steps.h"
#include "ops/resolve.h"

/* A weak operand's copy on the device goes with the call, so the recipe takes a reference. */
static tl_operand argument_step(tl_recipe *r, const tl_call *call, int index) {
  const tl_argument *argument = &call->arguments[index];
  tl_type type = {call->dtype, call->device};
  if (!argument->tensor)
    return tl_keep(r, tl_copy_from(&argument->constant, &(tl_shape){0}, type, tl_next(r)));
  if (argument->tensor->dtype != type.dtype)
    return tl_cast_step(r, tl_of(argument->tensor), type.dtype);
  return tl_keep(r, tl_alias(argument->tensor, tl_next(r)));
}

void tl_match_steps(tl_recipe *r, tl_opcode opcode, tl_operand pair[2]) {
  if (r->status) return;
  int leader = !pair[0].tensor || (pair[0].weak && pair[1].tensor);
  tl_device device = pair[leader].tensor ? tl_device_of(pair[leader].tensor) : TL_CPU;
  tl_resolved resolved;
  r->status = tl_resolve(&tl_ops[opcode], pair, device, &resolved);
  for (int i = 0; i < 2 && !r->status; i++) pair[i] = argument_step(r, &resolved.call, i);
  tl_forget(&resolved);
}
