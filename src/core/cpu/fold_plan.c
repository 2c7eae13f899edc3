/* Chooses the tiles and segments of a reduction. */
#include "cpu/fold_plan.h"
#include "base/numbers.h"

enum {
  TILE_BYTES = 24 << 10,
  LARGEST_TILE = 8192, /* elements */
  FEWEST_ROWS = 8,     /* in a tile whose columns are folded, to spare loading their totals */
  SHORT_RUN = 24,
  LONG_ROW = 256,
  ENOUGH_UNITS = 128,   /* of work, for any number of threads */
  SEGMENT_SIZE = 16384, /* the fewest elements in a segment, */
  SEGMENT_DEPTH = 128   /* and the fewest for each of its totals */
};

_Static_assert(TILE_BYTES / sizeof(double) >= TL_SHORT_FOLD, "a short fold is one tile");

static tl_axes axes_between(int begin, int end) {
  return ((tl_axes)1 << end) - ((tl_axes)1 << begin);
}

static int64_t length_between(const tl_loop *loop, int begin, int end) {
  int64_t length = 1;
  for (int axis = begin; axis < end; axis++) length *= loop->lengths[axis];
  return length;
}

/* Moves an axis past others that are all of the other kind. */
static void move_axis(tl_loop *loop, tl_fold_plan *plan, int from, int to) {
  for (int axis = from; axis != to;) {
    int next = axis + (to > from ? 1 : -1);
    tl_swap_axes(loop, axis, next);
    plan->kept ^= (tl_axes)1 << axis | (tl_axes)1 << next;
    axis = next;
  }
}

/* How many of the `count` axes from `first` on a tile of this size needs for a long row. */
static int spanned(const tl_loop *loop, int first, int count, int64_t size) {
  int depth = 1;
  for (int64_t inner = loop->lengths[first]; depth < count && inner < LONG_ROW && 2 * inner <= size;
       depth++)
    inner *= loop->lengths[first + depth];
  return depth;
}

/* Tiles of some columns of many, and a few rows: the first reduced axis comes in among the kept. */
static void tile_in_strips(tl_loop *loop, tl_fold_plan *plan, int64_t size, tl_tiling *tiling) {
  int64_t rows = tl_min(loop->lengths[plan->inner_end], FEWEST_ROWS);
  int depth = spanned(loop, 0, plan->inner_end, size / rows);
  move_axis(loop, plan, plan->inner_end, depth);
  plan->inner_end = depth;
  plan->reduced_end = depth + 1;
  tl_tile_in_order(loop, depth, size / rows, tiling);
  tl_deepen_tiles(loop, rows, tiling);
}

/* The same for short reduced axes that were innermost, so that inputs are transposed as they are
 * gathered. An input that only the first axis moves along is then gathered once. */
static void tile_sideways(tl_loop *loop, tl_fold_plan *plan, int kept_end, int64_t size,
                          tl_tiling *tiling) {
  int count = plan->reduced_end;
  int64_t columns = size / length_between(loop, 0, count);
  int depth = spanned(loop, count, kept_end - count, columns);
  for (int axis = 0; axis < depth; axis++) move_axis(loop, plan, count + axis, axis);
  plan->inner_end = depth;
  plan->reduced_end = depth + count;
  plan->slow = 1;
  plan->transposes = false;
  tl_tile_in_order(loop, depth, columns, tiling);
  while (count--) tl_deepen_tiles(loop, loop->lengths[tiling->depth], tiling);
}

static bool gathers(const tl_loop *loop, int depth) {
  for (int i = 0; i < loop->input_count; i++)
    if (tl_needs_gathering(loop, &loop->inputs[i], depth)) return true;
  return false;
}

/* Short rows are each folded in order whether they are tiled sideways or transposed afterwards, so
 * that one choice may depend on the inputs. */
static void choose_tiles(tl_loop *loop, tl_fold_plan *plan, int kept_end, int64_t size,
                         tl_tiling *tiling) {
  int64_t inner = length_between(loop, 0, plan->inner_end);
  int64_t reduced = length_between(loop, plan->inner_end, plan->reduced_end);
  int64_t outer = length_between(loop, plan->reduced_end, kept_end);
  plan->transposes = inner > 1 ? inner < SHORT_RUN && reduced >= 2 * SHORT_RUN
                               : reduced < SHORT_RUN && outer >= 2 * SHORT_RUN;
  if (reduced > 1 && inner * tl_min(reduced, FEWEST_ROWS) > size) {
    tile_in_strips(loop, plan, size, tiling);
    return;
  }
  tl_tile_in_order(loop, kept_end, size, tiling);
  bool is_only_run = kept_end == loop->ndim && plan->inner_end == 0;
  if (plan->transposes && is_only_run && gathers(loop, tiling->depth))
    tile_sideways(loop, plan, kept_end, size, tiling);
}

static int64_t count_segments(const tl_loop *loop, const tl_fold_plan *plan) {
  if (plan->tiles_in_group == 1) return 1;
  int64_t depth = 1;
  for (int axis = 0; axis < loop->ndim; axis++)
    if (plan->reduced >> axis & 1) depth *= loop->lengths[axis];
  int64_t most = tl_min(loop->size / plan->groups / SEGMENT_SIZE, depth / SEGMENT_DEPTH);
  return tl_clamp(tl_min(most, tl_divide_up(ENOUGH_UNITS, plan->groups)), 1, plan->tiles_in_group);
}

void tl_plan_fold(const tl_folding *folding, tl_loop *loop, tl_schedule *schedule,
                  tl_fold_plan *plan) {
  const tl_program *program = schedule->program;
  int64_t size =
      tl_min(TILE_BYTES / tl_width(program->values[program->count - 1].dtype), LARGEST_TILE);
  tl_tiling *tiling = &schedule->tiling;
  *plan = (tl_fold_plan){.inner_end = folding->inner_end, .reduced_end = folding->reduced_end};
  plan->kept =
      axes_between(0, folding->inner_end) | axes_between(folding->reduced_end, folding->kept_end);
  choose_tiles(loop, plan, folding->kept_end, size, tiling);
  int last = tiling->depth - 1; /* a run has to be a row of the matrix that kernels fold */
  bool rows_are_runs = last == (plan->inner_end ? plan->inner_end : plan->reduced_end);
  schedule->by_rows = rows_are_runs && tiling->size >= LONG_ROW * tiling->extents[last];
  plan->reduced = ~plan->kept;
  plan->groups = tl_count_tiles(loop, tiling, plan->kept);
  plan->tiles_in_group = tl_count_tiles(loop, tiling, plan->reduced);
  plan->segments = count_segments(loop, plan);
}
