/* What a device does for sorting, searching and running totals. Every tensor here is stored and
 * row-major and has elements, and every output is new. */
#ifndef TL_EXPR_ORDERING_H
#define TL_EXPR_ORDERING_H

#include "base/library.h"
#include "kernels/keys.h"
#include "tensor/tensor.h"

/* Sorts each row of the source, and keeps its start. One of the outputs may be NULL. */
typedef struct {
  const tl_tensor *source, *values, *positions;
  int64_t rows, length, kept, origin;
  tl_coding coding;
} tl_sorting;

/* Finds the elements that would have some ranks if each row were sorted, or NaN if it has any. */
typedef struct {
  const tl_tensor *source, *picked; /* which has an axis for the ranks, and then one for the rows */
  int64_t rows, length, count;
  const int64_t *ranks;
  tl_coding coding;
} tl_picking;

/* Looks for each row's `count` values in a sorted row of the same dtype. */
typedef struct {
  const tl_tensor *sorted, *values, *found;
  int64_t rows, length, count, origin;
  tl_search_kind kind;
  tl_coding coding;
} tl_searching;

/* Adds up the weights, or ones, of the elements in each bin. Without edges the source holds
 * positions, which have been checked. */
typedef struct {
  const tl_tensor *source, *weights, *edges, *totals;
  bool has_equal_bins;
  int64_t origin;
} tl_counting;

/* Running totals along the middle of three axes. The output may be a step longer, and its first
 * step is then left alone. */
typedef struct {
  const tl_tensor *source, *totals;
  int64_t outer, length, inner;
  bool multiplies, skips_first;
} tl_scanning;

static inline bool tl_scans_directly(tl_dtype dtype) {
  return tl_width(dtype) == 8 || dtype == TL_FLOAT32 || dtype == TL_INT32 || dtype == TL_UINT8 ||
         dtype == TL_BOOL;
}

/* Where pick or count is NULL, other ops do its work. */
typedef struct {
  tl_status (*sort)(const tl_sorting *job);
  tl_status (*search)(const tl_searching *job);
  tl_status (*scan)(const tl_scanning *job);
  tl_status (*pick)(const tl_picking *job);
  tl_status (*count)(const tl_counting *job);
  /* In place of count: adds one to a total for each int64 position that has one. */
  tl_status (*tally)(const tl_tensor *positions, int64_t origin, const tl_tensor *totals);
} tl_ordering;

extern const tl_ordering tl_cpu_ordering;
extern const tl_ordering tl_cuda_ordering TL_OPTIONAL; /* without it, no tensor is on a GPU */

static inline const tl_ordering *tl_ordering_of(const tl_tensor *tensor) {
  return tensor->storage->device == TL_CPU ? &tl_cpu_ordering : &tl_cuda_ordering;
}

static inline tl_coding tl_coding_of(tl_dtype dtype, bool descends, bool nan_first) {
  int width = tl_width(dtype);
  int64_t flip = descends ? -1 : 0, largest = INT64_MAX >> (64 - 8 * width);
  if (!tl_is_float(dtype))
    return (tl_coding){width, tl_is_unsigned(dtype) ? flip ^ ~largest : flip, 0, 0};
  int fraction_bits = width == 8 ? 52 : width == 4 ? 23 : dtype == TL_FLOAT16 ? 10 : 7;
  int64_t infinity = largest >> fraction_bits << fraction_bits;
  return (tl_coding){width, flip, infinity, nan_first ? -infinity - 1 : infinity + 1};
}

#endif
