/* The kernels of running totals. Each total takes its elements strictly in order. */
#ifndef TL_CPU_SCAN_KERNELS_H
#define TL_CPU_SCAN_KERNELS_H

#include "kernels/rows.h"

enum { TL_SCAN_LINES = 2048 }; /* the most in a patch */

/* Lines of elements, with their distances in elements. */
typedef struct {
  int64_t lines, length;
  int64_t step;              /* along a line */
  int64_t in_next, out_next; /* from one line to the next */
} tl_scan_patch;

/* There is a uint64 or float64 total for each line, which carries on from patch to patch. */
typedef void tl_scan_kernel(void *out, const void *in, void *totals, tl_scan_patch patch);

/* By the input's dtype, and then for sums and for products. */
typedef struct {
  tl_scan_kernel *scan[TL_DTYPE_ROWS][2];
} tl_scan_kernels;

#endif
