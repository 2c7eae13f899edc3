/* The steps of a recipe. */
#include "ops/recipe.h"

static const tl_operand nothing;

tl_operand tl_keep(tl_recipe *recipe, tl_status status) {
  if (!status) return tl_of(recipe->made[recipe->count++]);
  recipe->status = status;
  return nothing;
}

tl_operand tl_step3(tl_recipe *recipe, tl_opcode opcode, tl_operand a, tl_operand b, tl_operand c) {
  if (recipe->status) return nothing;
  return tl_keep(recipe, tl_map(&tl_ops[opcode], (tl_operand[]){a, b, c}, tl_next(recipe)));
}

tl_operand tl_step2(tl_recipe *recipe, tl_opcode opcode, tl_operand a, tl_operand b) {
  return tl_step3(recipe, opcode, a, b, nothing);
}

tl_operand tl_step1(tl_recipe *recipe, tl_opcode opcode, tl_operand a) {
  return tl_step3(recipe, opcode, a, nothing, nothing);
}

tl_operand tl_cast_step(tl_recipe *recipe, tl_operand tensor, tl_dtype dtype) {
  if (recipe->status) return nothing;
  if (tensor.tensor->dtype == dtype) return tl_of(tensor.tensor);
  return tl_keep(recipe, tl_astype(tensor.tensor, dtype, tl_next(recipe)));
}

tl_operand tl_reduce_step(tl_recipe *recipe, tl_reduction reduction, tl_operand tensor,
                          tl_over over) {
  if (recipe->status) return nothing;
  return tl_keep(recipe, tl_reduce(reduction, tensor.tensor, over, tl_next(recipe)));
}

tl_operand tl_transposed_step(tl_recipe *recipe, tl_operand matrices) {
  if (recipe->status) return matrices;
  int last = matrices.tensor->ndim - 1;
  return tl_keep(recipe, tl_transpose(matrices.tensor, last - 1, last, tl_next(recipe)));
}

tl_operand tl_matmul_step(tl_recipe *recipe, tl_operand a, tl_operand b) {
  return recipe->status ? a : tl_keep(recipe, tl_matmul(a.tensor, b.tensor, tl_next(recipe)));
}

tl_scalar tl_scalar_step(tl_recipe *recipe, tl_reduction reduction, tl_operand tensor) {
  tl_operand total = tl_reduce_step(recipe, reduction, tensor, (tl_over){TL_ALL_AXES, false});
  tl_scalar value = tl_integer(0);
  if (!recipe->status) recipe->status = tl_item(total.tensor, &value);
  return value;
}

tl_status tl_discard(tl_recipe *recipe) {
  while (recipe->count) tl_release(recipe->made[--recipe->count]);
  return recipe->status;
}

tl_status tl_finish(tl_recipe *recipe, tl_operand last, tl_tensor **result) {
  if (!recipe->status) *result = tl_retain((tl_tensor *)last.tensor);
  return tl_discard(recipe);
}
