/* Runs a reduction. Tiles that feed the same outputs form a group, and are folded in order into its
 * totals. When there are few groups, each is cut into segments whose totals are folded at the end.
 * Tiles and segments follow from the shape alone, so threads and fusion cannot change a bit. */
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/cpu.h"
#include "cpu/schedule.h"

#include <string.h>

enum {
  TILE_SIZE = 4096,
  WIDEST_TOTALS = 2048, /* kept elements in a row, so that their totals stay in the cache */
  SHORT_RUN = 24,       /* below this, a matrix is transposed to fold along its other side */
  LONG_ROW = 256,
  ENOUGH_UNITS = 128,   /* of work, for any number of threads */
  SEGMENT_SIZE = 16384, /* the fewest elements in a segment, */
  SEGMENT_DEPTH = 128   /* and the fewest for each of its totals */
};

typedef struct {
  tl_schedule schedule;
  const tl_folding *folding;
  const tl_tensor *output;
  const tl_folder *folder;
  tl_dtype dtype, total_dtype;
  tl_axes kept, reduced;
  int64_t segments, tiles_in_group;
  tl_totals parts; /* a row of totals for each segment, and one more for the result */
  char *scratch;
  size_t scratch_bytes, buffer_bytes;
} fold_job;

static bool finds_positions(const fold_job *job) { return job->folding->fold >= TL_FOLD_ARGMIN; }

static tl_totals totals_from(const fold_job *job, tl_totals totals, int64_t index) {
  totals.values = (char *)totals.values + index * tl_width(job->total_dtype);
  totals.positions += index;
  return totals;
}

static void start_totals(const fold_job *job, tl_totals totals, int64_t count) {
  job->folder->start(totals.values, (size_t)count);
  if (finds_positions(job)) memset(totals.positions, 0, (size_t)count * sizeof(int64_t));
}

static void store_totals(const fold_job *job, tl_totals totals, int64_t first, int64_t count) {
  if (job->folding->divisor != 1) {
    const void *operands[] = {totals.values, &job->folding->divisor};
    tl_cpu->apply(tl_map_kernel(TL_OP_div, TL_FLOAT64), totals.values, operands, 2, (size_t)count);
  }
  bool positions = finds_positions(job);
  tl_cast_run(tl_element_at(job->output, first), job->output->dtype,
              positions ? totals.positions : totals.values, positions ? TL_INT64 : job->total_dtype,
              (size_t)count);
}

/* Kernels vectorise along rows, so a matrix of short rows is turned on its side first. */
static void fold_matrix(const fold_job *job, const tl_totals *totals, const char *matrix,
                        int64_t rows, int64_t columns, bool each_row, char *spare) {
  if (columns < SHORT_RUN && rows >= 2 * SHORT_RUN) {
    tl_patch to = {spare, rows, 1}, from = {(char *)matrix, 1, columns};
    tl_copy_kernel_for(tl_width(job->dtype))(&to, &from, (size_t)columns, (size_t)rows);
    (each_row ? job->folder->each_column : job->folder->each_row)(totals, spare, (size_t)columns,
                                                                  (size_t)rows);
  } else {
    (each_row ? job->folder->each_row : job->folder->each_column)(totals, matrix, (size_t)rows,
                                                                  (size_t)columns);
  }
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

static void fold_tile(const fold_job *job, tl_totals totals, const char *data, const tl_tile *tile,
                      char *spare) {
  const tl_folding *folding = job->folding;
  int64_t inner = extent(job, tile, 0, folding->inner_end);
  int64_t reduced = extent(job, tile, folding->inner_end, folding->reduced_end);
  int64_t outer = extent(job, tile, folding->reduced_end, folding->kept_end);
  totals.first_position = corner_index(job->schedule.loop, tile, job->reduced);
  if (inner == 1) {
    fold_matrix(job, &totals, data, outer, reduced, true, spare);
    return;
  }
  for (int64_t i = 0; i < outer; i++, data += reduced * inner * tl_width(job->dtype)) {
    fold_matrix(job, &totals, data, reduced, inner, false, spare);
    totals = totals_from(job, totals, inner);
  }
}

static void fold_unit(const fold_job *job, tl_worker *worker, int64_t unit, char *buffers) {
  const tl_loop *loop = job->schedule.loop;
  const tl_tiling *tiling = &job->schedule.tiling;
  int64_t groups = tl_count_tiles(loop, tiling, job->kept);
  int64_t segment = unit < groups ? 0 : unit / groups;
  int64_t begin = tl_part_start(job->tiles_in_group, job->segments, segment);
  int64_t end = tl_part_start(job->tiles_in_group, job->segments, segment + 1);
  tl_tile tile;
  tl_seek_tile(loop, tiling, TL_ALL_AXES, 0, &tile);
  tl_seek_tile(loop, tiling, job->kept, unit - segment * groups, &tile);
  tl_seek_tile(loop, tiling, job->reduced, begin, &tile);
  int64_t first = corner_index(loop, &tile, job->kept);
  int64_t count = extent(job, &tile, 0, job->folding->inner_end) *
                  extent(job, &tile, job->folding->reduced_end, job->folding->kept_end);
  tl_totals totals = {buffers + job->buffer_bytes, (int64_t *)(buffers + 2 * job->buffer_bytes), 0};
  start_totals(job, totals, count);
  for (int64_t index = begin; index < end; index++) {
    fold_tile(job, totals, tl_compute_tile(worker, &tile), &tile, buffers);
    tl_next_tile(loop, tiling, job->reduced, &tile);
  }
  if (job->segments == 1) {
    store_totals(job, totals, first, count);
    return;
  }
  tl_totals part = totals_from(job, job->parts, segment * job->output->size + first);
  memcpy(part.values, totals.values, (size_t)(count * tl_width(job->total_dtype)));
  if (finds_positions(job))
    memcpy(part.positions, totals.positions, (size_t)count * sizeof(int64_t));
}

static void fold_units(const void *context, int thread, int64_t begin, int64_t end) {
  const fold_job *job = context;
  char *scratch = job->scratch + (size_t)thread * job->scratch_bytes;
  tl_worker worker;
  tl_start_worker(&worker, &job->schedule, scratch);
  for (int64_t unit = begin; unit < end; unit++)
    fold_unit(job, &worker, unit, scratch + job->schedule.scratch_bytes);
}

/* An arg fold over the segments finds the winning segment, which knows the position. */
static void fold_segments(const fold_job *job) {
  int64_t count = job->output->size;
  tl_totals totals = totals_from(job, job->parts, job->segments * count);
  start_totals(job, totals, count);
  tl_cpu->dtypes[job->total_dtype]->fold[job->folding->fold].each_column(
      &totals, job->parts.values, (size_t)job->segments, (size_t)count);
  for (int64_t i = 0; i < count && finds_positions(job); i++)
    totals.positions[i] = job->parts.positions[totals.positions[i] * count + i];
  store_totals(job, totals, 0, count);
}

static tl_axes axes_between(int begin, int end) {
  return ((tl_axes)1 << end) - ((tl_axes)1 << begin);
}

static void choose_tiles(fold_job *job) {
  const tl_loop *loop = job->schedule.loop;
  const tl_folding *folding = job->folding;
  tl_tiling *tiling = &job->schedule.tiling;
  int64_t inner = 1;
  for (int axis = 0; axis < folding->inner_end; axis++) inner *= loop->lengths[axis];
  tl_tile_in_order(loop, folding->kept_end, inner > WIDEST_TOTALS ? WIDEST_TOTALS : TILE_SIZE,
                   tiling);
  job->schedule.by_rows = tiling->depth == 2 && loop->lengths[0] >= LONG_ROW;
  job->kept =
      axes_between(0, folding->inner_end) | axes_between(folding->reduced_end, folding->kept_end);
  job->reduced = ~job->kept;
  job->tiles_in_group = tl_count_tiles(loop, tiling, job->reduced);
  job->segments = 1;
  if (job->tiles_in_group == 1) return;
  int64_t groups = tl_count_tiles(loop, tiling, job->kept);
  int64_t most =
      tl_min(loop->size / groups / SEGMENT_SIZE, loop->size / job->output->size / SEGMENT_DEPTH);
  job->segments =
      tl_clamp(tl_min(most, tl_divide_up(ENOUGH_UNITS, groups)), 1, job->tiles_in_group);
}

tl_status tl_cpu_fold(const tl_program *program, const tl_loop *loop, const tl_folding *folding,
                      const tl_tensor *output) {
  fold_job job;
  job.schedule.program = program;
  job.schedule.loop = loop;
  job.schedule.sink = TL_SINK_DENSE;
  job.folding = folding;
  job.output = output;
  job.dtype = job.total_dtype = program->values[program->count - 1].dtype;
  if (folding->fold <= TL_FOLD_PROD)
    job.total_dtype = tl_is_float(job.dtype) ? TL_FLOAT64 : TL_UINT64;
  job.folder = &tl_cpu->dtypes[job.dtype]->fold[folding->fold];
  choose_tiles(&job);
  tl_complete_schedule(&job.schedule);

  int threads = tl_threads_for(tl_nanoseconds(&job.schedule));
  size_t parts = job.segments > 1 ? (size_t)((job.segments + 1) * output->size) : 0;
  job.buffer_bytes = (size_t)tl_round_up(job.schedule.tiling.size, 8) * sizeof(int64_t) + 64;
  job.scratch_bytes = job.schedule.scratch_bytes + 3 * job.buffer_bytes;
  job.scratch = tl_scratch((size_t)threads * job.scratch_bytes + 2 * parts * sizeof(int64_t));
  if (!job.scratch) return TL_NO_MEMORY;
  int64_t *shared = (int64_t *)(job.scratch + (size_t)threads * job.scratch_bytes);
  job.parts = (tl_totals){shared, shared + parts, 0};
  tl_parallel(threads, tl_count_tiles(loop, &job.schedule.tiling, job.kept) * job.segments,
              fold_units, &job);
  if (job.segments > 1) fold_segments(&job);
  return TL_OK;
}
