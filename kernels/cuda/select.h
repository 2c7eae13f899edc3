/* The parameters of the kernels for positions and masks. */
#ifndef TL_CUDA_SELECT_H
#define TL_CUDA_SELECT_H

#include "kernels/lookup.h"

typedef struct {
  void *table, *dense;
  const void *positions;
  int64_t *found_bad;          /* NULL if the positions have been checked */
  const int64_t *keys, *order; /* for a write that has to keep the loop's order */
  uint64_t size, key_count;
  int64_t dense_stride; /* 0 for a single value */
  int position_width, ndim;
  tl_numbering numbering;
  tl_lookup_axis axes[TL_LOOKUP_AXES];
} tl_lookup_parameters;

typedef struct {
  const uint8_t *mask;
  int64_t *ends;
  const void *elements; /* NULL for their places */
  void *output;
  int64_t size, blocks, origin;
} tl_mask_parameters;

#endif
