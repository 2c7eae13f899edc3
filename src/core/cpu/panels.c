/* The factorisations halve a matrix until it is one vector wide, which leaves nearly all the work
 * to products, and those are shared out in tiles. */
#include "cpu/panels.h"
#include "base/local.h"
#include "base/threads.h"
#include "cpu/isa.h"

#include <string.h>

enum { TILE_ROWS = 192, TILE_BYTES = 512, COPY_ROWS = 64, FEW_ROWS = 12, PRODUCTS_PER_NS = 50 };

static int threads_for_products(tl_panel target, int64_t depth) {
  return tl_threads_for((double)target.rows * (double)target.columns * (double)depth /
                        PRODUCTS_PER_NS);
}

/* About half of a length that is more than one unit, in whole units. */
static int64_t half_of(int64_t length, int64_t unit) { return (length / 2 + unit - 1) & -unit; }

typedef struct {
  const tl_algebra *algebra;
  tl_panel to, from;
  bool pads;
} copying;

/* The engine's kernel transposes in registers, which pays once the panel is large. */
static void copy_across(tl_panel to, tl_panel from, bool pads) {
  int64_t width = to.across, filled = from.columns * width;
  for (int64_t i = 0; pads && i < to.rows; i++)
    memset(tl_panel_at(&to, i, from.columns), 0, (size_t)(-filled & (TL_PANEL_LINE - 1)));
  tl_copy_kernel_for((int)width)(&(tl_patch){to.data, to.down / width, 1},
                                 &(tl_patch){from.data, from.down / width, from.across / width},
                                 (size_t)from.rows, (size_t)from.columns);
}

static void copy_rows(const void *context, tl_turn *turn) {
  const copying *job = context;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++) {
      int64_t first = i * COPY_ROWS, end = tl_min(first + COPY_ROWS, job->from.rows);
      tl_panel to = tl_panel_rows(job->to, first, end), from = tl_panel_rows(job->from, first, end);
      if (from.across == to.across)
        job->algebra->kernels->copy(&to, &from, job->pads);
      else
        copy_across(to, from, job->pads);
    }
  } while (tl_take_items(turn));
}

static inline void copy(const tl_algebra *algebra, tl_panel to, tl_panel from, bool pads) {
  if (from.rows <= FEW_ROWS || !from.columns)
    algebra->kernels->copy(&to, &from, pads);
  else
    tl_parallel(tl_threads_for((double)(from.rows * from.columns) / 16),
                tl_divide_up(from.rows, COPY_ROWS), copy_rows, &(copying){algebra, to, from, pads});
}

void tl_load_panel(const tl_algebra *algebra, tl_panel to, tl_panel from) {
  copy(algebra, to, from, true);
}

void tl_store_panel(const tl_algebra *algebra, tl_panel to, tl_panel from) {
  copy(algebra, to, from, false);
}

void tl_clear_panel(tl_panel a) { memset(a.data, 0, (size_t)(a.rows * a.down)); }

void tl_clear_below_diagonal(tl_panel a) {
  for (int64_t i = 1; i < a.rows; i++)
    memset(tl_panel_at(&a, i, 0), 0, (size_t)(tl_min(i, a.columns) * a.across));
}

/* c -= a b. */
typedef struct {
  const tl_algebra *algebra;
  tl_panel c, a, b;
  bool only_upper; /* what lies below the diagonal of c need not be computed */
} update;

static void update_tiles(const void *context, tl_turn *turn) {
  const update *job = context;
  int64_t width = TILE_BYTES / job->c.across, tiles_down = (job->c.rows - 1) / TILE_ROWS + 1;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++) {
      int64_t left = i / tiles_down * width, right = tl_min(left + width, job->c.columns);
      int64_t top = i % tiles_down * TILE_ROWS;
      int64_t bottom = tl_min(top + TILE_ROWS, job->only_upper ? right : job->c.rows);
      if (top >= bottom || tl_is_raised(job->algebra->interrupt_flag)) continue;
      tl_panel c = tl_panel_columns(tl_panel_rows(job->c, top, bottom), left, right);
      tl_panel a = tl_panel_rows(job->a, top, bottom), b = tl_panel_columns(job->b, left, right);
      job->algebra->kernels->subtract_product(&c, &a, &b);
    }
  } while (tl_take_items(turn));
}

static void subtract_product(const update *job) {
  int64_t tiles = tl_divide_up(job->c.rows, TILE_ROWS) *
                  tl_divide_up(job->c.columns * job->c.across, TILE_BYTES);
  if (tiles <= 1 && job->b.rows <= TILE_ROWS)
    job->algebra->kernels->subtract_product(&job->c, &job->a, &job->b);
  else
    tl_parallel(threads_for_products(job->c, job->b.rows), tiles, update_tiles, job);
}

/* A division by a lower triangle. */
typedef struct {
  const tl_algebra *algebra;
  tl_panel square, x;
  bool unit_diagonal;
} division;

static void divide_rows(const division *job, tl_panel x, int64_t first, int64_t end) {
  if (end - first <= FEW_ROWS) {
    tl_panel square = tl_panel_square(job->square, first, end), rows = tl_panel_rows(x, first, end);
    job->algebra->kernels->substitute(&square, &rows, job->unit_diagonal);
    return;
  }
  int64_t middle = first + tl_round_up((end - first) / 2, FEW_ROWS / 2);
  divide_rows(job, x, first, middle);
  tl_panel below = tl_panel_columns(tl_panel_rows(job->square, middle, end), first, middle);
  subtract_product(&(update){job->algebra, tl_panel_rows(x, middle, end), below,
                             tl_panel_rows(x, first, middle), false});
  divide_rows(job, x, middle, end);
}

static void divide_columns(const void *context, tl_turn *turn) {
  const division *job = context;
  int64_t width = TILE_BYTES / job->x.across;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++) {
      if (tl_is_raised(job->algebra->interrupt_flag)) return;
      int64_t end = tl_min((i + 1) * width, job->x.columns);
      divide_rows(job, tl_panel_columns(job->x, i * width, end), 0, job->x.rows);
    }
  } while (tl_take_items(turn));
}

static tl_panel upside_down(tl_panel a) {
  return (tl_panel){tl_panel_at(&a, a.rows - 1, 0), a.rows, a.columns, -a.down, a.across};
}

/* An upper triangle is a lower one with both its axes reversed. */
void tl_divide_panel(const tl_algebra *algebra, tl_triangle triangle, tl_panel x) {
  division job = {algebra, triangle.square, x, triangle.unit_diagonal};
  if (triangle.upper) {
    job.square = tl_panel_transposed(upside_down(tl_panel_transposed(upside_down(job.square))));
    job.x = upside_down(x);
  }
  int64_t tiles = tl_divide_up(x.columns * x.across, TILE_BYTES);
  if (tiles == 1)
    divide_rows(&job, job.x, 0, x.rows);
  else
    tl_parallel(threads_for_products(x, x.rows), tiles, divide_columns, &job);
}

static int64_t eliminate(const tl_algebra *algebra, tl_panel a, int64_t first, int64_t end,
                         int64_t *order) {
  const tl_linalg_kernels *kernels = algebra->kernels;
  if (end - first <= kernels->lanes) return kernels->eliminate(&a, first, order);
  if (tl_is_raised(algebra->interrupt_flag)) return 0;
  int64_t middle = first + half_of(end - first, kernels->lanes);
  int64_t swaps = eliminate(algebra, a, first, middle, order);
  tl_panel beside = tl_panel_columns(tl_panel_rows(a, first, middle), middle, end);
  tl_panel below = tl_panel_rows(a, middle, a.rows);
  tl_divide_panel(algebra, (tl_triangle){tl_panel_square(a, first, middle), false, true}, beside);
  subtract_product(&(update){algebra, tl_panel_columns(below, middle, end),
                             tl_panel_columns(below, first, middle), beside, false});
  return swaps + eliminate(algebra, a, middle, end, order);
}

int64_t tl_factor_lu(const tl_algebra *algebra, tl_panel a, int64_t *order) {
  for (int64_t i = 0; i < a.rows; i++) order[i] = i;
  return eliminate(algebra, a, 0, a.rows, order);
}

bool tl_factor_cholesky(const tl_algebra *algebra, tl_panel a) {
  if (a.rows <= algebra->kernels->lanes) return algebra->kernels->take_root(&a);
  int64_t middle = half_of(a.rows, algebra->kernels->lanes);
  tl_panel corner = tl_panel_square(a, 0, middle), rest = tl_panel_square(a, middle, a.rows);
  tl_panel beside = tl_panel_columns(tl_panel_rows(a, 0, middle), middle, a.rows);
  if (tl_is_raised(algebra->interrupt_flag) || !tl_factor_cholesky(algebra, corner)) return false;
  tl_divide_panel(algebra, (tl_triangle){tl_panel_transposed(corner), false, false}, beside);
  subtract_product(&(update){algebra, rest, tl_panel_transposed(beside), beside, true});
  return tl_factor_cholesky(algebra, rest);
}

static tl_panel cleared_corner(tl_panel scratch, int64_t rows, int64_t columns) {
  scratch.rows = rows;
  scratch.columns = columns;
  tl_clear_panel(scratch);
  return scratch;
}

/* The product of some reflections is I - V inverse(T) V', where T is the upper triangle of V'V with
 * the scales' reciprocals on its diagonal. T and V'c are both held negated. */
typedef struct {
  const tl_algebra *algebra;
  tl_panel rows, weights, c; /* V', V'c and the target */
  tl_triangle overlaps;
} block_reflection;

/* A tile of columns stays in the cache from the first product to the second. */
static void reflect_columns(const void *context, tl_turn *turn) {
  const block_reflection *job = context;
  int64_t width = TILE_BYTES / job->c.across;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++) {
      int64_t end = tl_min((i + 1) * width, job->c.columns);
      tl_panel c = tl_panel_columns(job->c, i * width, end);
      tl_panel weights = tl_panel_columns(job->weights, i * width, end);
      subtract_product(&(update){job->algebra, weights, job->rows, c, false});
      tl_divide_panel(job->algebra, job->overlaps, weights);
      subtract_product(&(update){job->algebra, c, tl_panel_transposed(job->rows), weights, false});
    }
  } while (tl_take_items(turn));
}

static void reflect_block(const tl_algebra *algebra, const tl_reflections *q, int64_t first,
                          int64_t end, bool is_transposed, tl_panel target,
                          const tl_reflection_scratch *scratch) {
  tl_panel rows = tl_panel_columns(tl_panel_rows(q->vectors, first, end), first, target.rows);
  tl_panel c = tl_panel_rows(target, first, target.rows);
  tl_panel overlaps = cleared_corner(scratch->overlaps, rows.rows, rows.rows);
  tl_panel weights = cleared_corner(scratch->weights, rows.rows, c.columns);
  subtract_product(&(update){algebra, overlaps, rows, tl_panel_transposed(rows), false});
  for (int64_t i = first; i < end; i++)
    tl_panel_set(&overlaps, i - first, i - first, q->scales[i] == 0 ? 1 : -1 / q->scales[i]);
  tl_parallel(threads_for_products(c, 2 * rows.rows),
              tl_divide_up(c.columns * c.across, TILE_BYTES), reflect_columns,
              &(block_reflection){algebra, rows, weights, c, {overlaps, !is_transposed, false}});
}

/* The reflections from `first` to `end`, applied to the columns up to `edge`. */
static void triangulate(const tl_algebra *algebra, tl_panel a, int64_t first, int64_t end,
                        int64_t edge, const tl_reflections *q,
                        const tl_reflection_scratch *scratch) {
  int64_t lanes = algebra->kernels->lanes;
  while (first < end && !tl_is_raised(algebra->interrupt_flag)) {
    int64_t width = end - first <= lanes ? lanes : half_of(end - first, lanes);
    int64_t next = first + tl_min(width, TL_REFLECTION_BLOCK);
    if (width == lanes)
      algebra->kernels->triangulate(&a, first, q);
    else
      triangulate(algebra, a, first, next, next, q, scratch);
    if (next < edge)
      reflect_block(algebra, q, first, tl_min(next, end), true, tl_panel_columns(a, next, edge),
                    scratch);
    first = next;
  }
}

void tl_factor_qr(const tl_algebra *algebra, tl_panel a, const tl_reflections *q,
                  const tl_reflection_scratch *scratch) {
  tl_clear_panel(q->vectors);
  triangulate(algebra, a, 0, q->vectors.rows, a.columns, q, scratch);
}

void tl_reflect_panel(const tl_algebra *algebra, const tl_reflections *q, tl_reflection_use use,
                      tl_panel target, const tl_reflection_scratch *scratch) {
  int64_t blocks = tl_divide_up(q->vectors.rows, TL_REFLECTION_BLOCK);
  for (int64_t i = 0; i < blocks && !tl_is_raised(algebra->interrupt_flag); i++) {
    int64_t first = (use == TL_BY_Q_TRANSPOSED ? i : blocks - 1 - i) * TL_REFLECTION_BLOCK;
    reflect_block(algebra, q, first, tl_min(first + TL_REFLECTION_BLOCK, q->vectors.rows),
                  use == TL_BY_Q_TRANSPOSED,
                  tl_panel_columns(target, use == TL_FORM_Q ? first : 0, target.columns), scratch);
  }
}

void tl_form_q(const tl_algebra *algebra, const tl_reflections *q, tl_panel target,
               const tl_reflection_scratch *scratch) {
  tl_clear_panel(target);
  for (int64_t i = 0; i < target.columns; i++) tl_panel_set(&target, i, i, 1);
  tl_reflect_panel(algebra, q, TL_FORM_Q, target, scratch);
}
