/* The first step of every creating function. */
#ifndef TL_OPS_CREATE_H
#define TL_OPS_CREATE_H

#include "tensor/tensor.h"

/* Starts the runtime, and the device, if that has not been done. */
tl_status tl_check_type(tl_type type);

/* A row-major tensor whose every element the caller is about to write. */
tl_status tl_allocate(const tl_shape *shape, tl_type type, tl_tensor **result);

#endif
