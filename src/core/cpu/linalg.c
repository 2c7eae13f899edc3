/* Shares out a batch of matrices, and gives each thread a desk. A single matrix leaves the pool
 * free for the steps inside its method. */
#include "cpu/linalg.h"
#include "base/local.h"
#include "base/threads.h"
#include "cpu/isa.h"
#include "tensor/geometry.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { LINE = TL_PANEL_LINE, STACK_BYTES = 8192, VERDICTS = TL_NOT_CONVERGED + 1 };

TL_FAMILY_TABLE(tl_linalg_kernels, tl_linalg_float32)
TL_FAMILY_TABLE(tl_linalg_kernels, tl_linalg_float64)

/* Scratch past the largest tensor is counted roughly, and then refused. */
void *tl_desk_bytes(tl_desk *desk, double bytes) {
  char *start = desk->memory ? desk->memory + (int64_t)desk->used : NULL;
  desk->used += bytes < (double)TL_MAX_SIZE ? (double)(((int64_t)bytes + LINE - 1) & -LINE) : bytes;
  return start;
}

/* Long rows lie an odd number of lines apart, so that a column uses all of the cache's sets. */
tl_panel tl_desk_panel(tl_desk *desk, int64_t rows, int64_t columns) {
  int64_t down = (columns * desk->width + LINE - 1) & -LINE;
  if (down >= 8 * LINE) down |= LINE;
  return (tl_panel){tl_desk_bytes(desk, (double)rows * (double)down), rows, columns, down,
                    desk->width};
}

tl_reflections tl_desk_reflections(tl_desk *desk, int64_t count, int64_t length) {
  tl_panel vectors = tl_desk_panel(desk, count, length + TL_SPARE_ROWS);
  return (tl_reflections){vectors, tl_desk_bytes(desk, (double)count * sizeof(double))};
}

tl_reflection_scratch tl_desk_reflection_scratch(tl_desk *desk, int64_t count, int64_t columns) {
  count = tl_min(count, TL_REFLECTION_BLOCK);
  tl_panel overlaps = tl_desk_panel(desk, count, count);
  return (tl_reflection_scratch){overlaps, tl_desk_panel(desk, count, columns)};
}

/* The first matrix of a tensor that has this many axes of its own after the batch's. */
static tl_panel first_matrix(const tl_tensor *tensor, int axes) {
  int64_t width = tl_width(tensor->dtype);
  const int64_t *lengths = tensor->lengths + tensor->ndim - axes, *strides = lengths + tensor->ndim;
  tl_panel panel = {tl_element_at(tensor, 0), axes > 0 ? lengths[0] : 1, axes > 1 ? lengths[1] : 1,
                    width, width};
  if (panel.rows > 1) panel.down *= strides[0];
  if (panel.columns > 1) panel.across *= strides[1];
  return panel;
}

static char *input_at(const tl_tensor *tensor, const tl_shape *batch, int64_t index) {
  int64_t offset = 0;
  for (int axis = batch->ndim - 1; axis >= 0 && index; axis--) {
    int64_t outer = axis ? index / batch->lengths[axis] : 0;
    offset +=
        (index - outer * batch->lengths[axis]) * tl_broadcast_stride(tensor, batch->ndim + 2, axis);
    index = outer;
  }
  return tl_element_at(tensor, offset);
}

typedef struct {
  const tl_linalg_job *job;
  tl_desk desk; /* at the first matrix, with the scratch measured */
  char *memory;
  int lanes;                /* 0 if the matrices cannot go in lockstep */
  _Atomic int64_t *failure; /* the least of index * VERDICTS + verdict */
} batch_run;

static void turn_to(tl_desk *desk, const batch_run *run, int64_t index) {
  const tl_linalg_job *job = run->job;
  char *a = input_at(job->a, &job->batch, index);
  desk->is_same_a &= a == desk->a.data;
  desk->a.data = a;
  if (job->b) desk->b.data = input_at(job->b, &job->batch, index);
  for (int i = 0; i < TL_LINALG_RESULTS && job->results[i]; i++) {
    const tl_panel *first = &run->desk.results[i];
    desk->results[i].data = first->data + index * first->rows * first->columns * desk->width;
  }
  desk->used = 0;
}

static void note_failure(_Atomic int64_t *least, int64_t failure) {
  for (int64_t seen = *least; failure < seen;)
    if (atomic_compare_exchange_weak(least, &seen, failure)) return;
}

static void find_lanes(tl_lane_panels *lanes, const tl_tensor *tensor, tl_panel first,
                       const batch_run *run, int64_t index) {
  lanes->first = first;
  for (int lane = 0; lane < run->lanes; lane++)
    lanes->starts[lane] = input_at(tensor, &run->job->batch, index + lane);
}

static bool run_in_lockstep(const tl_desk *desk, const batch_run *run, int64_t index) {
  tl_lockstep lanes;
  lanes.has_b = desk->has_b;
  lanes.upper = desk->upper;
  lanes.unit_diagonal = desk->unit_diagonal;
  find_lanes(&lanes.a, run->job->a, desk->a, run, index);
  if (desk->has_b) find_lanes(&lanes.b, run->job->b, desk->b, run, index);
  tl_panel result = lanes.result.first = desk->results[0];
  for (int lane = 0; lane < run->lanes; lane++)
    lanes.result.starts[lane] = result.data + lane * result.rows * result.columns * desk->width;
  return run->job->method->in_lockstep(desk, &lanes);
}

static void run_matrices(const void *context, tl_turn *turn) {
  const batch_run *run = context;
  alignas(LINE) char small[STACK_BYTES];
  tl_desk desk = run->desk;
  desk.memory = run->memory ? run->memory + turn->thread * (int64_t)desk.used : small;
  do {
    int64_t single_until = 0;
    for (int64_t i = turn->begin; i < turn->end && i * VERDICTS < *run->failure; i++) {
      if (tl_is_raised(desk.algebra.interrupt_flag)) return;
      turn_to(&desk, run, i);
      if (run->lanes && i >= single_until && i + run->lanes <= turn->end) {
        single_until = i + run->lanes;
        if (run_in_lockstep(&desk, run, i)) {
          i = single_until - 1;
          continue;
        }
      }
      tl_verdict verdict = run->job->method->single(&desk);
      if (verdict) note_failure(run->failure, i * VERDICTS + verdict);
      desk.is_same_a = !verdict;
    }
  } while (tl_take_items(turn));
}

static tl_status report(const tl_shape *batch, int64_t failure) {
  static const char *const faults[VERDICTS] = {
      [TL_SINGULAR] = "is singular",
      [TL_NOT_DEFINITE] = "is not positive definite",
      [TL_NOT_FINITE] = "has NaN or infinite elements",
      [TL_NOT_CONVERGED] = "did not converge",
  };
  const char *fault = faults[failure % VERDICTS];
  if (!batch->ndim) return tl_invalid("the matrix %s", fault);
  int64_t positions[TL_MAX_AXES], index = failure / VERDICTS;
  for (int axis = batch->ndim - 1; axis >= 0; index /= batch->lengths[axis--])
    positions[axis] = index % batch->lengths[axis] + 1;
  return tl_invalid("the matrix at %s of the batch (counting from 1) %s",
                    tl_list_text(positions, batch->ndim).text, fault);
}

static void lay_out_desk(const tl_linalg_job *job, tl_desk *desk) {
  bool is_single = job->a->dtype == TL_FLOAT32;
  desk->algebra.kernels = is_single ? tl_linalg_float32() : tl_linalg_float64();
  desk->algebra.interrupt_flag = tl_local.interrupt_flag;
  desk->width = tl_width(job->a->dtype);
  desk->has_b = job->b;
  desk->upper = job->upper;
  desk->unit_diagonal = job->unit_diagonal;
  desk->a = first_matrix(job->a, 2);
  if (job->b) desk->b = first_matrix(job->b, job->b->ndim > 1 ? 2 : 1);
  for (int i = 0; i < TL_LINALG_RESULTS && job->results[i]; i++)
    desk->results[i] = first_matrix(job->results[i], job->results[i]->ndim - job->batch.ndim);
  job->method->single(desk);
}

tl_status tl_run_linalg(const tl_linalg_job *job) {
  _Atomic int64_t failure = INT64_MAX;
  batch_run run = {.job = job, .failure = &failure};
  lay_out_desk(job, &run.desk);
  if (job->method->in_lockstep && tl_max(run.desk.a.rows, run.desk.b.columns) <= TL_LOCKSTEP_SIDE)
    run.lanes = run.desk.algebra.kernels->lanes;
  int64_t count = 1;
  for (int axis = 0; axis < job->batch.ndim; axis++) count *= job->batch.lengths[axis];
  double matrix = (double)run.desk.a.rows * (double)run.desk.a.columns * run.desk.width;
  double touched = run.desk.used > matrix ? run.desk.used : matrix;
  double each = 50 + touched * (double)tl_min(run.desk.a.rows, run.desk.a.columns) / 400;
  int threads = count > 1 ? (int)tl_min(tl_threads_for(each * (double)count), count) : 1;
  double bytes = run.desk.used > STACK_BYTES ? run.desk.used * threads : 0;
  if (bytes >= (double)TL_MAX_SIZE)
    return tl_fail(TL_NO_MEMORY, "out of memory: this needs %.3g bytes of scratch", bytes);
  tl_storage *scratch = NULL;
  if (bytes > 0) TL_TRY(tl_storage_new((size_t)bytes, TL_CPU, &scratch));
  if (scratch) run.memory = scratch->data;
  tl_count_pass(job->a->size);
  tl_parallel(threads, count, run_matrices, &run);
  if (scratch) tl_storage_release(scratch);
  TL_TRY(tl_check_interrupt(run.desk.algebra.interrupt_flag));
  return failure == INT64_MAX ? TL_OK : report(&job->batch, failure);
}
