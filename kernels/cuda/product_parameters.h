/* The parameter of the kernel in product.cuh. Strides are in elements. */
#ifndef TL_CUDA_PRODUCT_PARAMETERS_H
#define TL_CUDA_PRODUCT_PARAMETERS_H

#include <stdint.h>

typedef struct {
  void *data;
  int64_t row_stride, column_stride, stride;
} tl_device_matrices;

typedef struct {
  tl_device_matrices out, a, b;
  uint64_t size, rows, columns, depth, adds;
} tl_product_parameters;

#endif
