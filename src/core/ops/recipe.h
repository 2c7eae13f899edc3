/* Writes an op that is made of other ops as a plain sequence of steps. After a step fails the rest
 * do nothing, and tl_finish reports the failure. The recipe owns what its steps make. */
#ifndef TL_OPS_RECIPE_H
#define TL_OPS_RECIPE_H

#include "expr/call.h"

enum { TL_MAX_STEPS = 24 };

typedef struct {
  tl_status status;
  int count;
  tl_tensor *made[TL_MAX_STEPS];
} tl_recipe;

/* For a step that is any other function: `tl_keep(recipe, tl_flip(t, axes, tl_next(recipe)))`. Its
 * tensors must come from steps that are known to have worked. */
static inline tl_tensor **tl_next(tl_recipe *recipe) { return &recipe->made[recipe->count]; }
tl_operand tl_keep(tl_recipe *recipe, tl_status status);

tl_operand tl_step1(tl_recipe *recipe, tl_opcode opcode, tl_operand a);
tl_operand tl_step2(tl_recipe *recipe, tl_opcode opcode, tl_operand a, tl_operand b);
tl_operand tl_step3(tl_recipe *recipe, tl_opcode opcode, tl_operand a, tl_operand b, tl_operand c);

/* Gives the tensor itself if it has the dtype already. */
tl_operand tl_cast_step(tl_recipe *recipe, tl_operand tensor, tl_dtype dtype);
tl_operand tl_reduce_step(tl_recipe *recipe, tl_reduction reduction, tl_operand tensor,
                          tl_over over);
tl_operand tl_transposed_step(tl_recipe *recipe, tl_operand matrices);
tl_operand tl_matmul_step(tl_recipe *recipe, tl_operand a, tl_operand b);

/* Reduces a tensor to one number, or gives 0 after a failure. */
tl_scalar tl_scalar_step(tl_recipe *recipe, tl_reduction reduction, tl_operand tensor);

/* Both release what the recipe made; the first keeps one step's tensor as the result. */
tl_status tl_finish(tl_recipe *recipe, tl_operand last, tl_tensor **result);
tl_status tl_discard(tl_recipe *recipe);

static inline tl_operand tl_constant(double value) { return tl_number(tl_real(value)); }

#endif
