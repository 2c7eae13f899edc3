/* What a device does for a matrix product. */
#ifndef TL_EXPR_PRODUCT_H
#define TL_EXPR_PRODUCT_H

#include "base/library.h"
#include "tensor/tensor.h"

/* Matrices in a stored tensor's memory, each `stride` elements past the one before. */
typedef struct {
  const tl_storage *storage;
  char *data;
  int64_t row_stride, column_stride, stride;
} tl_matrices;

/* out = a b, or with `adds` out + a b, for each of `count` matrices. No length is 0. The output's
 * rows are dense, and nothing else refers to it. On the CPU the dtype has 32 or 64 bits; a GPU
 * takes the 16-bit floats too. */
typedef struct {
  tl_matrices out, a, b;
  int64_t count, rows, columns, depth;
  tl_dtype dtype;
  bool adds;
} tl_product;

static inline tl_matrices tl_matrices_in(const tl_tensor *tensor, int64_t row_stride,
                                         int64_t column_stride) {
  return (tl_matrices){tensor->storage, tl_element_at(tensor, 0), row_stride, column_stride, 0};
}

/* How BLAS would take a matrix: as it is or transposed, with the leading dimension. That is 0 if it
 * cannot take it without a copy. */
typedef struct {
  int leading;
  bool is_transposed;
} tl_blas_form;

static inline tl_blas_form tl_blas_form_of(const tl_matrices *matrix, int64_t rows,
                                           int64_t columns) {
  int64_t down = rows == 1 ? columns : matrix->row_stride;
  int64_t across = columns == 1 ? rows : matrix->column_stride;
  if ((columns == 1 || across == 1) && down >= columns && down <= INT32_MAX)
    return (tl_blas_form){(int)down, false};
  if ((rows == 1 || down == 1) && across >= rows && across <= INT32_MAX)
    return (tl_blas_form){(int)across, true};
  return (tl_blas_form){0, false};
}

tl_status tl_cpu_multiply(const tl_product *product);
TL_OPTIONAL tl_status tl_cuda_multiply(const tl_product *product);

#endif
