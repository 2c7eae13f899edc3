/* Runs a reduction by its plan. A unit of work is one segment of one group. */
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/cpu.h"
#include "cpu/fold_plan.h"
#include "kernels/formulas/spread.h"

#include <string.h>

enum { BATCH = 128 }; /* totals that are worth a call to store */
enum { MOST_WORDS = sizeof(tl_mean) / sizeof(int64_t) };

/* Where totals come from, and where they end. */
typedef struct {
  tl_fold fold;
  double divisor;
  const tl_folder *folder;
  tl_dtype dtype, total_dtype;
  const tl_tensor *output;
} reduction;

static reduction reduction_of(tl_fold fold, double divisor, tl_dtype dtype,
                              const tl_tensor *output) {
  return (reduction){
      fold,  divisor, &tl_cpu->dtypes[dtype]->fold[fold], dtype, tl_total_dtype(fold, dtype),
      output};
}

static bool finds_positions(const reduction *r) { return r->fold >= TL_FOLD_ARGMIN; }

/* How many words of the totals' second array each takes. */
static int second_words(const reduction *r) {
  return r->fold == TL_FOLD_SPREAD ? MOST_WORDS : finds_positions(r);
}

static tl_totals totals_from(const reduction *r, tl_totals totals, int64_t index) {
  totals.values = (char *)totals.values + index * tl_width(r->total_dtype);
  totals.positions += index * second_words(r);
  return totals;
}

static void store_totals(const reduction *r, tl_totals totals, int64_t first, int64_t count) {
  if (!count) return;
  if (r->divisor != 1) {
    const void *operands[] = {totals.values, &r->divisor};
    tl_cpu->apply(tl_map_kernel(TL_OP_div, TL_FLOAT64), totals.values, operands, 2, (size_t)count);
  }
  bool positions = finds_positions(r);
  tl_cast_run(tl_element_at(r->output, first), r->output->dtype,
              positions ? totals.positions : totals.values, positions ? TL_INT64 : r->total_dtype,
              (size_t)count);
}

typedef struct {
  tl_schedule schedule;
  tl_fold_plan plan;
  reduction reduction;
  tl_totals parts; /* a row of totals for each segment, and one more for the result */
  char *scratch;
  size_t scratch_bytes, buffer_bytes;
} fold_job;

static void fold_matrix(const fold_job *job, const tl_totals *totals, tl_matrix matrix,
                        bool each_row, char *spare) {
  const reduction *r = &job->reduction;
  if (job->plan.transposes) {
    tl_patch to = {spare, (ptrdiff_t)matrix.rows, 1},
             from = {(char *)matrix.data, 1, matrix.stride};
    tl_copy_kernel_for(tl_width(r->dtype))(&to, &from, matrix.columns, matrix.rows);
    matrix = (tl_matrix){spare, matrix.columns, matrix.rows, to.row_stride};
  }
  (each_row != job->plan.transposes ? r->folder->each_row : r->folder->each_column)(totals,
                                                                                    &matrix);
}

static int64_t extent(const fold_job *job, const tl_tile *tile, int begin, int end) {
  int64_t product = 1;
  for (int axis = begin; axis < end && axis < job->schedule.tiling.depth; axis++)
    product *= tile->lengths[axis];
  return product;
}

/* Where a tile's corner comes among the elements of these axes. */
static int64_t corner_index(const tl_loop *loop, const tl_tile *tile, tl_axes axes) {
  int64_t index = 0;
  for (int axis = loop->ndim - 1; axis >= 0; axis--)
    if (axes >> axis & 1) index = index * loop->lengths[axis] + tile->corner[axis];
  return index;
}

/* Returns how many elements each total took. */
static int64_t fold_tile(const fold_job *job, tl_totals totals, tl_cursor values,
                         const tl_tile *tile, char *spare) {
  const tl_fold_plan *plan = &job->plan;
  int width = tl_width(job->reduction.dtype);
  int64_t inner = extent(job, tile, 0, plan->inner_end);
  int64_t reduced = extent(job, tile, plan->inner_end, plan->reduced_end);
  int64_t outer = extent(job, tile, plan->reduced_end, TL_MAX_AXES);
  bool each_row = plan->inner_end == 0;
  int64_t columns = each_row ? reduced : inner;
  tl_matrix matrix = {values.data, (size_t)(each_row ? outer : reduced), (size_t)columns,
                      job->schedule.by_rows ? values.step >> __builtin_ctz(width) : columns};
  for (int64_t left = each_row ? 1 : outer; left; left--) {
    fold_matrix(job, &totals, matrix, each_row, spare);
    matrix.data = (const char *)matrix.data + reduced * inner * width;
    totals = totals_from(&job->reduction, totals, inner);
  }
  return reduced;
}

static int64_t segment_start(const fold_job *job, int64_t segment) {
  return tl_part_start(job->plan.tiles_in_group, job->plan.segments, segment);
}

/* Totals of neighbouring outputs, which are stored together. */
typedef struct {
  tl_totals totals;
  int64_t first, count;
} batch;

static tl_totals join_batch(const fold_job *job, batch *waiting, int64_t first, int64_t count) {
  if (first != waiting->first + waiting->count || waiting->count >= BATCH) {
    store_totals(&job->reduction, waiting->totals, waiting->first, waiting->count);
    *waiting = (batch){waiting->totals, first, 0};
  }
  waiting->count += count;
  return totals_from(&job->reduction, waiting->totals, waiting->count - count);
}

static void fold_unit(const fold_job *job, tl_worker *worker, tl_tile *tile, int64_t segment,
                      batch *waiting) {
  const tl_schedule *schedule = &job->schedule;
  const tl_fold_plan *plan = &job->plan;
  const reduction *r = &job->reduction;
  int64_t first = corner_index(schedule->loop, tile, plan->kept), tiles = plan->tiles_in_group;
  int64_t count =
      extent(job, tile, 0, plan->inner_end) * extent(job, tile, plan->reduced_end, TL_MAX_AXES);
  tl_totals totals = waiting->totals;
  if (plan->segments == 1) {
    totals = join_batch(job, waiting, first, count);
  } else {
    tl_seek_tile(schedule->loop, &schedule->tiling, plan->reduced, segment_start(job, segment),
                 tile);
    tiles = segment_start(job, segment + 1) - segment_start(job, segment);
  }
  for (int64_t left = tiles; left && !tl_is_raised(schedule->loop->interrupt_flag); left--) {
    tl_cursor values = tl_compute_tile(worker, tile);
    totals.count += fold_tile(job, totals, values, tile, worker->scratch + schedule->scratch_bytes);
    if (plan->tiles_in_group > 1)
      tl_next_tile(schedule->loop, &schedule->tiling, plan->reduced, tile);
  }
  if (plan->segments == 1) return;
  tl_totals part = totals_from(r, job->parts, segment * r->output->size + first);
  memcpy(part.values, totals.values, (size_t)(count * tl_width(r->total_dtype)));
  memcpy(part.positions, totals.positions, (size_t)(count * second_words(r)) * sizeof(int64_t));
}

static void fold_units(const fold_job *job, tl_worker *worker, const tl_turn *turn,
                       batch *waiting) {
  const tl_loop *loop = job->schedule.loop;
  const tl_tiling *tiling = &job->schedule.tiling;
  tl_axes slow = job->plan.slow, fast = job->plan.kept & ~slow;
  int64_t fast_count = tl_count_tiles(loop, tiling, fast), segment = turn->begin / job->plan.groups;
  tl_tile tile;
  tl_seek_tile(loop, tiling, TL_ALL_AXES, 0, &tile);
  tl_seek_tile(loop, tiling, fast, turn->begin % fast_count, &tile);
  tl_seek_tile(loop, tiling, slow, turn->begin % job->plan.groups / fast_count, &tile);
  for (int64_t unit = turn->begin; unit < turn->end && !tl_is_raised(loop->interrupt_flag);
       unit++) {
    fold_unit(job, worker, &tile, segment, waiting);
    segment += !tl_next_tile(loop, tiling, fast, &tile) && !tl_next_tile(loop, tiling, slow, &tile);
  }
}

static void take_turn(const void *context, tl_turn *turn) {
  const fold_job *job = context;
  char *scratch = job->scratch + (size_t)turn->thread * job->scratch_bytes;
  char *buffers = scratch + job->schedule.scratch_bytes + job->buffer_bytes;
  batch waiting = {{buffers, {(int64_t *)(buffers + job->buffer_bytes)}, 0}, 0, 0};
  tl_worker worker;
  tl_start_worker(&worker, &job->schedule, scratch);
  do fold_units(job, &worker, turn, &waiting);
  while (tl_take_items(turn));
  store_totals(&job->reduction, waiting.totals, waiting.first, waiting.count);
}

/* How many elements each total has taken before a segment. */
static int64_t count_before(const fold_job *job, int64_t segment) {
  const tl_loop *loop = job->schedule.loop;
  if (segment == job->plan.segments) return loop->size / job->reduction.output->size;
  tl_tile tile = {0};
  tl_seek_tile(loop, &job->schedule.tiling, job->plan.reduced, segment_start(job, segment), &tile);
  return corner_index(loop, &tile, job->plan.reduced);
}

/* Merges the later segments into the first. */
static tl_totals merge_spreads(const fold_job *job, int64_t count) {
  double *spreads = job->parts.values;
  tl_mean *means = (tl_mean *)job->parts.means;
  for (int64_t segment = 1; segment < job->plan.segments; segment++) {
    int64_t before = count_before(job, segment), added = count_before(job, segment + 1) - before;
    for (int64_t i = 0, part = segment * count; i < count; i++, part++)
      tl_merge_spread(&means[i], &spreads[i], (double)before, means[part].anchor, means[part].shift,
                      spreads[part], (double)added);
  }
  return job->parts;
}

/* An arg fold over the segments finds the winning segment, which knows the position. */
static void fold_segments(const fold_job *job) {
  const reduction *r = &job->reduction;
  int64_t count = r->output->size;
  tl_totals totals = totals_from(r, job->parts, job->plan.segments * count);
  tl_matrix parts = {job->parts.values, (size_t)job->plan.segments, (size_t)count, count};
  if (r->fold == TL_FOLD_SPREAD)
    totals = merge_spreads(job, count);
  else
    tl_cpu->dtypes[r->total_dtype]->fold[r->fold].each_column(&totals, &parts);
  for (int64_t i = 0; i < count && finds_positions(r); i++) {
    int64_t segment = totals.positions[i];
    totals.positions[i] = count_before(job, segment) + job->parts.positions[segment * count + i];
  }
  store_totals(r, totals, 0, count);
}

tl_status tl_cpu_fold(const tl_program *program, tl_loop *loop, const tl_folding *folding,
                      const tl_tensor *output) {
  fold_job job;
  job.schedule.program = program;
  job.schedule.loop = loop;
  job.schedule.sink = TL_SINK_DENSE;
  job.reduction = reduction_of(folding->fold, folding->divisor,
                               program->values[program->count - 1].dtype, output);
  tl_plan_fold(folding, loop, &job.schedule, &job.plan);
  tl_complete_schedule(&job.schedule);

  int threads = tl_threads_for(tl_nanoseconds(&job.schedule));
  size_t parts = job.plan.segments > 1 ? (size_t)((job.plan.segments + 1) * output->size) : 0;
  job.buffer_bytes = (size_t)tl_round_up(job.schedule.tiling.size + BATCH, 8) * sizeof(int64_t);
  job.scratch_bytes = job.schedule.scratch_bytes + (2 + MOST_WORDS) * job.buffer_bytes;
  size_t shared_bytes = (1 + MOST_WORDS) * parts * sizeof(int64_t);
  job.scratch = tl_scratch((size_t)threads * job.scratch_bytes + shared_bytes);
  if (!job.scratch) return TL_NO_MEMORY;
  int64_t *shared = (int64_t *)(job.scratch + (size_t)threads * job.scratch_bytes);
  job.parts = (tl_totals){shared, {shared + parts}, 0};
  tl_parallel(threads, job.plan.groups * job.plan.segments, take_turn, &job);
  TL_TRY(tl_check_interrupt(loop->interrupt_flag));
  if (job.plan.segments > 1) fold_segments(&job);
  return TL_OK;
}

void tl_cpu_fold_run(tl_fold fold, double divisor, bool each_row, const tl_tensor *source,
                     const tl_tensor *output) {
  reduction r = reduction_of(fold, divisor, source->dtype, output);
  tl_element values[TL_FEW_TOTALS];
  int64_t second[TL_FEW_TOTALS * MOST_WORDS];
  tl_totals totals = {values, {second}, 0};
  size_t kept = (size_t)output->size, reduced = (size_t)source->size / kept;
  size_t columns = each_row ? reduced : kept;
  tl_matrix matrix = {tl_element_at(source, 0), each_row ? kept : reduced, columns,
                      (ptrdiff_t)columns};
  (each_row ? r.folder->each_row : r.folder->each_column)(&totals, &matrix);
  store_totals(&r, totals, 0, output->size);
}
