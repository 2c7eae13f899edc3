/* Steps of recipes that bring tensors into the form that expr/ordering.h asks for. */
#ifndef TL_OPS_ORDER_STEPS_H
#define TL_OPS_ORDER_STEPS_H

#include "expr/ordering.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "ops/recipe.h"

/* The values in a stored, row-major tensor, which may be the one given. */
static inline tl_operand tl_stored_step(tl_recipe *r, tl_operand values) {
  if (r->status) return values;
  if (!values.tensor->contiguous) return tl_keep(r, tl_clone(values.tensor, tl_next(r)));
  r->status = tl_eval(values.tensor);
  return tl_of(values.tensor);
}

/* A tensor beside another, whose every element the caller is about to write. */
static inline tl_operand tl_output_step(tl_recipe *r, const tl_shape *shape, tl_dtype dtype,
                                        const tl_tensor *beside) {
  if (r->status) return (tl_operand){0};
  return tl_keep(r, tl_allocate(shape, tl_type_beside(beside, dtype), tl_next(r)));
}

static inline tl_operand tl_reshape_step(tl_recipe *r, tl_operand values, const tl_shape *shape) {
  return r->status ? values : tl_keep(r, tl_reshape(values.tensor, shape, tl_next(r)));
}

static inline tl_operand tl_flat_step(tl_recipe *r, tl_operand values) {
  if (r->status || values.tensor->ndim == 1) return values;
  return tl_reshape_step(r, values, &(tl_shape){1, {values.tensor->size}});
}

static inline tl_operand tl_narrow_step(tl_recipe *r, tl_operand values, int axis, int64_t start,
                                        int64_t length) {
  return r->status ? values : tl_keep(r, tl_narrow(values.tensor, axis, start, length, tl_next(r)));
}

static inline tl_operand tl_device_step(tl_recipe *r, tl_operand values, tl_device device) {
  if (r->status || tl_device_of(values.tensor) == device) return values;
  return tl_keep(r, tl_to(values.tensor, device, tl_next(r)));
}

/* Makes two operands tensors, of the dtype and on the device that an op on them would use. */
void tl_match_steps(tl_recipe *r, tl_opcode opcode, tl_operand pair[2]);

/* Hands out one of several results, if it is wanted. Every step must have been taken. */
static inline void tl_give(const tl_recipe *r, tl_operand made, tl_tensor **result) {
  if (!r->status && result) *result = tl_retain((tl_tensor *)made.tensor);
}

#endif
