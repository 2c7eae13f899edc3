/* Reductions, with any pending source computed inside their loop. */
#ifndef TL_EXPR_FOLD_H
#define TL_EXPR_FOLD_H

#include "tensor/tensor.h"

/* A reduction of a source with elements, which are first cast to `works_in`. */
typedef struct {
  tl_fold fold;
  tl_over over;
  tl_dtype works_in, result;
  double divisor;
} tl_fold_call;

tl_status tl_compute_fold(const tl_fold_call *call, const tl_tensor *source, tl_tensor **result);

#endif
