/* Elementwise ops that give a new tensor. */
#include "expr/evaluate.h"
#include "ops/recipe.h"
#include "ops/resolve.h"
#include "tensor/geometry.h"

static tl_device device_among(const tl_operand *operands, int count) {
  tl_device weak = TL_CPU;
  for (int i = 0; i < count; i++) {
    if (!operands[i].tensor) continue;
    if (!operands[i].weak) return tl_device_of(operands[i].tensor);
    weak = tl_device_of(operands[i].tensor);
  }
  return weak;
}

tl_status tl_map_packed(const tl_op *op, const tl_operand *operands, tl_room room,
                        tl_tensor **result) {
  tl_resolved resolved;
  tl_status status = tl_resolve(op, operands, device_among(operands, op->arity), &resolved);
  if (!status) status = tl_compute(&resolved.call, room, result);
  tl_forget(&resolved);
  return status;
}

tl_status tl_map(const tl_op *op, const tl_operand *operands, tl_tensor **result) {
  return tl_map_packed(op, operands, (tl_room){0}, result);
}

tl_status tl_astype(const tl_tensor *tensor, tl_dtype dtype, tl_tensor **result) {
  tl_call call = tl_copy_call(tensor, dtype);
  return tl_compute(&call, (tl_room){0}, result);
}

tl_status tl_clone(const tl_tensor *tensor, tl_tensor **result) {
  tl_call call = tl_copy_call(tensor, tensor->dtype);
  tl_layout layout;
  TL_TRY(tl_dense_layout(tensor->lengths, tensor->ndim, NULL, &layout));
  return tl_compute_now(&call, &layout, result);
}

/* Integers would wrap when subtracted, and the 16-bit floats would lose a small tolerance. */
static tl_operand measurable(tl_recipe *recipe, tl_operand operand) {
  if (!operand.tensor) return operand;
  tl_dtype dtype = operand.tensor->dtype;
  tl_operand wide =
      tl_cast_step(recipe, operand, tl_is_float(dtype) ? tl_working_dtype(dtype) : TL_FLOAT64);
  wide.weak = operand.weak;
  return wide;
}

/* Steps on a weak operand alone would run on the CPU, so beside a GPU's tensor it moves first. */
static tl_operand beside(tl_recipe *recipe, tl_operand operand, tl_device device) {
  if (recipe->status || device == TL_CPU || (operand.tensor && !operand.weak)) return operand;
  if (!operand.tensor) operand = tl_step1(recipe, TL_OP_positive, operand);
  if (!recipe->status) operand = tl_keep(recipe, tl_to(operand.tensor, device, tl_next(recipe)));
  operand.weak = true;
  return operand;
}

tl_status tl_isclose(tl_operand a, tl_operand b, tl_tolerance tolerance, tl_tensor **result) {
  if (!(tolerance.relative >= 0 && tolerance.absolute >= 0))
    return tl_invalid("tolerances must not be negative or NaN, got %g and %g", tolerance.relative,
                      tolerance.absolute);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_device device = device_among((tl_operand[]){a, b}, 2);
  a = beside(r, measurable(r, a), device);
  b = beside(r, measurable(r, b), device);
  tl_operand gap = tl_step1(r, TL_OP_abs, tl_step2(r, TL_OP_sub, a, b));
  tl_operand allowed =
      tl_step2(r, TL_OP_mul, tl_step1(r, TL_OP_abs, b), tl_constant(tolerance.relative));
  allowed = tl_step2(r, TL_OP_add, allowed, tl_constant(tolerance.absolute));
  tl_operand near = tl_step2(r, TL_OP_le, gap, allowed);
  near = tl_step2(r, TL_OP_band, near, tl_step1(r, TL_OP_isfinite, b));
  near = tl_step2(r, TL_OP_bor, near, tl_step2(r, TL_OP_eq, a, b));
  if (!tolerance.equal_nan) return tl_finish(r, near, result);
  tl_operand a_is_nan = tl_step1(r, TL_OP_isnan, a);
  tl_operand both = tl_step2(r, TL_OP_band, a_is_nan, tl_step1(r, TL_OP_isnan, b));
  return tl_finish(r, tl_step2(r, TL_OP_bor, near, both), result);
}

/* No dtype holds both uint64 and a signed integer, but they agree wherever neither is negative. */
static tl_operand equal_elements(tl_recipe *recipe, const tl_tensor *a, const tl_tensor *b) {
  if (b->dtype == TL_UINT64 && a->dtype != TL_UINT64) return equal_elements(recipe, b, a);
  if (a->dtype != TL_UINT64 || tl_lowest(b->dtype) == 0)
    return tl_step2(recipe, TL_OP_eq, tl_of(a), tl_of(b));
  tl_operand same = tl_step2(recipe, TL_OP_eq, tl_of(a), tl_cast_step(recipe, tl_of(b), TL_UINT64));
  return tl_step2(recipe, TL_OP_gt, same, tl_step1(recipe, TL_OP_signbit, tl_of(b)));
}

tl_status tl_equal(const tl_tensor *a, const tl_tensor *b, bool *equal) {
  tl_recipe recipe = {0};
  *equal =
      tl_same_shape(a, b) && tl_scalar_step(&recipe, TL_ALL, equal_elements(&recipe, a, b)).integer;
  return tl_discard(&recipe);
}
