/* Products by tiles whose sums stay in registers. A unit names the element's type and the table. */
#include "kernels/cpu/products/products.h"
#include "kernels/cpu/vector.h"
#if ELEMENT_IS(REAL)
#include "kernels/cpu/maths.h"
#endif

/* With 32 registers a tile is 6 by 4 vectors, and with 16 it is 6 by 2. */
#if VECTOR_BYTES == 64 || defined(__aarch64__)
enum { TILE_VECTORS = 4, DOT_ROWS = 4 };
#else
enum { TILE_VECTORS = 2, DOT_ROWS = 2 };
#endif

enum { PANEL = TILE_VECTORS * LANES, MASKS_ARE_FREE = VECTOR_BYTES == 64 };

ALWAYS_INLINE vector add_product(vector sum, vector a, vector b) {
#if ELEMENT_IS(REAL)
  return real_fma(a, b, sum);
#else
  return sum + a * b;
#endif
}

/* The other lanes are 0. */
ALWAYS_INLINE vector load_some(const element *from, size_t count) {
#if VECTOR_BYTES == 32
  __m256i words = _mm256_set1_epi32((int)(count * sizeof(element) / 4));
  return (vector)_mm256_maskload_ps(
      (const float *)from, _mm256_cmpgt_epi32(words, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
#else
  return (vector)load_first_bytes(from, count * sizeof(element), (bytes){0});
#endif
}

/* For a b that streams in from memory. The address may lie outside any array. */
ALWAYS_INLINE void prefetch_panel(const element *row) {
  enum { DISTANCE = 512, LINE = 64 };
  UNROLLED for (uintptr_t done = 0; done < PANEL * sizeof(element); done += LINE)
      __builtin_prefetch((const void *)((uintptr_t)row + DISTANCE + done));
}

/* The part of a product that one tile does. Its last vector has `last` lanes if it is ragged. */
typedef struct {
  element *out;
  const element *a, *b;
  size_t last;
} tile;

ALWAYS_INLINE void row_tile(const tl_block_product *block, tile at, int rows, int vectors,
                            bool is_ragged) {
  vector sums[TL_TILE_ROWS][TILE_VECTORS] = {0};
  ptrdiff_t down = block->a.row_stride, across = block->a.column_stride, next = block->b.row_stride;
  for (size_t left = block->depth; left; left--, at.a += across, at.b += next) {
    vector terms[TILE_VECTORS];
    if (vectors == TILE_VECTORS && !is_ragged) prefetch_panel(at.b);
    UNROLLED for (int v = 0; v < vectors; v++) terms[v] = is_ragged && v == vectors - 1
                                                              ? load_some(at.b + v * LANES, at.last)
                                                              : load(at.b + v * LANES);
    UNROLLED for (int row = 0; row < rows; row++) {
      vector factor = splat(at.a[row * down]);
      UNROLLED for (int v = 0; v < vectors; v++) sums[row][v] =
          add_product(sums[row][v], factor, terms[v]);
    }
  }
  bool adds = block->adds;
  ptrdiff_t below = block->out.row_stride;
  UNROLLED for (int row = 0; row < rows; row++) {
    UNROLLED for (int v = 0; v < vectors; v++) {
      element *to = at.out + row * below + v * LANES;
      vector sum = sums[row][v];
      if (is_ragged && v == vectors - 1)
        store_first_bytes(to, (bytes)(adds ? load_some(to, at.last) + sum : sum),
                          at.last * sizeof(element));
      else
        store(to, adds ? load(to) + sum : sum);
    }
  }
}

/* Does as many tiles of this height as fit, and moves past them. */
ALWAYS_INLINE void row_tiles(const tl_block_product *block, tile *at, size_t *left, int rows,
                             int vectors, bool is_ragged) {
  for (; *left >= (size_t)rows; *left -= (size_t)rows) {
    row_tile(block, *at, rows, vectors, is_ragged);
    at->a += rows * block->a.row_stride;
    at->out += rows * block->out.row_stride;
  }
}

ALWAYS_INLINE void panel(const tl_block_product *block, size_t column, int vectors,
                         bool is_ragged) {
  tile at = {(element *)block->out.data + column, block->a.data,
             (const element *)block->b.data + column,
             SMALLER(LANES, block->columns - column - (size_t)(vectors - 1) * LANES)};
  size_t left = block->rows;
  row_tiles(block, &at, &left, TL_TILE_ROWS, vectors, is_ragged);
  row_tiles(block, &at, &left, 4, vectors, is_ragged);
  row_tiles(block, &at, &left, 2, vectors, is_ragged);
  row_tiles(block, &at, &left, 1, vectors, is_ragged);
}

static void by_rows(const tl_block_product *block) {
  size_t column = 0;
  for (; column + PANEL <= block->columns; column += PANEL)
    panel(block, column, TILE_VECTORS, false);
  size_t whole = (block->columns - column) / LANES,
         started = (block->columns - column + LANES - 1) / LANES;
  if (MASKS_ARE_FREE) {
    UNROLLED for (int vectors = 1; vectors <= TILE_VECTORS; vectors++) {
      if (started == (size_t)vectors) panel(block, column, vectors, true);
    }
    return;
  }
  for (size_t done = 0; done < whole; done++, column += LANES) panel(block, column, 1, false);
  if (started > whole) panel(block, column, 1, true);
}

ALWAYS_INLINE element lanes_total(vector sums) {
  mask lanes = {0};
  UNROLLED for (int lane = 0; lane < LANES; lane++) lanes[lane] = (signed_element)lane;
  UNROLLED for (int half = LANES / 2; half > 0; half /= 2) {
    sums += PERMUTE(sums, sums, lanes ^ (signed_element)half);
  }
  return sums[0];
}

typedef vector dot_sums[DOT_ROWS][TL_DOT_TILE];

ALWAYS_INLINE void dot_step(const tl_block_product *block, tile at, size_t start, int rows,
                            int columns, bool is_ragged, dot_sums sums) {
  UNROLLED for (int column = 0; column < columns; column++) {
    const element *b = at.b + column * block->b.column_stride + start;
    vector term = is_ragged ? load_some(b, at.last) : load(b);
    UNROLLED for (int row = 0; row < rows; row++) {
      const element *a = at.a + row * block->a.row_stride + start;
      sums[row][column] =
          add_product(sums[row][column], is_ragged ? load_some(a, at.last) : load(a), term);
    }
  }
}

/* A small tile keeps several sets of sums, so that no addition waits for the one before. */
ALWAYS_INLINE void dot_tile(const tl_block_product *block, tile at, int rows, int columns) {
  enum { MOST_SETS = 4 };
  int sets = rows * columns == 1 ? MOST_SETS : rows * columns <= 4 ? 2 : 1;
  dot_sums sums[MOST_SETS] = {0};
  size_t start = 0;
  for (; start + (size_t)sets * LANES <= block->depth; start += (size_t)sets * LANES) {
    UNROLLED for (int set = 0; set < sets; set++)
        dot_step(block, at, start + (size_t)set * LANES, rows, columns, false, sums[set]);
  }
  for (; start < block->depth; start += LANES) {
    at.last = SMALLER(LANES, block->depth - start);
    dot_step(block, at, start, rows, columns, true, sums[0]);
  }
  UNROLLED for (int row = 0; row < rows; row++) {
    UNROLLED for (int column = 0; column < columns; column++) {
      UNROLLED for (int set = 1; set < sets; set++) sums[0][row][column] += sums[set][row][column];
      element *to = at.out + row * block->out.row_stride + column * block->out.column_stride;
      element total = lanes_total(sums[0][row][column]);
      *to = block->adds ? *to + total : total;
    }
  }
}

ALWAYS_INLINE void dot_columns(const tl_block_product *block, size_t column, int columns) {
  tile at = {(element *)block->out.data + (ptrdiff_t)column * block->out.column_stride,
             block->a.data,
             (const element *)block->b.data + (ptrdiff_t)column * block->b.column_stride, 0};
  size_t left = block->rows;
  UNROLLED for (int rows = DOT_ROWS; rows > 0; rows /= 2) {
    for (; left >= (size_t)rows; left -= (size_t)rows) {
      dot_tile(block, at, rows, columns);
      at.a += rows * block->a.row_stride;
      at.out += rows * block->out.row_stride;
    }
  }
}

static void by_dots(const tl_block_product *block) {
  size_t column = 0;
  for (; column + TL_DOT_TILE <= block->columns; column += TL_DOT_TILE)
    dot_columns(block, column, TL_DOT_TILE);
  for (; column < block->columns; column++) dot_columns(block, column, 1);
}

const tl_product_kernels JOIN(JOIN(tl_, ELEMENT_NAME, _products_), ISA, ) = {PANEL, by_rows,
                                                                             by_dots};
