/* Writes into existing tensors: everything is checked first, so that a refusal changes nothing. */
#include "expr/gate.h"
#include "ops/checks.h"
#include "ops/resolve.h"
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

tl_status tl_assign(const tl_tensor *target, tl_operand source) {
  tl_call call = tl_copy_call(source.tensor, target->dtype);
  TL_TRY(tl_check_writable(target));
  if (source.tensor) {
    TL_TRY(check_source(target, source.tensor));
    TL_TRY(check_kind(source.tensor->dtype, target->dtype));
    TL_TRY(check_values(&source, target->dtype));
    if (tl_same_view(source.tensor, target)) return TL_OK;
  } else {
    TL_TRY(tl_check_scalar(target->dtype, source.number));
    tl_store_scalar(target->dtype, source.number, &call.arguments[0].constant);
  }
  return tl_write(&call, target);
}

static tl_status write_call(const tl_tensor *target, const tl_call *call,
                            const tl_operand *operands) {
  TL_TRY(check_kind(call->result, target->dtype));
  if (always_fits(call->result, target->dtype)) return tl_write(call, target);
  tl_tensor *values;
  TL_TRY(tl_map(call->op, operands, &values));
  tl_status status = tl_assign(target, tl_of(values));
  tl_release(values);
  return status;
}

tl_status tl_map_into(const tl_tensor *target, const tl_op *op, const tl_operand *operands) {
  TL_TRY(tl_check_writable(target));
  for (int i = 0; i < op->arity; i++) TL_TRY(check_source(target, operands[i].tensor));
  tl_resolved resolved;
  TL_TRY(tl_resolve(op, operands, &resolved));
  tl_status status = write_call(target, &resolved.call, operands);
  tl_release(resolved.counts);
  return status;
}
