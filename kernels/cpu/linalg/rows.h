/* Reads, copies and combines the rows of panels. */
#ifndef TL_CPU_LINALG_ROWS_H
#define TL_CPU_LINALG_ROWS_H

#include "kernels/cpu/linalg/table.h"
#include "kernels/cpu/vector.h"

#include <float.h>
#include <math.h>

#if ELEMENT_BITS == 32
#define LIMIT(name) FLT_##name
#define FOR_ELEMENT(intrinsic) intrinsic##_ps
#else
#define LIMIT(name) DBL_##name
#define FOR_ELEMENT(intrinsic) intrinsic##_pd
#endif

/* A pivot that is this small beside the terms that made it may be nothing but their rounding. */
#define DOUBTFUL_SHARE (ELEMENT_BITS == 32 ? (element)0x1p-16 : (element)0x1p-36)

/* total - a * b, rounded once where the machine can. */
ALWAYS_INLINE vector less_product(vector total, vector a, vector b) {
#if VECTOR_BYTES == 64
  return FOR_ELEMENT(_mm512_fnmadd)(a, b, total);
#elif VECTOR_BYTES == 32
  return FOR_ELEMENT(_mm256_fnmadd)(a, b, total);
#elif defined(__aarch64__)
  UNROLLED for (int lane = 0; lane < LANES; lane++) total[lane] =
      _Generic(total[0], float : fmaf, double : fma)(-a[lane], b[lane], total[lane]);
  return total;
#else
  return total - a * b;
#endif
}

ALWAYS_INLINE vector plus_product(vector total, vector a, vector b) {
  return less_product(total, -a, b);
}

ALWAYS_INLINE mask lane_numbers(void) {
  mask numbers = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) numbers[lane] = lane;
  return numbers;
}

ALWAYS_INLINE element sum_of_lanes(vector values) {
  UNROLLED for (int half = LANES / 2; half > 0; half /= 2) {
    mask order = lane_numbers() ^ half;
    vector partners = values;
    values += PERMUTE(values, partners, order);
  }
  return values[0];
}

ALWAYS_INLINE vector magnitudes(vector values) {
  return (vector)((mask)values & ~(mask)splat(-0.0F));
}

ALWAYS_INLINE element square_root(element value) {
  return _Generic(value, float : sqrtf, double : sqrt)(value);
}

/* Grows with the magnitude, and is largest for NaN. */
ALWAYS_INLINE unsigned_element size_rank(element value) {
  unsigned_element bits;
  memcpy(&bits, &value, sizeof bits);
  return bits << 1;
}

ALWAYS_INLINE element *row_of(const tl_panel *panel, int64_t row) {
  return (element *)(panel->data + row * panel->down);
}

ALWAYS_INLINE element value_at(const tl_panel *panel, int64_t row, int64_t column) {
  return *(const element *)(panel->data + row * panel->down + column * panel->across);
}

ALWAYS_INLINE int64_t vector_start(int64_t column) { return column & -(int64_t)LANES; }

/* Goes by strips of columns, so that a transposed source is read from few lines at a time. */
ALWAYS_INLINE void gather(tl_panel to, tl_panel from, bool is_double) {
  enum { STRIP = 16 };
  for (int64_t first = 0; first < from.columns; first += STRIP) {
    int64_t end = SMALLER(first + STRIP, from.columns);
    for (int64_t i = 0; i < from.rows; i++) {
      const char *source = from.data + i * from.down;
      for (int64_t j = first; j < end; j++)
        row_of(&to, i)[j] = is_double ? (element)(*(const double *)(source + j * from.across))
                                      : value_at(&from, i, j);
    }
  }
}

static void copy_doubles(const tl_panel *to, const tl_panel *from) { gather(*to, *from, true); }

static void copy(const tl_panel *target, const tl_panel *source, bool pads) {
  tl_panel to = *target, from = *source;
  if (!from.columns) return;
  int64_t last = vector_start(from.columns - 1);
  if (from.across != sizeof(element)) {
    for (int64_t i = 0; pads && i < from.rows; i++) store(row_of(&to, i) + last, splat(0));
    gather(to, from, false);
    return;
  }
  size_t rest = (size_t)(from.columns - last) * sizeof(element);
  for (int64_t i = 0; i < from.rows; i++) {
    element *out = row_of(&to, i), *in = row_of(&from, i);
    for (int64_t j = 0; j < last; j += LANES) store(out + j, load(in + j));
    bytes tail = load_first_bytes(in + last, rest, (bytes){0});
    if (pads)
      store_bytes(out + last, tail);
    else
      store_first_bytes(out + last, tail, rest);
  }
}

#endif
