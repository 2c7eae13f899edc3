/* The kernels of TL_FOLD_SPREAD. They read a matrix twice while it is in the cache, for its means
 * and then for the deviations from them, so a variance is accurate and yet one pass over memory. */
#ifndef TL_CPU_SPREAD_H
#define TL_CPU_SPREAD_H

#include "kernels/cpu/folds.h"
#include "kernels/formulas/spread.h"

enum { WIDE_LANES = VECTOR_BYTES / sizeof(double), STRIP = 4 * WIDE_LANES };

ALWAYS_INLINE wide_totals squared_gaps(wide_totals values, wide_totals means) {
  return (values - means) * (values - means);
}

ALWAYS_INLINE double spread_of_row(const element *row, size_t length, double mean) {
  wide_totals means = mean - (wide_totals){0}, parts[4] = {0};
  size_t i = 0;
  for (; i + STRIP <= length; i += STRIP) {
    UNROLLED for (int k = 0; k < 4; k++) {
      parts[k] += squared_gaps(sum_read(row + i + k * WIDE_LANES), means);
    }
  }
  for (; i + WIDE_LANES <= length; i += WIDE_LANES)
    parts[0] += squared_gaps(sum_read(row + i), means);
  wide_totals last = squared_gaps(sum_read_first(row + i, length - i), means);
  parts[1] += (wide_totals)load_first_bytes(&last, (length - i) * sizeof(double), (bytes){0});
  return sum_across_lanes((parts[0] + parts[1]) + (parts[2] + parts[3]));
}

static void spread_each_row(const tl_totals *totals, const tl_matrix *matrix) {
  double *spreads = totals->values, length = (double)matrix->columns;
  const element *row = matrix->data;
  for (size_t i = 0; i < matrix->rows; i++, row += matrix->stride) {
    double mean = sum_of_row(0, row, matrix->columns) / length;
    if (!totals->count) totals->means[i] = spreads[i] = 0;
    tl_merge_spread(&totals->means[i], &spreads[i], (double)totals->count, mean,
                    spread_of_row(row, matrix->columns, mean), length);
  }
}

ALWAYS_INLINE wide_totals read_columns(const element *row, size_t width, int vector_index) {
  size_t first = SMALLER((size_t)vector_index * WIDE_LANES, width);
  return width >= first + WIDE_LANES ? sum_read(row + first)
                                     : sum_read_first(row + first, width - first);
}

ALWAYS_INLINE void spread_of_strip(const tl_totals *totals, const tl_matrix *matrix, size_t first,
                                   size_t width) {
  const element *top = (const element *)matrix->data + first, *row = top;
  double rows = (double)matrix->rows, count = (double)totals->count;
  wide_totals means[4] = {0}, spreads[4] = {0};
  for (size_t i = 0; i < matrix->rows; i++, row += matrix->stride) {
    UNROLLED for (int k = 0; k < 4; k++) means[k] += read_columns(row, width, k);
  }
  UNROLLED for (int k = 0; k < 4; k++) means[k] /= rows;
  for (size_t i = 0; i < matrix->rows; i++, top += matrix->stride) {
    UNROLLED for (int k = 0; k < 4; k++) {
      spreads[k] += squared_gaps(read_columns(top, width, k), means[k]);
    }
  }
  double added_means[STRIP], added_spreads[STRIP];
  double *all_means = totals->means + first, *all_spreads = (double *)totals->values + first;
  if (!totals->count) {
    copy_bytes(all_means, means, width * sizeof(double));
    copy_bytes(all_spreads, spreads, width * sizeof(double));
    return;
  }
  memcpy(added_means, means, sizeof means);
  memcpy(added_spreads, spreads, sizeof spreads);
  VECTORISED for (size_t i = 0; i < width; i++) {
    tl_merge_spread(&all_means[i], &all_spreads[i], count, added_means[i], added_spreads[i], rows);
  }
}

static void spread_each_column(const tl_totals *totals, const tl_matrix *matrix) {
  size_t first = 0;
  for (; first + STRIP <= matrix->columns; first += STRIP)
    spread_of_strip(totals, matrix, first, STRIP);
  if (first < matrix->columns) spread_of_strip(totals, matrix, first, matrix->columns - first);
}

#endif
