/* Shares out lookups and masks among threads. A lookup goes in batches: positions become offsets,
 * and then a run of elements moves at each. A run is an innermost axis with one position. */
#include "expr/select.h"
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/isa.h"
#include "kernels/cpu/select/kernels.h"

TL_FAMILY_TABLE(tl_select_kernels, tl_selecting)

enum {
  BATCH = 512,
  LONG_AXIS = 1 << 18,
  BATCH_BYTES = 64 << 10,
  ROOMY_TABLE = 4 << 20, /* bytes, from which threads that fill it seldom want the same line */
  OWNED_RUN_BYTES = 128  /* from here, it pays for every thread to read every position */
};

typedef struct {
  const tl_lookup *lookup;
  tl_lookup_action action;
  tl_runs runs;       /* all of them, with no offsets yet */
  int first_axis;     /* of those that are left to the walk */
  int64_t item_runs;  /* in each of the pool's items */
  int owners;         /* if not 0, an item is instead the runs that go to a part of the table */
  int64_t low, share; /* where those parts start, and their size */
  const int *interrupt_flag;
  atomic_bool *found_bad;
} lookup_job;

static void start_walk(const lookup_job *job, int64_t first, tl_walk *walk) {
  const tl_lookup *lookup = job->lookup;
  walk->positions = tl_element_at(lookup->positions, 0);
  walk->position_width = tl_width(lookup->positions->dtype);
  walk->numbering = lookup->numbering;
  walk->numbering.stride *= job->runs.width;
  walk->ndim = lookup->ndim - job->first_axis;
  walk->table_offset = walk->position_offset = walk->along[0] = 0;
  walk->axes[0] = (tl_lookup_axis){1, 0, 0};
  for (int i = 0; i < walk->ndim; i++) {
    tl_lookup_axis axis = lookup->axes[job->first_axis + i];
    axis.table_stride *= job->runs.width;
    walk->axes[i] = axis;
    walk->along[i] = first ? first % axis.length : 0;
    if (first) first /= axis.length;
    if (i == 0) continue;
    walk->table_offset += walk->along[i] * axis.table_stride;
    walk->position_offset += walk->along[i] * axis.position_stride;
  }
}

static void move_runs(const lookup_job *job, const int64_t *offsets, int64_t first, int64_t count) {
  const tl_select_kernels *kernels = tl_selecting();
  tl_runs runs = job->runs;
  if (job->action == TL_LOOKUP_CHECK) return;
  runs.offsets = offsets;
  runs.count = count;
  runs.dense += first * runs.length * runs.dense_stride;
  switch (job->action) {
  case TL_LOOKUP_READ: kernels->read(&runs); break;
  case TL_LOOKUP_WRITE: kernels->write(&runs); break;
  case TL_LOOKUP_ADD: kernels->add[job->lookup->table->dtype](&runs); break;
  default:
    tl_cpu->apply(tl_map_kernel(TL_OP_add, TL_INT64), runs.dense,
                  (const void *[]){runs.dense, offsets}, 0, (size_t)count);
  }
}

static void move_owned_runs(const lookup_job *job, const int64_t *offsets, int64_t first,
                            int64_t count, int64_t owner) {
  int64_t low = job->low + owner * job->share;
  int16_t owned[BATCH + 1], total = 0;
  for (int64_t i = 0; i < count; i++) {
    owned[total] = (int16_t)i;
    total = (int16_t)(total + ((uint64_t)(offsets[i] - low) < (uint64_t)job->share));
  }
  for (int i = 0; i < total; i++) {
    if (i + 4 < total) __builtin_prefetch(job->runs.table + offsets[owned[i + 4]]);
    move_runs(job, offsets + owned[i], first + owned[i], 1);
  }
}

static void do_runs(const lookup_job *job, int64_t first, int64_t end, int64_t owner) {
  alignas(64) int64_t offsets[BATCH];
  int64_t run_bytes = job->runs.length * job->runs.width;
  int64_t batch = run_bytes * BATCH <= BATCH_BYTES ? BATCH : tl_divide_up(BATCH_BYTES, run_bytes);
  tl_walk walk;
  start_walk(job, first, &walk);
  for (; first < end && !tl_is_raised(job->interrupt_flag); first += batch) {
    int64_t count = tl_min(batch, end - first);
    if (!tl_selecting()->locate(&walk, offsets, count)) {
      *job->found_bad = true;
      return;
    }
    if (job->owners)
      move_owned_runs(job, offsets, first, count, owner);
    else
      move_runs(job, offsets, first, count);
  }
}

static void do_items(const void *context, tl_turn *turn) {
  const lookup_job *job = context;
  do {
    for (int64_t owner = turn->begin; job->owners && owner < turn->end; owner++)
      do_runs(job, 0, job->runs.count, owner);
    if (!job->owners) do_runs(job, turn->begin * job->item_runs, turn->end * job->item_runs, 0);
  } while (tl_take_items(turn));
}

static void run(const lookup_job *job, int threads, int64_t items) {
  if (threads > 1)
    tl_parallel(threads, items, do_items, job);
  else
    do_runs(job, 0, job->runs.count, 0);
}

/* Offsets that are only located count elements, which a width of 1 brings about. */
static void describe_job(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *dense,
                         lookup_job *job) {
  const tl_lookup_axis *inner = &lookup->axes[0];
  bool moves = action >= TL_LOOKUP_READ, has_runs = moves && !inner->position_stride;
  int width = moves ? tl_width(dense->dtype) : 1;
  *job = (lookup_job){lookup, action, .first_axis = has_runs, .item_runs = 1};
  job->runs = (tl_runs){moves ? tl_element_at(lookup->table, lookup->offset) : NULL,
                        dense ? tl_element_at(dense, 0) : NULL,
                        .count = has_runs ? lookup->size / inner->length : lookup->size,
                        .length = has_runs ? inner->length : 1,
                        .table_stride = inner->table_stride * width,
                        .dense_stride = dense && dense->size > 1 ? tl_width(dense->dtype) : 0,
                        .width = width,
                        .are_far = lookup->numbering.length >= LONG_AXIS};
}

static int threads_for(const lookup_job *job) {
  if (job->lookup->size <= BATCH) return 1;
  double each = job->action == TL_LOOKUP_CHECK ? 0.1 : 0.5;
  return tl_threads_for((double)job->runs.count *
                        (each + 0.02 * (double)job->runs.length * job->runs.width));
}

static tl_status visit(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *dense,
                       bool *all_good) {
  atomic_bool found_bad = false;
  lookup_job job;
  describe_job(lookup, action, dense, &job);
  job.interrupt_flag = tl_local.interrupt_flag;
  job.found_bad = &found_bad;
  run(&job, threads_for(&job), job.runs.count);
  *all_good = !found_bad;
  return tl_check_interrupt(job.interrupt_flag);
}

/* Gives each thread a range of the offsets that the walk can reach. */
static void share_table(lookup_job *job, int threads) {
  const tl_lookup *lookup = job->lookup;
  int64_t reach = (lookup->numbering.length - 1) * lookup->numbering.stride;
  int64_t low = tl_min(reach, 0), span = tl_abs(reach) + 1;
  for (int i = job->first_axis; i < lookup->ndim; i++) {
    reach = (lookup->axes[i].length - 1) * lookup->axes[i].table_stride;
    low += tl_min(reach, 0);
    span += tl_abs(reach);
  }
  job->owners = threads;
  job->low = low * job->runs.width;
  job->share = tl_divide_up(span, threads) * job->runs.width;
}

/* Steps that meet in the table are left to one thread, unless they write the same value. */
static tl_status update(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *values,
                        const tl_meetings *meetings) {
  (void)meetings;
  atomic_bool found_bad = false;
  lookup_job job;
  describe_job(lookup, action, values, &job);
  job.found_bad = &found_bad;
  if (lookup->may_stop) job.interrupt_flag = tl_local.interrupt_flag;
  const tl_lookup_axis *outer = &lookup->axes[lookup->ndim - 1];
  int threads = threads_for(&job);
  int64_t items = job.runs.count;
  bool may_meet = action == TL_LOOKUP_WRITE && values->size == 1 && job.runs.length == 1 &&
                  tl_bytes_of(lookup->table) >= ROOMY_TABLE;
  if (threads > 1 && !lookup->is_distinct && !may_meet) {
    items = outer->table_stride && lookup->ndim > job.first_axis ? outer->length : 1;
    job.item_runs = job.runs.count / items;
    if (items == 1 && job.runs.length * job.runs.width >= OWNED_RUN_BYTES) {
      share_table(&job, threads);
      items = threads;
    }
  }
  run(&job, threads, items);
  return tl_check_interrupt(job.interrupt_flag);
}

typedef struct {
  tl_sieve whole;
  int64_t *ends;
} mask_job;

static void count_blocks(const void *context, tl_turn *turn) {
  const mask_job *job = context;
  do {
    for (int64_t block = turn->begin; block < turn->end; block++) {
      int64_t first = block * TL_MASK_BLOCK;
      job->ends[block] = tl_selecting()->count(job->whole.mask + first,
                                               tl_min(TL_MASK_BLOCK, job->whole.count - first));
    }
  } while (tl_take_items(turn));
}

static mask_job job_for(const tl_tensor *mask, const tl_tensor *ends) {
  return (mask_job){{.mask = (const uint8_t *)tl_element_at(mask, 0), .count = mask->size},
                    (int64_t *)tl_element_at(ends, 0)};
}

static tl_status tally(const tl_tensor *mask, const tl_tensor *ends) {
  mask_job job = job_for(mask, ends);
  tl_parallel(tl_threads_for(0.01 * (double)mask->size), ends->size, count_blocks, &job);
  for (int64_t block = 1; block < ends->size; block++) job.ends[block] += job.ends[block - 1];
  return TL_OK;
}

static void sift_blocks(const void *context, tl_turn *turn) {
  const mask_job *job = context;
  do {
    tl_sieve part = job->whole;
    int64_t first = turn->begin * TL_MASK_BLOCK;
    part.out += (first ? job->ends[turn->begin - 1] : 0) * part.width;
    if (part.elements) part.elements += first * part.width;
    part.mask += first;
    part.first += first;
    part.count = tl_min(turn->end * TL_MASK_BLOCK, part.count) - first;
    tl_selecting()->sift(&part);
  } while (tl_take_items(turn));
}

static tl_status sift(const tl_tensor *mask, const tl_tensor *ends, const tl_tensor *elements,
                      int origin, const tl_tensor *output) {
  mask_job job = job_for(mask, ends);
  job.whole.out = tl_element_at(output, 0);
  job.whole.elements = elements ? tl_element_at(elements, 0) : NULL;
  job.whole.first = origin;
  job.whole.width = tl_width(output->dtype);
  tl_parallel(tl_threads_for(0.15 * (double)mask->size), ends->size, sift_blocks, &job);
  return TL_OK;
}

const tl_selector tl_cpu_selector = {visit, update, false, tally, sift};
