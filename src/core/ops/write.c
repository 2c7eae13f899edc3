/* Writes into existing tensors: everything is checked first, so that a refusal changes nothing. */
#include "expr/evaluate.h"
#include "expr/gate.h"
#include "ops/checks.h"
#include "ops/resolve.h"
#include "ops/transfer.h"
#include "tensor/geometry.h"
#include "tensor/scalar.h"

static tl_status check_source(const tl_tensor *target, const tl_tensor *source) {
  if (!source || source == target || tl_broadcasts_to(source, target->lengths, target->ndim))
    return TL_OK;
  return tl_invalid("cannot broadcast %s into %s", tl_shape_text(source).text,
                    tl_shape_text(target).text);
}

static tl_status check_kind(tl_dtype from, tl_dtype to) {
  if (!tl_is_float(from) || tl_is_float(to)) return TL_OK;
  return tl_invalid("cannot write %s values into %s; use astype to convert", tl_dtype_name(from),
                    tl_dtype_name(to));
}

static bool always_fits(tl_dtype from, tl_dtype to) {
  if (from == to || tl_is_float(from)) return true;
  if (tl_is_float(to)) return to != TL_FLOAT16 || tl_highest(from) <= INT16_MAX;
  return tl_lowest(from) >= tl_lowest(to) && tl_highest(from) <= tl_highest(to);
}

static tl_status check_values(const tl_operand *source, tl_dtype to) {
  if (always_fits(source->tensor->dtype, to)) return TL_OK;
  bool found;
  tl_text misfit;
  TL_TRY(tl_find_misfit(source->tensor, to, source->weak, &found, &misfit));
  if (!found) return TL_OK;
  return tl_invalid("%s does not fit %s; use astype to convert", misfit.text, tl_dtype_name(to));
}

static tl_status fill(const tl_tensor *target, tl_scalar value) {
  tl_call call = tl_copy_call(NULL, target->dtype);
  call.device = tl_device_of(target);
  TL_TRY(tl_check_scalar(target->dtype, value));
  tl_store_scalar(target->dtype, value, &call.arguments[0].constant);
  return tl_write(&call, target);
}

tl_status tl_assign(const tl_tensor *target, tl_operand source) {
  TL_TRY(tl_check_writable(target));
  if (!source.tensor) return fill(target, source.number);
  TL_TRY(check_source(target, source.tensor));
  TL_TRY(check_kind(source.tensor->dtype, target->dtype));
  TL_TRY(check_values(&source, target->dtype));
  if (tl_same_view(source.tensor, target)) return TL_OK;
  tl_tensor *copy = NULL;
  TL_TRY(tl_bring(&source, tl_device_of(target), &copy));
  tl_call call = tl_copy_call(source.tensor, target->dtype);
  tl_status status = tl_write(&call, target);
  tl_release(copy);
  return status;
}

static tl_status write_call(const tl_tensor *target, const tl_call *call) {
  TL_TRY(check_kind(call->result, target->dtype));
  if (always_fits(call->result, target->dtype)) return tl_write(call, target);
  tl_tensor *values;
  TL_TRY(tl_compute(call, (tl_room){0}, &values));
  tl_status status = tl_assign(target, tl_of(values));
  tl_release(values);
  return status;
}

tl_status tl_map_into(const tl_tensor *target, const tl_op *op, const tl_operand *operands) {
  TL_TRY(tl_check_writable(target));
  for (int i = 0; i < op->arity; i++) TL_TRY(check_source(target, operands[i].tensor));
  tl_resolved resolved;
  tl_status status = tl_resolve(op, operands, tl_device_of(target), &resolved);
  if (!status) status = write_call(target, &resolved.call);
  tl_forget(&resolved);
  return status;
}
