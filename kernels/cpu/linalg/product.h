/* The update c -= a b, where a factorisation spends most of its time. A strip of b is packed into
 * the first cache, and a tile of c stays in registers while a is read where it lies. */
#ifndef TL_CPU_LINALG_PRODUCT_H
#define TL_CPU_LINALG_PRODUCT_H

#include "kernels/cpu/linalg/rows.h"

enum { TILE_ROWS = 6, TILE_VECTORS = VECTOR_BYTES == 64 ? 4 : 2, STRIP_DEPTH = 128 };
enum { STRIP_WIDTH = TILE_VECTORS * LANES };

typedef struct {
  vector rows[STRIP_DEPTH][TILE_VECTORS];
  int64_t top, left, depth;
} strip;

/* Rows past the last repeat it, and so store the same values again. */
ALWAYS_INLINE void update_tile(const tl_panel *c, const tl_panel *a, const strip *b, int64_t first,
                               int vectors) {
  vector totals[TILE_ROWS][TILE_VECTORS];
  const char *factors[TILE_ROWS];
  element *targets[TILE_ROWS];
  int64_t across = a->across, depth = b->depth;
  UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
    int64_t row = SMALLER(first + i, c->rows - 1);
    factors[i] = a->data + row * a->down + b->top * across;
    targets[i] = row_of(c, row) + b->left;
    UNROLLED for (int j = 0; j < vectors; j++) {
      totals[i][j] = load(targets[i] + j * LANES);
      __builtin_prefetch((char *)(targets[i] + j * LANES) + TILE_ROWS * c->down);
    }
  }
  for (int64_t k = 0; k < depth; k++) {
    UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
      vector factor = splat(*(const element *)(factors[i] + k * across));
      UNROLLED for (int j = 0; j < vectors; j++) totals[i][j] =
          less_product(totals[i][j], factor, b->rows[k][j]);
    }
  }
  UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
    UNROLLED for (int j = 0; j < vectors; j++) store(targets[i] + j * LANES, totals[i][j]);
  }
}

static void update_strip(tl_panel c, tl_panel a, const strip *b, int64_t width) {
  for (int64_t row = 0; row < c.rows; row += TILE_ROWS) {
    if (width <= LANES)
      update_tile(&c, &a, b, row, 1);
    else if (width <= 2 * LANES)
      update_tile(&c, &a, b, row, 2);
    else if (width <= 3 * LANES)
      update_tile(&c, &a, b, row, SMALLER(3, TILE_VECTORS));
    else
      update_tile(&c, &a, b, row, TILE_VECTORS);
  }
}

static void subtract_product(const tl_panel *c, const tl_panel *a, const tl_panel *b) {
  strip packed;
  tl_panel room = {.data = (char *)packed.rows, .down = sizeof packed.rows[0]};
  for (packed.top = 0; packed.top < b->rows; packed.top += STRIP_DEPTH) {
    packed.depth = SMALLER(STRIP_DEPTH, b->rows - packed.top);
    for (packed.left = 0; packed.left < c->columns; packed.left += STRIP_WIDTH) {
      int64_t width = SMALLER(STRIP_WIDTH, c->columns - packed.left);
      char *corner = b->data + packed.top * b->down + packed.left * b->across;
      copy(&room, &(tl_panel){corner, packed.depth, width, b->down, b->across}, true);
      update_strip(*c, *a, &packed, width);
    }
  }
}

#endif
