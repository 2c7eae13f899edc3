/* Gets a CPU tensor's rows ready for the kernels that normalise them. */
#ifndef TL_OPS_ROWS_H
#define TL_OPS_ROWS_H

#include "cpu/normalise.h"
#include "ops/recipe.h"

/* A new tensor with a dense layout of the source's shape, for a kernel's results. `values` gets the
 * source's elements in that layout and dtype: its own if they lie so, or else a copy in the new
 * tensor, for the kernel to overwrite. */
tl_operand tl_rows_step(tl_recipe *recipe, const tl_tensor *source, const tl_layout *layout,
                        tl_dtype dtype, const char **values);

#endif
