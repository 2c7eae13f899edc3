/* What the CPU kernels offer the engine: one table for each instruction set.
 *
 * No kernel touches memory outside the elements it is given, or needs more alignment than theirs.
 * An element's result never depends on its position or its neighbours. */
#ifndef TL_CPU_KERNELS_H
#define TL_CPU_KERNELS_H

#include "kernels/rows.h"
#include "kernels/source.h"

#include <stddef.h>

/* Computes whole chunks. Operand i stays on its first chunk if bit i of `repeated` is set. The
 * output may be exactly an operand of its own size, and otherwise overlaps none. */
typedef void tl_chunk_loop(void *out, const void *a, const void *b, const void *c, size_t chunks,
                           unsigned repeated);

typedef struct {
  tl_chunk_loop *loop; /* NULL where the op has no formula for the dtype */
  uint8_t chunk_shift; /* a chunk is 1 << chunk_shift elements: a vector of the narrowest type */
  uint8_t arity;
  uint8_t result_size;
  uint8_t operand_size[3];
} tl_kernel;

/* A matrix anywhere in memory. Strides are in elements. */
typedef struct {
  void *data;
  ptrdiff_t row_stride, column_stride;
} tl_patch;

/* The two patches share no element. */
typedef void tl_copy_kernel(const tl_patch *to, const tl_patch *from, size_t rows, size_t columns);

/* Running results. The positions are those of the values, and serve the arg folds alone. */
typedef struct {
  void *values;
  int64_t *positions;
  int64_t first_position; /* of the first element to be folded into each value */
} tl_totals;

/* Folds a dense row-major matrix into the totals, in an order fixed by its shape. */
typedef void tl_fold_kernel(const tl_totals *totals, const void *matrix, size_t rows,
                            size_t columns);

typedef struct {
  void (*start)(void *values, size_t count); /* sets values that no element loses to */
  tl_fold_kernel *each_row;                  /* one total for each row */
  tl_fold_kernel *each_column;
} tl_folder;

enum { TL_SOURCE_BLOCK = 512 };

/* Makes at least `count` of the TL_SOURCE_BLOCK elements from `first`, a multiple of that, on. The
 * output has room for the whole block, and is aligned to 64 bytes. */
typedef void tl_source_kernel(void *out, const tl_source *source, int64_t first, size_t count);

typedef struct {
  tl_kernel map[TL_OP_COUNT];
  tl_kernel cast[TL_DTYPE_ROWS];           /* by the target's row */
  tl_folder fold[TL_FOLD_COUNT];           /* not for the 16-bit floats */
  tl_source_kernel *make[TL_SOURCE_COUNT]; /* for the dtypes that source.h names */
  tl_copy_kernel *copy;                    /* for the unsigned dtypes */
} tl_dtype_kernels;

typedef struct {
  const char *name;
  const tl_dtype_kernels *dtypes[TL_DTYPE_ROWS];
  /* Runs a kernel on any number of elements. A repeated operand is a single element. */
  void (*apply)(const tl_kernel *kernel, void *out, const void *const *operands, unsigned repeated,
                size_t count);
  /* Copies past the caches. Other threads see the bytes after this thread's next fence. */
  void (*stream)(void *to, const void *from, size_t bytes);
  void (*fence)(void);
} tl_kernels;

extern const tl_kernels tl_kernels_baseline, tl_kernels_avx2, tl_kernels_avx512, tl_kernels_neon;

#endif
