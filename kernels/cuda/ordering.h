/* The parameters of the kernels that sort, search, count and scan, as the host and they both see
 * them. */
#ifndef TL_CUDA_ORDERING_H
#define TL_CUDA_ORDERING_H

#include "kernels/keys.h"

enum { TL_SORT_SHIFT = 11, TL_SORT_TILE = 1 << TL_SORT_SHIFT };

/* Each row as `count` sorted runs. A run stands for `span` of the row's elements, and holds the
 * first `held` of them in order; the row's last run may have fewer. */
typedef struct {
  void *keys, *positions;
  uint64_t count, span, held, pitch; /* from row to row */
} tl_runs;

/* A pass that leaves one run for each row writes the outputs, of which one may be NULL. */
typedef struct {
  const void *source;
  void *values;
  int64_t *positions;
  uint64_t rows, length;
  int64_t origin;
  tl_coding coding;
  tl_runs from, to;
} tl_sort_parameters;

typedef struct {
  const void *sorted, *values;
  void *found;
  uint64_t length, count, size, kind;
  int64_t origin;
  tl_coding coding;
} tl_search_parameters;

enum { TL_TALLY_TILE = 1 << 14 }; /* the positions that a block takes */

typedef struct {
  const uint64_t *positions;
  uint64_t *totals;
  uint64_t size, bins, origin;
} tl_tally_parameters;

enum { TL_SCAN_ITEMS = 4 }; /* neighbours that a thread takes at once */

/* A team of threads scans each segment of each line. It writes to `output` or, if that is NULL,
 * only leaves its total in `parts`. Once scanned themselves, those say where each segment starts.
 */
typedef struct {
  const void *input;
  void *output, *parts;
  uint64_t length, inner, segments, segment_length, teams, skips_first;
} tl_scan_parameters;

#endif
