/* The narrow steps of LU, Cholesky and triangular solves. They divide where a reciprocal would be
 * quicker, so that equal rows cancel exactly and tiny pivots do not overflow. */
#ifndef TL_CPU_LINALG_ELIMINATION_H
#define TL_CPU_LINALG_ELIMINATION_H

#include "kernels/cpu/linalg/rows.h"

static void substitute(const tl_panel *triangle, const tl_panel *unknowns, bool unit_diagonal) {
  tl_panel t = *triangle, x = *unknowns;
  for (int64_t i = 0; i < x.rows; i++) {
    for (int64_t j = 0; j < x.columns; j += LANES) {
      vector total = load(row_of(&x, i) + j);
      for (int64_t k = 0; k < i; k++)
        total = less_product(total, splat(value_at(&t, i, k)), load(row_of(&x, k) + j));
      store(row_of(&x, i) + j, unit_diagonal ? total : total / value_at(&t, i, i));
    }
  }
}

ALWAYS_INLINE int64_t largest_below(const tl_panel *a, int64_t column) {
  int64_t best = column;
  unsigned_element largest = 0;
  for (int64_t i = column; i < a->rows; i++) {
    unsigned_element size = size_rank(row_of(a, i)[column]);
    best = size > largest ? i : best;
    largest = size > largest ? size : largest;
  }
  return best;
}

ALWAYS_INLINE void swap_rows(const tl_panel *a, int64_t i, int64_t k, int64_t *order) {
  for (int64_t j = 0; j < a->columns; j += LANES) {
    vector kept = load(row_of(a, i) + j);
    store(row_of(a, i) + j, load(row_of(a, k) + j));
    store(row_of(a, k) + j, kept);
  }
  int64_t position = order[i];
  order[i] = order[k];
  order[k] = position;
}

static int eliminate(const tl_panel *matrix, int64_t first, int64_t *order) {
  tl_panel a = *matrix;
  int swaps = 0;
  for (int64_t k = first; k < SMALLER(first + LANES, a.rows - 1); k++) {
    int64_t best = largest_below(&a, k);
    swaps += best != k;
    swap_rows(&a, best, k, order);
    element pivot = row_of(&a, k)[k];
    if (pivot == 0) continue;
    vector top = load(row_of(&a, k) + first);
    mask lanes = lane_numbers() - (signed_element)(k - first);
    for (int64_t i = k + 1; i < a.rows; i++) {
      element *row = row_of(&a, i);
      vector factor = splat(row[k] / pivot), old = load(row + first);
      store(row + first,
            choose(lanes > 0, less_product(old, factor, top), choose(lanes == 0, factor, old)));
    }
  }
  return swaps;
}

static bool is_lost_in_rounding(const tl_panel *factors, int64_t k) {
  double cancelled = 0;
  for (int64_t j = 0; j < k; j++)
    cancelled += fabs((double)row_of(factors, k)[j] * row_of(factors, j)[k]) * DOUBTFUL_SHARE;
  return fabs((double)row_of(factors, k)[k]) < cancelled;
}

/* No multiplier exceeds 1, so a column's sum clears nearly every pivot at little cost. */
static bool seems_singular(const tl_panel *factors) {
  for (int64_t first = 0; first < factors->rows; first += LANES) {
    int64_t end = SMALLER(first + LANES, factors->rows);
    vector bounds = {0};
    for (int64_t i = 0; i < end; i++) bounds += magnitudes(load(row_of(factors, i) + first));
    bounds *= DOUBTFUL_SHARE;
    for (int64_t k = first; k < end; k++) {
      double pivot = fabs((double)row_of(factors, k)[k]);
      if (pivot == 0 || (pivot < bounds[k - first] && is_lost_in_rounding(factors, k))) return true;
    }
  }
  return false;
}

static bool take_root(const tl_panel *matrix) {
  tl_panel a = *matrix;
  for (int64_t k = 0; k < a.rows; k++) {
    element *top = row_of(&a, k);
    if (!(top[k] > 0)) return false;
    vector root = splat(square_root(top[k]));
    vector scaled = choose(lane_numbers() == (signed_element)k, root, load(top) / root);
    store(top, scaled);
    for (int64_t i = k + 1; i < a.rows; i++)
      store(row_of(&a, i), less_product(load(row_of(&a, i)), splat(top[i]), scaled));
  }
  return true;
}

#endif
