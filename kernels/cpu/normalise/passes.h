/* One pass along each of some rows, of those that the kernels are made of. A pass takes all the
 * rows before the next starts, so short rows do not wait for their own totals. */
#ifndef TL_CPU_NORMALISE_PASSES_H
#define TL_CPU_NORMALISE_PASSES_H

#include "kernels/cpu/folds.h"
#include "kernels/cpu/normalise/kernels.h"
#include "kernels/cpu/windows/lanes.h"
#include "kernels/formulas/logarithm.h"

/* What the passes have found out about each row. */
typedef struct {
  element centre[TL_MOST_ROWS], scale[TL_MOST_ROWS];
  element mean_pull[TL_MOST_ROWS], slope[TL_MOST_ROWS];
  element *powers; /* where a softmax keeps its exponentials, */
  size_t pitch;    /* with rows so far apart */
} findings;

/* Up to a vector of a row. */
typedef struct {
  size_t row, column, count;
} piece;

typedef enum {
  /* These are summed. A pull is the gradient of a normalised element. */
  VALUES,
  SQUARES,
  POWERS,
  STORED_POWERS,
  PULLS,
  CENTRED_PULLS,
  /* These are results. */
  SHARES,
  LOG_SHARES,
  NORMALS,
  GRADIENTS
} pass;

ALWAYS_INLINE element *place(const char *data, const tl_rows *rows, piece at) {
  return (element *)data + at.row * rows->length + at.column;
}

ALWAYS_INLINE vector read_piece(const char *data, const tl_rows *rows, piece at) {
  return load_lanes(place(data, rows, at), at.count);
}

ALWAYS_INLINE element *power_at(const findings *found, piece at) {
  return found->powers + at.row * found->pitch + at.column;
}

ALWAYS_INLINE vector read_shared(const char *row, piece at) {
  return load_lanes((const element *)row + at.column, at.count);
}

ALWAYS_INLINE vector weighted(vector values, const tl_rows *rows, piece at) {
  return rows->weight ? values * read_shared(rows->weight, at) : values;
}

ALWAYS_INLINE vector gradient_of(vector normal, const tl_rows *rows, const findings *found,
                                 piece at) {
  vector given = read_piece(rows->gradient, rows, at);
  if (rows->weight_sums)
    add_lanes((element *)rows->weight_sums + at.column, given * normal, at.count);
  if (rows->bias_sums) add_lanes((element *)rows->bias_sums + at.column, given, at.count);
  vector pull = weighted(given, rows, at) - found->mean_pull[at.row];
  return (pull - normal * found->slope[at.row]) * found->scale[at.row];
}

ALWAYS_INLINE vector formula(pass kind, const tl_rows *rows, const findings *found, piece at) {
  if (kind == VALUES) return read_piece(rows->in, rows, at);
  if (kind == SHARES) return load_lanes(power_at(found, at), at.count) / found->scale[at.row];
  if (kind == PULLS) return weighted(read_piece(rows->gradient, rows, at), rows, at);
  vector centred = read_piece(rows->in, rows, at) - found->centre[at.row];
  if (kind == SQUARES) return centred * centred;
  if (kind == POWERS || kind == STORED_POWERS)
    return bounded_exp(real_at_least(centred, -EXP_LIMIT));
  if (kind == LOG_SHARES) return centred - found->scale[at.row];
  vector normal = centred * found->scale[at.row];
  if (kind == GRADIENTS) return gradient_of(normal, rows, found, at);
  if (kind == CENTRED_PULLS)
    return weighted(read_piece(rows->gradient, rows, at), rows, at) * normal;
  return rows->bias ? weighted(normal, rows, at) + read_shared(rows->bias, at)
                    : weighted(normal, rows, at);
}

/* The passes that take longest fetch the next rows meanwhile. */
ALWAYS_INLINE void fetch_ahead(pass kind, const tl_rows *rows, piece at) {
  bool is_slowest = kind == POWERS || kind == STORED_POWERS;
  if (is_slowest || kind == SQUARES) prefetch(place(rows->in, rows, at), rows->lead, 1);
  if (is_slowest || kind == NORMALS || kind == GRADIENTS)
    prefetch(place(rows->out, rows, at), rows->lead, 1);
  if (kind == CENTRED_PULLS) prefetch(place(rows->gradient, rows, at), rows->lead, 1);
}

ALWAYS_INLINE vector compute(pass kind, const tl_rows *rows, const findings *found, piece at) {
  fetch_ahead(kind, rows, at);
  vector values = formula(kind, rows, found, at);
  if (kind == STORED_POWERS)
    store_lanes(power_at(found, at), values, at.count == LANES ? LANES : found->pitch - at.column);
  if (kind >= SHARES) store_lanes(place(rows->out, rows, at), values, at.count);
  return values;
}

ALWAYS_INLINE wide_totals widened(vector values) {
#if ELEMENT_BITS == 64
  return values;
#else
  union {
    double __attribute__((vector_size(2 * VECTOR_BYTES))) whole;
    wide_totals halves[2];
  } wide;
  wide.whole = __builtin_convertvector(values, __typeof__(wide.whole));
  return wide.halves[0] + wide.halves[1];
#endif
}

/* Sums in float64, but for the first two additions that each term goes through. */
ALWAYS_INLINE double sum_along(pass kind, const tl_rows *rows, const findings *found, size_t row) {
  wide_totals total = {0};
  size_t i = 0, length = rows->length;
  for (; i + 4 * LANES <= length; i += 4 * LANES) {
    vector terms[4];
    UNROLLED for (size_t k = 0; k < 4; k++) {
      terms[k] = compute(kind, rows, found, (piece){row, i + k * LANES, LANES});
    }
    total += widened((terms[0] + terms[1]) + (terms[2] + terms[3]));
  }
  for (; i < length; i += LANES) {
    piece at = {row, i, SMALLER(length - i, LANES)};
    total += widened((vector)((mask)compute(kind, rows, found, at) & first_lanes(at.count)));
  }
  return sum_across_lanes(total);
}

ALWAYS_INLINE void sum_rows(pass kind, tl_rows rows, const findings *found, double divisor,
                            element *totals) {
  for (size_t row = 0; row < rows.count; row++)
    totals[row] = (element)(sum_along(kind, &rows, found, row) / divisor);
}

ALWAYS_INLINE void write_rows(pass kind, tl_rows rows, const findings *restrict found) {
  for (size_t row = 0; row < rows.count; row++) {
    size_t i = 0;
    for (; i + LANES <= rows.length; i += LANES)
      compute(kind, &rows, found, (piece){row, i, LANES});
    if (i < rows.length) compute(kind, &rows, found, (piece){row, i, rows.length - i});
  }
}

#endif
