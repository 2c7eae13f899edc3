/* The reduction kernels of this dtype. NaN wins in min and max, and the first of equals in the arg
 * folds. */
#ifndef TL_CPU_FOLDS_H
#define TL_CPU_FOLDS_H

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/vector.h"

#if ELEMENT_IS(REAL)
typedef double wide_total;
#define LOWEST (-(element)__builtin_inf())
#define HIGHEST ((element)__builtin_inf())
#else
typedef uint64_t wide_total;
#define HIGHEST ((element)((unsigned_element)-1 >> (ELEMENT_IS(BOOLEAN) ? 7 : ELEMENT_IS(SIGNED))))
#define LOWEST ((element)(ELEMENT_IS(SIGNED) ? ~HIGHEST : 0))
#endif

typedef VECTOR_OF(wide_total) wide_totals;

ALWAYS_INLINE wide_totals load_widened(const element *from) {
  wide_totals widened;
  UNROLLED for (size_t i = 0; i < VECTOR_BYTES / sizeof(wide_total); i++) {
    widened[i] = (wide_total)from[i];
  }
  return widened;
}

ALWAYS_INLINE vector smaller(vector a, vector b) { return choose((b < a) | IS_NAN(b), b, a); }
ALWAYS_INLINE vector larger(vector a, vector b) { return choose((b > a) | IS_NAN(b), b, a); }

#define TOTAL wide_total
#define TOTAL_INDEX int64_t
#define FOLD sum
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))
#include "kernels/cpu/fold_loops.h"
#define FOLD prod
#define IDENTITY 1
#define COMBINE(a, b) ((a) * (b))
#include "kernels/cpu/fold_loops.h"
#undef TOTAL
#undef TOTAL_INDEX

#define TOTAL element
#define TOTAL_INDEX signed_element
#define FOLD min
#define IDENTITY HIGHEST
#define COMBINE smaller
#include "kernels/cpu/fold_loops.h"
#define FOLD max
#define IDENTITY LOWEST
#define COMBINE larger
#include "kernels/cpu/fold_loops.h"
#undef TOTAL
#undef TOTAL_INDEX

ALWAYS_INLINE bool beats(element value, element best, bool largest) {
  return (largest ? value > best : value < best) | (IS_NAN(value) & !IS_NAN(best));
}

/* The row holds the value, or holds NaN only if the value is NaN. */
ALWAYS_INLINE size_t first_match(const element *row, size_t length, element value) {
  for (size_t i = 0;; i += LANES) {
    size_t count = length - i < LANES ? length - i : LANES;
    vector values = count == LANES
                        ? load(row + i)
                        : (vector)load_first_bytes(row + i, count * sizeof(element), (bytes){0});
    uint64_t matches = top_bits((bytes)((values == value) | IS_NAN(values)));
    if (matches) return i + (size_t)__builtin_ctzll(matches) / sizeof(element);
  }
}

ALWAYS_INLINE void search_rows(const tl_totals *totals, const element *row, size_t rows,
                               size_t columns, bool largest) {
  element *best = totals->values;
  for (size_t i = 0; i < rows; i++, row += columns) {
    element value = largest ? max_of_row(LOWEST, row, columns) : min_of_row(HIGHEST, row, columns);
    if (!beats(value, best[i], largest)) continue;
    best[i] = value;
    totals->positions[i] = totals->first_position + (int64_t)first_match(row, columns, value);
  }
}

ALWAYS_INLINE void search_columns(const tl_totals *totals, const element *row, size_t rows,
                                  size_t columns, bool largest) {
  element *best = totals->values;
  int64_t *positions = totals->positions, position = totals->first_position;
  for (; rows--; row += columns, position++) {
    VECTORISED for (size_t i = 0; i < columns; i++) {
      element value = row[i], old = best[i];
      int64_t old_position = positions[i];
      bool wins = beats(value, old, largest);
      best[i] = wins ? value : old;
      positions[i] = wins ? position : old_position;
    }
  }
}

#define SEARCH(name, search, largest)                                                          \
  static void name(const tl_totals *totals, const void *matrix, size_t rows, size_t columns) { \
    search(totals, matrix, rows, columns, largest);                                            \
  }
SEARCH(argmin_each_row, search_rows, false)
SEARCH(argmax_each_row, search_rows, true)
SEARCH(argmin_each_column, search_columns, false)
SEARCH(argmax_each_column, search_columns, true)

#endif
