/* The promotion rules of the op rows. */
#include "ops/resolve.h"
#include "base/numbers.h"
#include "ops/recipe.h"
#include "ops/transfer.h"
#include "tensor/scalar.h"

#include <stdio.h>

enum { LONGEST_SHIFT = 64 }; /* every longer count gives the same result */

static bool is_weak(const tl_operand *operand) { return !operand->tensor || operand->weak; }

static tl_kind kind_of(const tl_operand *operand) {
  return operand->tensor ? tl_kind_of(operand->tensor->dtype) : operand->number.kind;
}

/* Lua's bit operators take a float that is a whole number. */
static tl_kind weak_kind_of(const tl_op *op, const tl_operand *operand) {
  bool on_bits = op->rule == TL_RULE_BITWISE || op->rule == TL_RULE_SHIFT;
  return on_bits && !operand->tensor && kind_of(operand) == TL_REAL ? TL_INTEGER : kind_of(operand);
}

static tl_status common_dtype(const tl_op *op, const tl_operand *operands, tl_dtype *common) {
  tl_dtype dtype = TL_BOOL;
  tl_kind weak = TL_BOOLEAN;
  for (int i = op->rule == TL_RULE_SELECT; i < op->arity; i++) {
    if (is_weak(&operands[i]))
      weak = (tl_kind)tl_max(weak, weak_kind_of(op, &operands[i]));
    else if (dtype == TL_BOOL || dtype == operands[i].tensor->dtype)
      dtype = operands[i].tensor->dtype;
    else
      TL_TRY(tl_promote(dtype, operands[i].tensor->dtype, &dtype));
  }
  *common = weak > tl_kind_of(dtype) ? tl_kind_dtype(weak) : dtype;
  return TL_OK;
}

static bool holds_all_of(tl_dtype wide, tl_dtype narrow) {
  if (tl_is_float(wide) || tl_is_float(narrow))
    return tl_is_float(wide) && tl_is_float(narrow) && tl_width(wide) > tl_width(narrow);
  return tl_lowest(wide) <= tl_lowest(narrow) && tl_highest(wide) >= tl_highest(narrow);
}

static tl_status choose_host_form(const tl_op_form *forms, tl_dtype common, tl_call *call) {
  tl_dtype best = forms[common].loop ? common : TL_FLOAT64;
  for (tl_dtype dtype = 0; dtype < TL_DTYPE_COUNT && best != common; dtype++)
    if (forms[dtype].loop && holds_all_of(dtype, common) &&
        (best == TL_FLOAT64 || tl_width(dtype) < tl_width(best)))
      best = dtype;
  if (!forms[best].loop)
    return tl_invalid("has no loop for %s; use astype to convert", tl_dtype_name(common));
  if (call->device != TL_CPU && !forms[best].cuda)
    return tl_fail(TL_UNSUPPORTED, "has no CUDA form for %s, and cannot run on %s",
                   tl_dtype_name(best), tl_device_name(call->device));
  call->dtype = best;
  call->result = tl_is_float(common) ? common : best;
  return TL_OK;
}

static tl_status choose_dtypes(const tl_op *op, const tl_operand *operands, tl_call *call) {
  tl_dtype dtype = TL_BOOL;
  if (op->rule != TL_RULE_LOGICAL) TL_TRY(common_dtype(op, operands, &dtype));
  if (op->rule == TL_RULE_HOST) return choose_host_form(op->definition->forms, dtype, call);
  bool counts =
      op->rule == TL_RULE_ARITHMETIC || op->rule == TL_RULE_DIVISION || op->rule == TL_RULE_SHIFT;
  if (counts && dtype == TL_BOOL) dtype = TL_INT64;
  if (op->rule == TL_RULE_FLOAT && !tl_is_float(dtype)) dtype = TL_FLOAT64;
  if ((op->rule == TL_RULE_BITWISE || op->rule == TL_RULE_SHIFT) && tl_is_float(dtype))
    return tl_invalid("needs integers or masks, not %s; use astype to convert",
                      tl_dtype_name(dtype));
  call->dtype = dtype;
  call->result = op->rule == TL_RULE_TEST ? TL_BOOL : dtype;
  return TL_OK;
}

static bool holds(tl_dtype dtype, tl_dtype source, tl_scalar value, bool wraps) {
  bool past_int64 = source == TL_UINT64 && value.integer < 0;
  if (dtype == TL_UINT64) return wraps || past_int64 || value.integer >= 0;
  return !past_int64 && tl_integer_fits(dtype, value.integer);
}

tl_status tl_find_misfit(const tl_tensor *tensor, tl_dtype dtype, bool wraps, bool *found,
                         tl_text *misfit) {
  tl_recipe recipe = {0};
  *found = false;
  for (tl_reduction end = TL_MIN; end <= TL_MAX && tensor->size && !*found; end++) {
    tl_scalar value = tl_scalar_step(&recipe, end, tl_of(tensor));
    *found = !holds(dtype, tensor->dtype, value, wraps);
    if (*found)
      snprintf(misfit->text, sizeof misfit->text,
               tensor->dtype == TL_UINT64 ? "%" PRIu64 : "%" PRId64, value.integer);
  }
  return tl_discard(&recipe);
}

static bool can_overflow(tl_dtype dtype) {
  return dtype == TL_FLOAT16 || (tl_kind_of(dtype) == TL_INTEGER && tl_width(dtype) < 8);
}

/* A weak integer outside the dtype is an error, unless the answer is still well defined. */
static tl_status fit_weak(const tl_operand *operand, tl_call *call) {
  if (kind_of(operand) != TL_INTEGER || !can_overflow(call->dtype)) return TL_OK;
  bool found = !operand->tensor && !tl_integer_fits(call->dtype, operand->number.integer);
  tl_text misfit;
  if (found) misfit = tl_scalar_text(operand->number);
  if (operand->tensor) TL_TRY(tl_find_misfit(operand->tensor, call->dtype, true, &found, &misfit));
  if (!found) return TL_OK;
  bool widens = call->op->rule == TL_RULE_TEST || call->op->rule == TL_RULE_FLOAT;
  if (!widens || call->op == &tl_ops[TL_OP_nextafter]) /* whose step is that of its dtype */
    return tl_invalid("%s does not fit %s; use astype to convert", misfit.text,
                      tl_dtype_name(call->dtype));
  call->dtype = tl_kind_dtype(tl_kind_of(call->dtype));
  return TL_OK;
}

static tl_status take(const tl_operand *operand, tl_dtype dtype, tl_argument *argument) {
  argument->tensor = operand->tensor;
  argument->dtype = dtype;
  if (operand->tensor) return TL_OK;
  if (operand->number.kind == TL_REAL && tl_kind_of(dtype) == TL_INTEGER)
    TL_TRY(tl_check_scalar(dtype, operand->number));
  tl_store_scalar(dtype, operand->number, &argument->constant);
  return TL_OK;
}

static tl_status take_condition(const tl_operand *operand, tl_argument *argument) {
  if (kind_of(operand) == TL_BOOLEAN) return take(operand, TL_BOOL, argument);
  return tl_invalid("the condition must be a bool mask, not %s; compare it, as with :ne(0)",
                    operand->tensor ? tl_dtype_name(operand->tensor->dtype) : "a number");
}

/* Kernels take counts signed, at the width of what is shifted. Clamping makes any count fit. */
static tl_status take_count(tl_operand count, tl_resolved *resolved) {
  tl_dtype dtype = tl_signed_of_width(tl_width(resolved->call.dtype));
  tl_argument *argument = &resolved->call.arguments[1];
  if (!count.tensor) {
    TL_TRY(tl_check_scalar(TL_INT64, count.number));
    double value = tl_as_double(count.number);
    count.number = tl_integer(value < -LONGEST_SHIFT  ? -LONGEST_SHIFT
                              : value > LONGEST_SHIFT ? LONGEST_SHIFT
                                                      : (int64_t)value);
  } else if (tl_highest(count.tensor->dtype) > tl_highest(dtype)) {
    int64_t lowest = tl_is_unsigned(count.tensor->dtype) ? 0 : -LONGEST_SHIFT;
    tl_operand bounded[] = {tl_of(count.tensor), tl_number(tl_integer(lowest)),
                            tl_number(tl_integer(LONGEST_SHIFT))};
    TL_TRY(tl_map(&tl_ops[TL_OP_clip], bounded, &resolved->made[resolved->made_count]));
    count.tensor = resolved->made[resolved->made_count++];
  }
  return take(&count, dtype, argument);
}

__attribute__((noinline)) static tl_status check_divisor(const tl_operand *operands) {
  if (operands[0].tensor && operands[0].tensor->size == 0) return TL_OK;
  tl_recipe recipe = {0};
  bool nonzero = operands[1].tensor ? tl_scalar_step(&recipe, TL_ALL, operands[1]).integer
                                    : operands[1].number.integer;
  TL_TRY(tl_discard(&recipe));
  return nonzero ? TL_OK : tl_invalid("integer division by zero");
}

/* The commonest call needs none of the rules: float arithmetic on one dtype. */
static bool resolve_plainly(const tl_op *op, const tl_operand *operands, tl_call *call) {
  if (op->rule > TL_RULE_FLOAT || is_weak(&operands[0])) return false;
  tl_dtype dtype = call->dtype = call->result = operands[0].tensor->dtype;
  for (int i = 0; i < op->arity; i++) {
    const tl_tensor *tensor = operands[i].tensor;
    if (tensor ? tensor->dtype != dtype || tl_device_of(tensor) != call->device
               : operands[i].number.kind != TL_REAL)
      return false;
    if (!tl_is_float(dtype) || take(&operands[i], dtype, &call->arguments[i])) return false;
  }
  return true;
}

static tl_status apply_rules(const tl_op *op, const tl_operand *operands, tl_resolved *resolved) {
  tl_call *call = &resolved->call;
  int first = op->rule == TL_RULE_SELECT, end = op->rule == TL_RULE_SHIFT ? 1 : op->arity;
  if (!operands[0].tensor) TL_TRY(tl_init());
  TL_TRY(choose_dtypes(op, operands, call));
  for (int i = first; i < end; i++)
    if (is_weak(&operands[i])) TL_TRY(fit_weak(&operands[i], call));
  for (int i = first; i < end; i++) TL_TRY(take(&operands[i], call->dtype, &call->arguments[i]));
  switch (op->rule) {
  case TL_RULE_SELECT: return take_condition(&operands[0], &call->arguments[0]);
  case TL_RULE_SHIFT: return take_count(operands[1], resolved);
  case TL_RULE_DIVISION: return tl_is_float(call->dtype) ? TL_OK : check_divisor(operands);
  default: return TL_OK;
  }
}

/* Weak operands were checked where they were, and only now move. */
static tl_status bring_arguments(const tl_operand *operands, tl_resolved *resolved) {
  for (int i = 0; i < resolved->call.arity; i++) {
    tl_operand operand = {resolved->call.arguments[i].tensor, .weak = operands[i].weak};
    tl_tensor *copy = NULL;
    TL_TRY(tl_bring(&operand, resolved->call.device, &copy));
    if (copy) resolved->call.arguments[i].tensor = resolved->made[resolved->made_count++] = copy;
  }
  return TL_OK;
}

tl_status tl_resolve(const tl_op *op, const tl_operand *operands, tl_device device,
                     tl_resolved *resolved) {
  resolved->made_count = 0;
  resolved->call.op = op;
  resolved->call.arity = op->arity;
  resolved->call.device = device;
  if (resolve_plainly(op, operands, &resolved->call)) return TL_OK;
  TL_TRY(apply_rules(op, operands, resolved));
  return bring_arguments(operands, resolved);
}
