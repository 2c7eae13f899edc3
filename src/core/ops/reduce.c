/* The reductions that take one pass: their dtypes, and what they give for no elements. */
#include "ops/reduce.h"
#include "expr/fold.h"
#include "ops/checks.h"

int64_t tl_reduced_count(const tl_tensor *tensor, tl_axes axes) {
  int64_t count = 1;
  for (int axis = 0; axis < tensor->ndim; axis++)
    if (axes >> axis & 1) count *= tensor->lengths[axis];
  return count;
}

static tl_status fold_nothing(const tl_fold_call *call, const tl_tensor *tensor,
                              tl_tensor **result) {
  tl_shape shape = {0};
  for (int axis = 0; axis < tensor->ndim; axis++) {
    bool reduced = call->over.axes >> axis & 1;
    if (!reduced || call->over.keepdims)
      shape.lengths[shape.ndim++] = reduced ? 1 : tensor->lengths[axis];
  }
  double identity = call->fold == TL_FOLD_PROD || call->fold == TL_FOLD_MIN;
  return tl_full(&shape, tl_real(identity / call->divisor),
                 (tl_type){call->result, tl_device_of(tensor)}, result);
}

static tl_status fold(tl_fold_call call, const tl_tensor *tensor, tl_tensor **result) {
  TL_TRY(tl_check_axes(tensor, &call.over.axes));
  return tensor->size ? tl_compute_fold(&call, tensor, result)
                      : fold_nothing(&call, tensor, result);
}

tl_status tl_float_fold(tl_fold kind, const tl_tensor *tensor, tl_over over, double divisor,
                        tl_dtype dtype, tl_tensor **result) {
  tl_dtype works_in = tl_working_dtype(tl_float_dtype(tensor->dtype));
  return fold((tl_fold_call){kind, over, works_in, dtype, divisor}, tensor, result);
}

static tl_dtype widened(tl_dtype dtype) {
  return tl_is_float(dtype) ? dtype : tl_is_unsigned(dtype) ? TL_UINT64 : TL_INT64;
}

static tl_status extreme(tl_fold_call call, const tl_tensor *tensor, tl_tensor **result) {
  if (tl_reduced_count(tensor, call.over.axes)) return fold(call, tensor, result);
  return tl_invalid("there are no elements to choose from in the shape %s",
                    tl_shape_text(tensor).text);
}

tl_status tl_reduce(tl_reduction reduction, const tl_tensor *tensor, tl_over over,
                    tl_tensor **result) {
  tl_dtype dtype = tensor->dtype, works_in = tl_working_dtype(dtype);
#define CALL(name, works_in, gives) ((tl_fold_call){TL_FOLD_##name, over, works_in, gives, 1})
  switch (reduction) {
  case TL_SUM: return fold(CALL(SUM, works_in, widened(dtype)), tensor, result);
  case TL_PROD: return fold(CALL(PROD, works_in, widened(dtype)), tensor, result);
  case TL_MIN: return extreme(CALL(MIN, works_in, dtype), tensor, result);
  case TL_MAX: return extreme(CALL(MAX, works_in, dtype), tensor, result);
  case TL_ARGMIN: return extreme(CALL(ARGMIN, works_in, TL_INT64), tensor, result);
  case TL_ARGMAX: return extreme(CALL(ARGMAX, works_in, TL_INT64), tensor, result);
  case TL_ANY: return fold(CALL(MAX, TL_BOOL, TL_BOOL), tensor, result);
  case TL_ALL: return fold(CALL(MIN, TL_BOOL, TL_BOOL), tensor, result);
  case TL_COUNT_NONZERO: return fold(CALL(SUM, TL_BOOL, TL_INT64), tensor, result);
  case TL_MEAN:
    return tl_float_fold(TL_FOLD_SUM, tensor, over, (double)tl_reduced_count(tensor, over.axes),
                         tl_float_dtype(dtype), result);
  }
#undef CALL
  return tl_invalid("there is no reduction %d", reduction);
}
