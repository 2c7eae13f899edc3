/* What the kernels for matrix products offer the engine: a table for each instruction set and type.
 * The integer ones wrap, and so serve the signed dtypes too. */
#ifndef TL_CPU_PRODUCTS_H
#define TL_CPU_PRODUCTS_H

#include "kernels/cpu/kernels.h"

/* out = a b, or with `adds` out + a b. No length is 0, and the output overlaps neither input. */
typedef struct {
  tl_patch out, a, b;
  size_t rows, columns, depth;
  bool adds;
} tl_block_product;

enum { TL_TILE_ROWS = 6, TL_DOT_TILE = 4 };

typedef struct {
  int panel; /* the columns that by_rows takes at a time */
  /* For an output and a b whose rows are dense. Each element is summed in order of depth. */
  void (*by_rows)(const tl_block_product *block);
  /* For an a whose rows are dense, and a b whose columns are. */
  void (*by_dots)(const tl_block_product *block);
} tl_product_kernels;

#endif
