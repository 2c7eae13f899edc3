/* Moves single numbers in and out of elements. */
#ifndef TL_TENSOR_SCALAR_H
#define TL_TENSOR_SCALAR_H

#include "tensor/dtype.h"

tl_scalar tl_load_scalar(tl_dtype dtype, const void *element);

/* Floats round and integers wrap. A float for an integer dtype must pass tl_check_scalar. */
void tl_store_scalar(tl_dtype dtype, tl_scalar value, void *element);

/* Whether an integer is within the dtype's range. Any fits uint64, which takes them wrapped. */
bool tl_integer_fits(tl_dtype dtype, int64_t value);

/* Refuses a number that the dtype cannot hold but for rounding between floats. */
tl_status tl_check_scalar(tl_dtype dtype, tl_scalar value);

tl_text tl_scalar_text(tl_scalar value);

static inline double tl_as_double(tl_scalar value) {
  return value.kind == TL_REAL ? value.real : (double)value.integer;
}

#endif
