/* Slides one filter over one plane, a vector of a few rows at a time. The last row stands in for
 * any that the last few lack. */
#include "kernels/cpu/maths.h"
#include "kernels/cpu/windows/kernels.h"
#include "kernels/cpu/windows/lanes.h"

enum { STENCIL_ROWS = 4 };

ALWAYS_INLINE const element *first_tap(const tl_stencil *s, size_t row, size_t column) {
  return (const element *)s->pixels + SMALLER(row, s->rows - 1) * s->pitch + column;
}

ALWAYS_INLINE element *output_at(const tl_stencil *s, size_t row, size_t column) {
  return (element *)s->outputs + row * s->columns + column;
}

ALWAYS_INLINE void filter_tile(const tl_stencil *s, size_t row, size_t column) {
  const element *weights = s->weights;
  vector sums[STENCIL_ROWS];
  UNROLLED for (int k = 0; k < STENCIL_ROWS; k++) {
    sums[k] = splat(s->bias ? *(const element *)s->bias : 0);
  }
  for (size_t tap = 0; tap < s->taps; tap++) {
    UNROLLED for (int k = 0; k < STENCIL_ROWS; k++) {
      vector pixels = load(first_tap(s, row + k, column) + s->offsets[tap]);
      sums[k] = real_fma(pixels, splat(weights[tap]), sums[k]);
    }
  }
  UNROLLED for (int k = 0; k < STENCIL_ROWS; k++) {
    if (row + k < s->rows) store_lanes(output_at(s, row + k, column), sums[k], s->columns - column);
  }
}

static void filter(const tl_stencil *given) {
  tl_stencil s = *given;
  for (size_t row = 0; row < s.rows; row += STENCIL_ROWS)
    for (size_t column = 0; column < s.columns; column += LANES) filter_tile(&s, row, column);
}

/* Pixels that meet no output are cleared, as they may be infinite. */
ALWAYS_INLINE void correlate_tile(const tl_stencil *s, size_t row, size_t column) {
  vector outputs[STENCIL_ROWS], *sums = s->weights;
  mask is_met[STENCIL_ROWS];
  UNROLLED for (int k = 0; k < STENCIL_ROWS; k++) {
    size_t count = row + k < s->rows ? SMALLER(s->columns - column, LANES) : 0;
    outputs[k] = count ? load_lanes(output_at(s, row + k, column), count) : (vector){0};
    is_met[k] = first_lanes(count);
  }
  for (size_t tap = 0; tap < s->taps; tap++) {
    vector sum = {0};
    UNROLLED for (int k = 0; k < STENCIL_ROWS; k++) {
      mask pixels = (mask)load(first_tap(s, row + k, column) + s->offsets[tap]);
      sum = real_fma((vector)(pixels & is_met[k]), outputs[k], sum);
    }
    sums[tap] += sum;
  }
}

static void correlate(const tl_stencil *given) {
  tl_stencil s = *given;
  for (size_t row = 0; row < s.rows; row += STENCIL_ROWS)
    for (size_t column = 0; column < s.columns; column += LANES) correlate_tile(&s, row, column);
}
