/* What the functions built on the factorisations need of them. */
#ifndef TL_OPS_FACTORISE_H
#define TL_OPS_FACTORISE_H

#include "tensor/tensor.h"

tl_status tl_check_square(const tl_tensor *a);

/* Checks the sides of a x = b, and gives their batch and the dtype of x. */
tl_status tl_check_system(const tl_tensor *a, const tl_tensor *b, tl_shape *batch, tl_dtype *dtype);

/* Gives R and Q'b, for the reduced QR of a. */
tl_status tl_triangulate_system(const tl_tensor *a, const tl_tensor *b, tl_tensor *results[2]);

#endif
