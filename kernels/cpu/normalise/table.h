/* The kernels that normalise rows, and their table. A unit names the element's type. */
#include "kernels/cpu/normalise/passes.h"

/* Exponentials of what lies below a row's peak cannot overflow. */
static void find_peaks(tl_rows rows, findings *found) {
  for (size_t row = 0; row < rows.count; row++)
    found->centre[row] =
        max_of_row(LOWEST, place(rows.in, &rows, (piece){.row = row}), rows.length, 0);
}

/* Reading beside a part of a vector that has just been written is slow, so short rows keep their
 * exponentials in whole vectors. */
static void softmax(const tl_rows *rows) {
  enum { ROOM = 8192 / VECTOR_BYTES };
  vector room[ROOM];
  size_t vectors = (rows->length + LANES - 1) / LANES;
  bool fits = vectors * rows->count <= ROOM;
  findings found;
  found.powers = fits ? (element *)room : (element *)rows->out;
  found.pitch = fits ? vectors * LANES : rows->length;
  find_peaks(*rows, &found);
  sum_rows(STORED_POWERS, *rows, &found, 1, found.scale);
  write_rows(SHARES, *rows, &found);
}

static void log_softmax(const tl_rows *rows) {
  findings found;
  for (size_t row = 0; row < rows->count; row += LANES) store(found.scale + row, splat(1));
  find_peaks(*rows, &found);
  sum_rows(POWERS, *rows, &found, 1, found.scale);
  for (size_t row = 0; row < rows->count; row += LANES)
    store(found.scale + row, real_log(load(found.scale + row)));
  write_rows(LOG_SHARES, *rows, &found);
}

static void find_moments(const tl_rows *rows, findings *found) {
  sum_rows(VALUES, *rows, found, (double)rows->length, found->centre);
  sum_rows(SQUARES, *rows, found, (double)rows->length, found->scale);
  for (size_t row = 0; row < rows->count; row++)
    found->scale[row] = (element)(1 / sqrt(found->scale[row] + rows->eps));
}

static void layer_norm(const tl_rows *rows) {
  findings found;
  find_moments(rows, &found);
  write_rows(NORMALS, *rows, &found);
}

static void layer_norm_gradient(const tl_rows *rows) {
  findings found;
  find_moments(rows, &found);
  sum_rows(PULLS, *rows, &found, (double)rows->length, found.mean_pull);
  sum_rows(CENTRED_PULLS, *rows, &found, (double)rows->length, found.slope);
  write_rows(GRADIENTS, *rows, &found);
}

const tl_row_kernels JOIN(JOIN(tl_, ELEMENT_NAME, _rows_), ISA, ) = {{
    [TL_ROWS_SOFTMAX] = softmax,
    [TL_ROWS_LOG_SOFTMAX] = log_softmax,
    [TL_ROWS_LAYER_NORM] = layer_norm,
    [TL_ROWS_LAYER_NORM_GRADIENT] = layer_norm_gradient,
}};
