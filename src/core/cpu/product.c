/* Cuts products into blocks for the threads, and picks the kernel: OpenBLAS for large floats, and
 * our own for the small, the thin and the integers. The number of threads changes no bit: our
 * kernels sum in an order that only the cuts of the depth affect, and BLAS's blocks are fixed. */
#include "expr/product.h"
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/blas.h"
#include "cpu/isa.h"
#include "kernels/cpu/products/products.h"

TL_FAMILY_TABLE(tl_product_kernels, tl_float32_products)
TL_FAMILY_TABLE(tl_product_kernels, tl_float64_products)
TL_FAMILY_TABLE(tl_product_kernels, tl_uint32_products)
TL_FAMILY_TABLE(tl_product_kernels, tl_uint64_products)

enum {
  TINY_RESULT = 256, /* a product within these two needs no plan */
  TINY_DEPTH = 64,
  ROW_UNIT = 2 * TL_TILE_ROWS,
  FEW_ROWS = 4, /* so few are done as dot products, if those are long enough */
  LEAST_DOT = 16,
  DOT_COLUMNS = 64,
  DOT_DEPTH = 16 << 10,
  CACHED_BYTES = 32 << 10, /* a b that spans no more is not worth packing */
  STREAMED_ROWS = 64,      /* nor is one that so few rows use: it streams by in shallow bands */
  STREAMED_COLUMNS = 4096,
  STREAMED_DEPTH = 32,
  TALL_ROWS = 192,
  BLOCK_ROWS = 384,
  BLOCK_COLUMNS = 256,
  PACKED_DEPTH = 256,
  BLAS_FROM = 384, /* in every length */
  WIDE_BLAS_FROM = 2048
};

typedef enum {
  IN_PLACE, /* by rows, reading b where it is */
  PACKED,   /* by rows, from a dense copy of each panel of b */
  BY_DOTS,
  BY_BLAS
} method;

typedef struct {
  tl_product product;
  const tl_product_kernels *kernels;
  method method;
  int width;
  int64_t block_rows, block_columns, block_depth; /* of one call of a kernel */
  int64_t row_blocks, column_blocks;
  char *scratch;
  size_t scratch_bytes; /* for each thread */
  const int *interrupt_flag;
} job;

static const tl_product_kernels *kernels_for(tl_dtype dtype) {
  if (tl_is_float(dtype))
    return dtype == TL_FLOAT32 ? tl_float32_products() : tl_float64_products();
  return tl_width(dtype) == 4 ? tl_uint32_products() : tl_uint64_products();
}

static tl_patch patch_at(const tl_matrices *matrices, int width, int64_t index, int64_t row,
                         int64_t column) {
  int64_t offset =
      index * matrices->stride + row * matrices->row_stride + column * matrices->column_stride;
  return (tl_patch){matrices->data + offset * width, matrices->row_stride, matrices->column_stride};
}

static void run_packed(const job *plan, tl_block_product block, char *scratch) {
  size_t columns = block.columns, panel = (size_t)plan->kernels->panel;
  tl_patch b = block.b;
  block.b = (tl_patch){scratch, (ptrdiff_t)panel, 1};
  for (size_t done = 0; done < columns; done += panel) {
    block.columns = (size_t)tl_min((int64_t)panel, (int64_t)(columns - done));
    tl_copy_kernel_for(plan->width)(&block.b, &b, block.depth, block.columns);
    plan->kernels->by_rows(&block);
    b.data = (char *)b.data + (ptrdiff_t)panel * b.column_stride * plan->width;
    block.out.data = (char *)block.out.data + panel * (size_t)plan->width;
  }
}

static void run_block(const job *plan, int64_t index, int64_t row, int64_t column, char *scratch) {
  const tl_product *p = &plan->product;
  for (int64_t done = 0; done < p->depth && !tl_is_raised(plan->interrupt_flag);
       done += plan->block_depth) {
    tl_block_product block = {patch_at(&p->out, plan->width, index, row, column),
                              patch_at(&p->a, plan->width, index, row, done),
                              patch_at(&p->b, plan->width, index, done, column),
                              (size_t)tl_min(plan->block_rows, p->rows - row),
                              (size_t)tl_min(plan->block_columns, p->columns - column),
                              (size_t)tl_min(plan->block_depth, p->depth - done),
                              p->adds || done > 0};
    switch (plan->method) {
    case IN_PLACE: plan->kernels->by_rows(&block); break;
    case PACKED: run_packed(plan, block, scratch); break;
    case BY_DOTS: plan->kernels->by_dots(&block); break;
    case BY_BLAS: tl_blas_multiply(p, &block); break;
    }
  }
}

static void run_blocks(const void *context, tl_turn *turn) {
  const job *plan = context;
  char *scratch = plan->scratch ? plan->scratch + (size_t)turn->thread * plan->scratch_bytes : NULL;
  do {
    int64_t column = turn->begin % plan->column_blocks, rest = turn->begin / plan->column_blocks;
    int64_t row = rest % plan->row_blocks, index = rest / plan->row_blocks;
    for (int64_t item = turn->begin; item < turn->end; item++) {
      run_block(plan, index, row * plan->block_rows, column * plan->block_columns, scratch);
      if (++column < plan->column_blocks) continue;
      column = 0;
      if (++row < plan->row_blocks) continue;
      row = 0;
      index++;
    }
  } while (!tl_is_raised(plan->interrupt_flag) && tl_take_items(turn));
}

static tl_matrices transposed(tl_matrices matrices) {
  return (tl_matrices){matrices.storage, matrices.data, matrices.column_stride, matrices.row_stride,
                       matrices.stride};
}

/* The transpose of a b is b' a'. */
static void transpose(tl_product *p) {
  *p = (tl_product){transposed(p->out), transposed(p->b), transposed(p->a),
                    p->count,           p->columns,       p->rows,
                    p->depth,           p->dtype,         p->adds};
}

/* The length of each of so many parts, as a multiple of the unit. */
static int64_t part_length(int64_t length, int64_t parts, int64_t unit) {
  return tl_max(tl_round_up(tl_divide_up(length, parts), unit), 1);
}

/* Nearly equal parts of at most `most`, each a multiple of the unit. */
static int64_t even_part(int64_t length, int64_t most, int64_t unit) {
  return part_length(length, tl_divide_up(length, most), unit);
}

static void cut(job *plan, method how, int64_t rows, int64_t columns, int64_t depth) {
  const tl_product *p = &plan->product;
  plan->method = how;
  plan->block_rows = even_part(p->rows, rows, ROW_UNIT);
  plan->block_columns =
      even_part(p->columns, columns, how == BY_DOTS ? TL_DOT_TILE : plan->kernels->panel);
  plan->block_depth = even_part(p->depth, depth, 1);
}

/* With AVX-512 our own kernels are the quicker up to a far larger size, and beyond it too unless
 * OpenBLAS is using it. They also do the work where OpenBLAS cannot be loaded. */
static bool suits_blas(const tl_product *p) {
  bool is_wide = tl_cpu->vector_bytes == 64;
  return tl_min(tl_min(p->rows, p->columns), p->depth) >= (is_wide ? WIDE_BLAS_FROM : BLAS_FROM) &&
         tl_is_float(p->dtype) && p->out.row_stride <= INT32_MAX &&
         tl_blas_form_of(&p->a, p->rows, p->depth).leading &&
         tl_blas_form_of(&p->b, p->depth, p->columns).leading && tl_load_blas &&
         tl_load_blas() == TL_OK && (!is_wide || tl_blas_is_wide());
}

static void choose_method(job *plan) {
  tl_product *p = &plan->product;
  bool has_dots = p->a.column_stride == 1 && p->b.row_stride == 1 && p->depth >= LEAST_DOT;
  if (has_dots && tl_min(p->rows, p->columns) <= FEW_ROWS) {
    if (p->rows > p->columns) transpose(p);
    cut(plan, BY_DOTS, FEW_ROWS, DOT_COLUMNS, DOT_DEPTH);
    return;
  }
  if (p->columns == 1 && p->a.row_stride == 1 && p->out.row_stride == 1) transpose(p);
  if (p->columns == 1) p->b.column_stride = 1;
  int64_t span = (p->depth * tl_abs(p->b.row_stride) + p->columns) * plan->width;
  if (p->b.column_stride == 1 && span <= CACHED_BYTES)
    cut(plan, IN_PLACE, BLOCK_ROWS, BLOCK_COLUMNS, PACKED_DEPTH);
  else if (p->b.column_stride == 1 && p->rows <= STREAMED_ROWS)
    cut(plan, IN_PLACE, BLOCK_ROWS, STREAMED_COLUMNS,
        tl_abs(p->b.row_stride) <= plan->kernels->panel ? PACKED_DEPTH : STREAMED_DEPTH);
  else if (suits_blas(p))
    cut(plan, BY_BLAS, tl_clamp(p->rows / 4, 256, 1024), tl_clamp(p->columns / 4, 256, 1024), 4096);
  else
    cut(plan, PACKED, BLOCK_ROWS, BLOCK_COLUMNS, PACKED_DEPTH);
}

/* The work is the arithmetic, or for a thin product the reading. */
static int threads_for(const tl_product *p, int width) {
  double rows = (double)p->rows, columns = (double)p->columns, depth = (double)p->depth;
  double bytes = (rows * columns * depth / 8 + (rows + columns) * depth + rows * columns) * width;
  return tl_threads_for((double)p->count * (bytes / 100 + 10));
}

static bool is_shared_evenly(job *plan, int threads) {
  plan->row_blocks = tl_divide_up(plan->product.rows, plan->block_rows);
  plan->column_blocks = tl_divide_up(plan->product.columns, plan->block_columns);
  int64_t blocks = plan->product.count * plan->row_blocks * plan->column_blocks;
  return blocks % threads == 0 || blocks >= 6 * threads;
}

/* Makes the blocks smaller, if it can. Threads that share out rows do so as elementwise ops do, and
 * keep to their own caches; but short blocks pack b more often than narrow ones. */
static bool refine(job *plan) {
  const tl_product *p = &plan->product;
  int64_t rows = plan->block_rows, columns = plan->block_columns;
  int64_t unit = plan->method == BY_DOTS ? TL_DOT_TILE : plan->kernels->panel;
  if (plan->method == BY_BLAS) return false;
  int64_t count = plan->column_blocks + 1, narrower = part_length(p->columns, count, unit);
  bool is_even = rows <= 2 * ROW_UNIT || narrower * count <= p->columns + p->columns / 6;
  if (is_even && rows <= (plan->method == PACKED ? TALL_ROWS : STREAMED_ROWS))
    plan->block_columns = narrower;
  if (plan->block_columns == columns)
    plan->block_rows = part_length(p->rows, plan->row_blocks + 1, ROW_UNIT);
  return plan->block_rows < rows || plan->block_columns < columns;
}

__attribute__((noinline)) static tl_status multiply_by_plan(const tl_product *product) {
  job plan = {*product, kernels_for(product->dtype), .width = tl_width(product->dtype),
              .interrupt_flag = tl_local.interrupt_flag};
  const tl_product *p = &plan.product;
  choose_method(&plan);
  int threads = threads_for(p, plan.width);
  while (!is_shared_evenly(&plan, threads) && refine(&plan)) continue;
  if (plan.method == PACKED) {
    plan.scratch_bytes = (size_t)(plan.block_depth * plan.kernels->panel * plan.width);
    if (!(plan.scratch = tl_scratch((size_t)threads * plan.scratch_bytes))) return TL_NO_MEMORY;
  }
  tl_parallel(threads, p->count * plan.row_blocks * plan.column_blocks, run_blocks, &plan);
  return tl_check_interrupt(plan.interrupt_flag);
}

tl_status tl_cpu_multiply(const tl_product *p) {
  bool packs = p->b.column_stride != 1 && p->columns > 1;
  if (p->count > 1 || p->depth > TINY_DEPTH || p->rows * p->columns > TINY_RESULT ||
      (packs && p->depth * p->columns > TINY_RESULT))
    return multiply_by_plan(p);
  tl_block_product block = {patch_at(&p->out, 0, 0, 0, 0),
                            patch_at(&p->a, 0, 0, 0, 0),
                            patch_at(&p->b, 0, 0, 0, 0),
                            (size_t)p->rows,
                            (size_t)p->columns,
                            (size_t)p->depth,
                            p->adds};
  uint64_t room[TINY_RESULT];
  if (packs) {
    tl_patch dense = {room, p->columns, 1};
    tl_copy_kernel_for(tl_width(p->dtype))(&dense, &block.b, block.depth, block.columns);
    block.b = dense;
  }
  kernels_for(p->dtype)->by_rows(&block);
  return TL_OK;
}
