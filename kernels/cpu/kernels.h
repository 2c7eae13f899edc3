/* What the CPU kernels offer the engine: one table for each instruction set.
 *
 * No kernel touches memory outside the elements it is given, or needs more alignment than theirs.
 * An element's result never depends on its position or its neighbours. */
#ifndef TL_CPU_KERNELS_H
#define TL_CPU_KERNELS_H

#include "kernels/rows.h"
#include "kernels/source.h"

#include <stdbool.h>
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
  uint16_t tag; /* higher bits for `repeated`, which tell apart the kernels that share a loop */
} tl_kernel;

/* A chain runs a whole program on one group of elements after another. Its stages hand each other
 * an accumulator of TL_GROUP_VECTORS vectors in registers, so a run of cheap ops stores nothing. */
enum { TL_GROUP_VECTORS = 8 };

typedef void tl_stage_code(void); /* its true type depends on the instruction set */

/* The group that starts at element i is at addresses[value] + i * step. */
typedef struct {
  uint16_t value, step;
} tl_port;

typedef struct {
  tl_stage_code *code;
  tl_port ports[4];    /* a stage's operand or result; for a call, the result and three operands */
  tl_chunk_loop *loop; /* of a call */
  uint32_t count;      /* a call's chunks, or the bytes to copy or prefetch */
  unsigned repeated;   /* for a call's loop */
} tl_stage;

/* A stage whose operand is a group, and the same for one element that serves every lane. */
typedef struct {
  tl_stage_code *of_group, *of_element;
} tl_stage_forms;

typedef struct {
  tl_stage_forms load;
  tl_stage_code *store, *call, *prefetch;
  /* One of these ends a chain: by writing the accumulator, by copying, or by doing nothing. */
  tl_stage_code *finish, *finish_copy, *stop;
  /* The accumulator as an op's first operand or as its second; NULL where the op needs a call. */
  tl_stage_forms as_first[TL_OP_COUNT], as_second[TL_OP_COUNT];
  /* Runs whole groups, so the last may overlap the one before. If it streams, the groups that it
   * finishes are aligned to 64 bytes. */
  void (*run)(const tl_stage *stages, const uintptr_t *addresses, size_t begin, size_t end,
              size_t group, bool streams);
} tl_chain_kernels;

/* A matrix anywhere in memory. Strides are in elements. */
typedef struct {
  void *data;
  ptrdiff_t row_stride, column_stride;
} tl_patch;

/* The two patches share no element. */
typedef void tl_copy_kernel(const tl_patch *to, const tl_patch *from, size_t rows, size_t columns);

/* Running results. */
typedef struct {
  void *values;
  union {
    int64_t *positions; /* of the values, in the arg folds */
    double *means;      /* in TL_FOLD_SPREAD */
  };
  int64_t count; /* of the elements that each value has taken; if none, it is not read */
} tl_totals;

/* Its rows are dense, and `stride` elements apart. */
typedef struct {
  const void *data;
  size_t rows, columns;
  ptrdiff_t stride;
} tl_matrix;

/* Folds a matrix into the totals, in an order fixed by its shape. */
typedef void tl_fold_kernel(const tl_totals *totals, const tl_matrix *matrix);

typedef struct {
  tl_fold_kernel *each_row; /* one total for each row */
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
  const tl_chain_kernels *chain;           /* for float32 and float64 */
} tl_dtype_kernels;

typedef struct {
  const char *name;
  int vector_bytes;
  const tl_dtype_kernels *dtypes[TL_DTYPE_ROWS];
  /* Runs a kernel on any number of elements. A repeated operand is a single element. */
  void (*apply)(const tl_kernel *kernel, void *out, const void *const *operands, unsigned repeated,
                size_t count);
  /* Repeats an element over a whole number of vectors. */
  void (*fill)(void *to, size_t bytes, const void *element, size_t size);
  /* Copies past the caches. Other threads see the bytes after this thread's next fence. */
  void (*stream)(void *to, const void *from, size_t bytes);
  void (*fence)(void);
} tl_kernels;

extern const tl_kernels tl_kernels_baseline, tl_kernels_avx2, tl_kernels_avx512, tl_kernels_neon;

#endif
