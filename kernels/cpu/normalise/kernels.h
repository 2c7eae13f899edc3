/* What the kernels that normalise rows offer the engine: a table for each instruction set and float
 * type. A row's results depend on no other row. */
#ifndef TL_CPU_NORMALISE_KERNELS_H
#define TL_CPU_NORMALISE_KERNELS_H

#include <stddef.h>

enum { TL_MOST_ROWS = 32 }; /* in one call */

/* Rows that follow each other with no gaps. */
typedef struct {
  const char *in, *gradient;     /* of the result, for a derivative */
  char *out;                     /* may be exactly one of those */
  const char *weight, *bias;     /* a row each, or NULL */
  char *weight_sums, *bias_sums; /* rows that their gradients are added to, or NULL */
  size_t count, length;
  size_t lead; /* how many elements ahead to prefetch */
  double eps;
} tl_rows;

typedef enum {
  TL_ROWS_SOFTMAX,
  TL_ROWS_LOG_SOFTMAX,
  TL_ROWS_LAYER_NORM,
  TL_ROWS_LAYER_NORM_GRADIENT,
  TL_ROW_KERNELS
} tl_row_kernel;

typedef struct {
  void (*run[TL_ROW_KERNELS])(const tl_rows *rows);
} tl_row_kernels;

#endif
