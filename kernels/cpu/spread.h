/* The kernels of TL_FOLD_SPREAD, whose totals' means are each a tl_mean. They sum deviations from
 * an anchor in float64. For float32 that is the first element, which loses at most a factor of the
 * matrix's size from digits that are spare. For float64 it is the rounded mean, so the matrix is
 * read twice while it is in the cache. */
#ifndef TL_CPU_SPREAD_H
#define TL_CPU_SPREAD_H

#include "kernels/cpu/folds.h"
#include "kernels/formulas/spread.h"

enum { WIDE_LANES = VECTOR_BYTES / sizeof(double), STRIP = 4 * WIDE_LANES };
enum { HAS_SPARE_DIGITS = sizeof(element) < sizeof(double) };

typedef struct {
  wide_totals deviations, squares;
} moments;

ALWAYS_INLINE void take_deviations(moments *sums, wide_totals deviations) {
  sums->deviations += deviations;
  sums->squares += deviations * deviations;
}

typedef struct {
  double anchors[STRIP], deviations[STRIP], squares[STRIP];
} strip_moments;

static void merge_moments(const tl_totals *totals, size_t first, size_t width,
                          const strip_moments *added, double count) {
  tl_mean *means = (tl_mean *)totals->means + first;
  double *spreads = (double *)totals->values + first, before = (double)totals->count;
  double shifts[STRIP], added_spreads[STRIP];
  VECTORISED for (size_t i = 0; i < width; i++) {
    shifts[i] = added->deviations[i] / count;
    added_spreads[i] = tl_spread_of(added->deviations[i], added->squares[i], shifts[i]);
  }
  if (before == 0) {
    VECTORISED for (size_t i = 0; i < width; i++) {
      means[i].anchor = added->anchors[i];
      means[i].shift = shifts[i];
      spreads[i] = added_spreads[i];
    }
    return;
  }
  VECTORISED for (size_t i = 0; i < width; i++) {
    tl_merge_spread(&means[i], &spreads[i], before, added->anchors[i], shifts[i], added_spreads[i],
                    count);
  }
}

ALWAYS_INLINE moments moments_of_row(const element *row, size_t length, element anchor,
                                     size_t lead) {
  wide_totals anchors = (double)anchor - (wide_totals){0};
  moments parts[4] = {0};
  size_t i = 0;
  for (; i + STRIP <= length; i += STRIP) {
    prefetch(row + i, lead, STRIP);
    UNROLLED for (int k = 0; k < 4; k++) {
      take_deviations(&parts[k], sum_read(row + i + k * WIDE_LANES) - anchors);
    }
  }
  for (; i + WIDE_LANES <= length; i += WIDE_LANES)
    take_deviations(&parts[0], sum_read(row + i) - anchors);
  if (i < length) {
    vector last =
        (vector)load_first_bytes(row + i, (length - i) * sizeof(element), (bytes)splat(anchor));
    take_deviations(&parts[1], sum_read((const element *)&last) - anchors);
  }
  UNROLLED for (int k = 1; k < 4; k++) {
    parts[0].deviations += parts[k].deviations;
    parts[0].squares += parts[k].squares;
  }
  return parts[0];
}

static void spread_each_row(const tl_totals *totals, const tl_matrix *matrix) {
  const element *row = matrix->data;
  size_t length = matrix->columns, lead = lead_in(matrix);
  for (size_t first = 0; first < matrix->rows; first += STRIP) {
    size_t count = SMALLER(matrix->rows - first, STRIP);
    strip_moments strip;
    for (size_t i = 0; i < count; i++, row += matrix->stride) {
      element anchor =
          HAS_SPARE_DIGITS ? *row : (element)(sum_of_row(0, row, length, 0) / (double)length);
      moments sums = moments_of_row(row, length, anchor, lead);
      strip.anchors[i] = anchor;
      strip.deviations[i] = sum_across_lanes(sums.deviations);
      strip.squares[i] = sum_across_lanes(sums.squares);
    }
    merge_moments(totals, first, count, &strip, (double)length);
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
  size_t anchor_rows = HAS_SPARE_DIGITS ? 1 : matrix->rows;
  wide_totals anchors[4] = {0};
  moments sums[4] = {0};
  for (size_t i = 0; i < anchor_rows; i++, row += matrix->stride) {
    UNROLLED for (int k = 0; k < 4; k++) anchors[k] += read_columns(row, width, k);
  }
  UNROLLED for (int k = 0; k < 4; k++) anchors[k] /= (double)anchor_rows;
  for (size_t i = 0; i < matrix->rows; i++, top += matrix->stride) {
    prefetch(top, lead_below(matrix), STRIP);
    UNROLLED for (int k = 0; k < 4; k++) {
      take_deviations(&sums[k], read_columns(top, width, k) - anchors[k]);
    }
  }
  strip_moments strip;
  UNROLLED for (int k = 0; k < 4; k++) {
    store_bytes(strip.anchors + k * WIDE_LANES, (bytes)anchors[k]);
    store_bytes(strip.deviations + k * WIDE_LANES, (bytes)sums[k].deviations);
    store_bytes(strip.squares + k * WIDE_LANES, (bytes)sums[k].squares);
  }
  merge_moments(totals, first, width, &strip, (double)matrix->rows);
}

static void spread_each_column(const tl_totals *totals, const tl_matrix *matrix) {
  size_t first = 0;
  for (; first + STRIP <= matrix->columns; first += STRIP)
    spread_of_strip(totals, matrix, first, STRIP);
  if (first < matrix->columns) spread_of_strip(totals, matrix, first, matrix->columns - first);
}

#endif
