/* What the other products need of matmul. */
#ifndef TL_OPS_MATMUL_H
#define TL_OPS_MATMUL_H

#include "expr/product.h"
#include "ops/recipe.h"

/* Checks that the two are on one device, and gives the dtype of their product. */
tl_status tl_product_dtype(const tl_tensor *a, const tl_tensor *b, tl_dtype *dtype);

/* The tensor, stored, in the dtype that its device multiplies in for such a product. A pending
 * plain copy, as tl.grad makes of what it keeps, is read from its original and stays unmade. */
const tl_tensor *tl_factor_step(tl_recipe *recipe, const tl_tensor *tensor, tl_dtype dtype);

/* The axes that a product is repeated over, with each tensor's strides along them. */
typedef struct {
  int64_t length, out, a, b;
} tl_batch_axis;

typedef struct {
  int ndim;
  tl_batch_axis axes[TL_MAX_AXES];
} tl_batch;

/* Adds an axis inside those so far. */
void tl_add_batch_axis(tl_batch *batch, tl_batch_axis axis);

/* Runs a product of one matrix at each position of the batch, which it changes. */
tl_status tl_multiply_each(tl_product product, tl_batch *batch);

#endif
