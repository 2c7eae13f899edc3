/* The kernels of running totals. Each total takes its elements strictly in order. */
#ifndef TL_CPU_SCAN_KERNELS_H
#define TL_CPU_SCAN_KERNELS_H

#include "kernels/rows.h"

enum { TL_SCAN_ABREAST = 4 }; /* lines that are best given together */

typedef enum {
  TL_SCAN_SUM,
  TL_SCAN_PRODUCT,
  TL_SCAN_SUM_ALONE, /* writes no output; this and the next take steps of 1 */
  TL_SCAN_FROM_BASE  /* sums from nothing, and adds the given total to each output */
} tl_scan_kind;

/* Lines of elements, with their distances in elements. */
typedef struct {
  int64_t lines, length;
  int64_t step;              /* along a line */
  int64_t in_next, out_next; /* from one line to the next */
} tl_scan_patch;

/* There is a uint64 or float64 total for each line, which carries on from patch to patch. */
typedef void tl_scan_kernel(void *out, const void *in, void *totals, tl_scan_patch patch,
                            tl_scan_kind kind);

typedef struct {
  tl_scan_kernel *scan[TL_DTYPE_ROWS]; /* by the input's dtype */
} tl_scan_kernels;

#endif
