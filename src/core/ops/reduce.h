/* What the statistics need of the plain reductions. */
#ifndef TL_OPS_REDUCE_H
#define TL_OPS_REDUCE_H

#include "tensor/tensor.h"

/* How many elements go into each result. */
int64_t tl_reduced_count(const tl_tensor *tensor, tl_axes axes);

/* The float64 sum or spread over some axes, divided by a number, and rounded to a float dtype. */
tl_status tl_float_fold(tl_fold kind, const tl_tensor *tensor, tl_over over, double divisor,
                        tl_dtype dtype, tl_tensor **result);

/* The dtype of a statistic of such values. */
static inline tl_dtype tl_float_dtype(tl_dtype dtype) {
  return tl_is_float(dtype) ? dtype : TL_FLOAT64;
}

#endif
