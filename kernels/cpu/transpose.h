/* Transposes squares of elements in registers. */
#ifndef TL_CPU_TRANSPOSE_H
#define TL_CPU_TRANSPOSE_H

#include "kernels/cpu/vector.h"

/* Narrow elements use 16-byte lines, where their shuffles are cheap and a square fits. */
enum { SIDE = ELEMENT_BITS < 32 ? 16 / sizeof(element) : LANES };

typedef element line __attribute__((vector_size(SIDE * sizeof(element))));

ALWAYS_INLINE line interleave_half(line a, line b, int half) {
  line order;
  UNROLLED for (int lane = 0; lane < SIDE; lane++) {
    order[lane] = (element)(lane % 2 * SIDE + half * SIDE / 2 + lane / 2);
  }
  return PERMUTE(a, b, order);
}

/* Each round rotates the bits of an element's (line, lane) number by one, so that after
 * log2(SIDE) of them the two have changed places. */
ALWAYS_INLINE void transpose_square(line *lines) {
  UNROLLED for (int round = 1; round < SIDE; round *= 2) {
    line next[SIDE];
    UNROLLED for (int i = 0; i < SIDE; i++) {
      next[i] = interleave_half(lines[i / 2], lines[SIDE / 2 + i / 2], i % 2);
    }
    UNROLLED for (int i = 0; i < SIDE; i++) lines[i] = next[i];
  }
}

ALWAYS_INLINE line load_line(const element *from, size_t count) {
  line loaded;
  if (count == SIDE) {
    memcpy(&loaded, from, sizeof loaded);
  } else {
    bytes padded = load_first_bytes(from, count * sizeof(element), (bytes){0});
    memcpy(&loaded, &padded, sizeof loaded);
  }
  return loaded;
}

ALWAYS_INLINE void store_line(element *to, line stored, size_t count) {
  if (count == SIDE) {
    memcpy(to, &stored, sizeof stored);
  } else {
    bytes padded = {0};
    memcpy(&padded, &stored, sizeof stored);
    store_first_bytes(to, padded, count * sizeof(element));
  }
}

/* Up to SIDE rows of `to` from as many columns of `from`. */
ALWAYS_INLINE void transpose_part(element *to, ptrdiff_t to_stride, const element *from,
                                  ptrdiff_t from_stride, size_t rows, size_t columns) {
  line lines[SIDE];
  UNROLLED for (int i = 0; i < SIDE; i++) {
    lines[i] = (size_t)i < columns ? load_line(from + i * from_stride, rows) : (line){0};
  }
  transpose_square(lines);
  UNROLLED for (int i = 0; i < SIDE; i++) {
    if ((size_t)i < rows) store_line(to + i * to_stride, lines[i], columns);
  }
}

/* to[row * to_stride + column] = from[column * from_stride + row] */
static void transpose(element *to, ptrdiff_t to_stride, const element *from, ptrdiff_t from_stride,
                      size_t rows, size_t columns) {
  for (size_t column = 0; column < columns; column += SIDE) {
    size_t width = columns - column < SIDE ? columns - column : SIDE;
    for (size_t row = 0; row < rows; row += SIDE) {
      size_t height = rows - row < SIDE ? rows - row : SIDE;
      element *corner = to + (ptrdiff_t)row * to_stride + column;
      const element *source = from + (ptrdiff_t)column * from_stride + row;
      if (height == SIDE && width == SIDE)
        transpose_part(corner, to_stride, source, from_stride, SIDE, SIDE);
      else
        transpose_part(corner, to_stride, source, from_stride, height, width);
    }
  }
}

#endif
