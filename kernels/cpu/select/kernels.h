/* What the kernels for positions and masks offer the engine. */
#ifndef TL_CPU_SELECT_KERNELS_H
#define TL_CPU_SELECT_KERNELS_H

#include "kernels/lookup.h"
#include "kernels/rows.h"

#include <stdbool.h>
#include <stddef.h>

/* A place in a loop over positions, which are uint8, int32 or int64. Axis 0 is the innermost. */
typedef struct {
  const char *positions;
  int position_width, ndim;
  tl_numbering numbering;
  tl_lookup_axis axes[TL_LOOKUP_AXES];
  int64_t along[TL_LOOKUP_AXES];
  int64_t table_offset, position_offset; /* of the start of the current row */
} tl_walk;

/* Runs of `length` elements, each at an offset into the table and next in a dense tensor. Offsets
 * and strides are in bytes. The dense tensor's strides are 0 if it is a single value. */
typedef struct {
  char *table, *dense;
  const int64_t *offsets;
  int64_t count, length;
  int64_t table_stride, dense_stride;
  int width;
  bool are_far; /* from each other, and so likely to miss the cache */
} tl_runs;

typedef void tl_runs_kernel(const tl_runs *runs);

/* Copies the elements where a mask is true, or if there are none their positions from `first`. */
typedef struct {
  char *out;
  const char *elements;
  const uint8_t *mask;
  int64_t count, first;
  int width;
} tl_sieve;

typedef struct {
  /* Gives the offsets of the next steps, and whether their positions were all good. */
  bool (*locate)(tl_walk *walk, int64_t *offsets, int64_t count);
  tl_runs_kernel *read, *write, *add[TL_DTYPE_ROWS];
  int64_t (*count)(const uint8_t *mask, int64_t count);
  void (*sift)(const tl_sieve *sieve);
} tl_select_kernels;

#endif
