/* The reduction kernels of this dtype. NaN wins in min and max, and the first of equals in the arg
 * folds. */
#ifndef TL_CPU_FOLDS_H
#define TL_CPU_FOLDS_H

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/vector.h"
#include "kernels/formulas/totals.h"

#if ELEMENT_IS(REAL)
#include "kernels/cpu/maths.h"
#endif

typedef VECTOR_OF(wide_total) wide_totals;

ALWAYS_INLINE wide_totals load_widened(const element *from) {
  wide_totals widened;
  UNROLLED for (size_t i = 0; i < VECTOR_BYTES / sizeof(wide_total); i++) {
    widened[i] = (wide_total)from[i];
  }
  return widened;
}

/* How many elements ahead to prefetch, as the hardware alone keeps too few reads in flight. What
 * lies in the gaps between rows is not wanted. */
ALWAYS_INLINE size_t lead_in(const tl_matrix *matrix) {
  bool has_gaps = matrix->rows > 1 && matrix->stride != (ptrdiff_t)matrix->columns;
  return has_gaps ? 0 : 6144 / sizeof(element);
}

/* The same when columns are folded, as the next matrix is most often the rows below. */
ALWAYS_INLINE size_t lead_below(const tl_matrix *matrix) {
  return matrix->rows * (size_t)matrix->stride;
}

ALWAYS_INLINE void prefetch(const element *from, size_t lead, size_t count) {
  UNROLLED for (size_t i = 0; i < count; i += 64 / sizeof(element)) {
    __builtin_prefetch((const void *)((uintptr_t)from + (lead + i) * sizeof(element)));
  }
}

#if ELEMENT_IS(REAL)
/* The instructions keep a NaN in a, and all ones is a NaN too. Only the instruction then waits
 * for a, which is the running total. */
ALWAYS_INLINE vector smaller(vector a, vector b) {
  return (vector)((mask)NATIVE(min, min)(b, a) | IS_NAN(b));
}
ALWAYS_INLINE vector larger(vector a, vector b) {
  return (vector)((mask)NATIVE(max, max)(b, a) | IS_NAN(b));
}
#else
ALWAYS_INLINE vector smaller(vector a, vector b) { return choose(b < a, b, a); }
ALWAYS_INLINE vector larger(vector a, vector b) { return choose(b > a, b, a); }
#endif

#define TOTAL wide_total
#define FOLD sum
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))
#include "kernels/cpu/fold_loops.h"
#define FOLD prod
#define IDENTITY 1
#define COMBINE(a, b) ((a) * (b))
#include "kernels/cpu/fold_loops.h"
#undef TOTAL

#define TOTAL element
#define FOLD min
#define IDENTITY HIGHEST
#define COMBINE smaller
#include "kernels/cpu/fold_loops.h"
#define FOLD max
#define IDENTITY LOWEST
#define COMBINE larger
#include "kernels/cpu/fold_loops.h"
#undef TOTAL

ALWAYS_INLINE vector load_some(const element *from, size_t count) {
  return count == LANES ? load(from)
                        : (vector)load_first_bytes(from, count * sizeof(element), (bytes){0});
}

/* The row holds the value, or holds NaN only if the value is NaN. */
ALWAYS_INLINE size_t first_match(const element *row, size_t length, element value) {
  for (size_t i = 0;; i += LANES) {
    vector values = load_some(row + i, SMALLER(length - i, LANES));
    uint64_t matches = top_bits((bytes)((values == value) | IS_NAN(values)));
    if (matches) return i + (size_t)__builtin_ctzll(matches) / sizeof(element);
  }
}

ALWAYS_INLINE void search_rows(const tl_totals *totals, tl_matrix matrix, bool largest) {
  element *best = totals->values;
  const element *row = matrix.data;
  size_t length = matrix.columns, lead = lead_in(&matrix);
  for (size_t i = 0; i < matrix.rows; i++, row += matrix.stride) {
    element value =
        largest ? max_of_row(LOWEST, row, length, lead) : min_of_row(HIGHEST, row, length, lead);
    if (totals->count && !beats(value, best[i], largest)) continue;
    best[i] = value;
    totals->positions[i] = totals->count + (int64_t)first_match(row, length, value);
  }
}

/* Up to a vector of columns, over few enough rows that a lane can count them. */
ALWAYS_INLINE void search_strip(element *values, int64_t *positions, int64_t before,
                                tl_matrix strip, bool largest) {
  const element *row = strip.data;
  vector best = load_some(before ? values : row, strip.columns);
  mask winners = (signed_element)!before + (mask){0}, turn = {0};
  for (size_t i = 0; i < strip.rows; i++, row += strip.stride) {
    vector next = load_some(row, strip.columns);
    mask wins = ~(largest ? next <= best : next >= best) & ~IS_NAN(best);
    turn += 1;
    best = largest ? larger(best, next) : smaller(best, next);
    winners = (mask)choose(wins, (vector)turn, (vector)winners);
  }
  signed_element turns[LANES];
  store_bytes(turns, (bytes)winners);
  store_first_bytes(values, (bytes)best, strip.columns * sizeof(element));
  if (!before) {
    VECTORISED for (size_t i = 0; i < strip.columns; i++) positions[i] = turns[i] - 1;
  } else if (any_lane(winners != 0)) {
    VECTORISED for (size_t i = 0; i < strip.columns; i++) {
      int64_t old = positions[i];
      positions[i] = turns[i] ? before + turns[i] - 1 : old;
    }
  }
}

ALWAYS_INLINE void search_columns(const tl_totals *totals, tl_matrix matrix, bool largest) {
  for (size_t top = 0; top < matrix.rows; top += INT8_MAX) {
    const element *row = (const element *)matrix.data + (ptrdiff_t)top * matrix.stride;
    size_t rows = SMALLER(matrix.rows - top, INT8_MAX), i = 0;
    int64_t before = totals->count + (int64_t)top;
    element *values = totals->values;
    for (; i + LANES <= matrix.columns; i += LANES)
      search_strip(values + i, totals->positions + i, before,
                   (tl_matrix){row + i, rows, LANES, matrix.stride}, largest);
    if (i < matrix.columns)
      search_strip(values + i, totals->positions + i, before,
                   (tl_matrix){row + i, rows, matrix.columns - i, matrix.stride}, largest);
  }
}

#define SEARCH(name, search, largest)                                         \
  static inline void name(const tl_totals *totals, const tl_matrix *matrix) { \
    search(totals, *matrix, largest);                                         \
  }
SEARCH(argmin_each_row, search_rows, false)
SEARCH(argmax_each_row, search_rows, true)
SEARCH(argmin_each_column, search_columns, false)
SEARCH(argmax_each_column, search_columns, true)

#endif
