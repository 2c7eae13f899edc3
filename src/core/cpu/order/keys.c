/* Shares rows of keys out among threads, and sorts or selects within one. */
#include "cpu/order/keys.h"

#include <string.h>

enum {
  SHARED_ROW_FROM = 1 << 13, /* the length from which threads can share one row */
  SPAN = 1 << 12,
  UNWATCHED_KEYS = 1 << 18, /* the most that are sorted without a look at the interrupt flag */
  MOST_STRETCHES = 256
};

typedef struct {
  tl_batch whole;
  tl_batch_task *task;
  const void *job;
  size_t scratch_bytes;
} batches;

static void run_batches(const void *context, tl_turn *turn) {
  const batches *all = context;
  tl_batch batch = all->whole;
  int64_t most = tl_rows_in_batch(batch.length);
  batch.scratch += all->scratch_bytes * (size_t)turn->thread;
  do {
    for (int64_t row = turn->begin; row < turn->end; row += most) {
      if (tl_is_raised(batch.interrupt_flag)) return;
      batch.first_row = row;
      batch.rows = tl_min(most, turn->end - row);
      batch.elements = all->whole.elements + row * batch.length * batch.coding->width;
      all->task(all->job, &batch);
    }
  } while (tl_take_items(turn));
}

tl_status tl_for_batches(const tl_batching *plan, tl_batch_task *task, const void *job) {
  int64_t size = plan->source->size, rows = size / plan->length;
  int threads = tl_threads_for(plan->nanoseconds * (double)size);
  bool shares_rows = plan->length >= SHARED_ROW_FROM && rows < 4L * threads && rows % threads;
  int teams = shares_rows ? 1 : (int)tl_min(threads, rows);
  size_t each = (size_t)tl_round_up((int64_t)plan->scratch_bytes, 64);
  tl_storage *scratch;
  TL_TRY(tl_storage_new(each * (size_t)teams, TL_CPU, &scratch));
  batches all = {{plan->kernels, plan->coding, tl_local.interrupt_flag, shares_rows ? threads : 1,
                  .length = plan->length, .elements = tl_element_at(plan->source, 0),
                  .scratch = scratch->data},
                 task,
                 job,
                 each};
  tl_parallel(teams, rows, run_batches, &all);
  tl_storage_release(scratch);
  return tl_check_interrupt(tl_local.interrupt_flag);
}

typedef struct {
  tl_span_task *task;
  void *context;
  int64_t size;
} spans;

static void run_spans(const void *context, tl_turn *turn) {
  const spans *all = context;
  do {
    for (int64_t first = turn->begin * SPAN; first < turn->end * SPAN; first += SPAN)
      all->task(all->context, first, tl_min(SPAN, all->size - first));
  } while (tl_take_items(turn));
}

void tl_for_spans(const tl_batch *batch, tl_span_task *task, void *context) {
  spans all = {task, context, batch->rows * batch->length};
  tl_parallel(batch->threads, tl_divide_up(all.size, SPAN), run_spans, &all);
}

typedef struct {
  const tl_batch *batch;
  char *keys;
  bool wants_bounds;
  atomic_bool loses;
  _Atomic int64_t low, high;
} encoding;

static void encode_span(void *context, int64_t first, int64_t count) {
  encoding *all = context;
  const tl_batch *batch = all->batch;
  char *keys = all->keys + first * batch->kernels->width;
  const char *elements = batch->elements + first * batch->coding->width;
  if (batch->kernels->encode(keys, elements, count, batch->coding)) all->loses = true;
  if (!all->wants_bounds) return;
  tl_bounds found = batch->kernels->bounds(keys, count), seen = {all->low, all->high};
  while (found.low < seen.low && !atomic_compare_exchange_weak(&all->low, &seen.low, found.low)) {
  }
  while (found.high > seen.high &&
         !atomic_compare_exchange_weak(&all->high, &seen.high, found.high)) {
  }
}

bool tl_encode_batch(const tl_batch *batch, void *keys, tl_bounds *bounds) {
  encoding all = {batch, keys, bounds != NULL, false, INT64_MAX, INT64_MIN};
  tl_for_spans(batch, encode_span, &all);
  if (bounds) *bounds = (tl_bounds){all.low, all.high};
  return all.loses;
}

static bool can_split(const tl_batch *batch, const tl_stretch *stretch, int64_t longer_than) {
  return stretch->count > longer_than && stretch->bounds.low < stretch->bounds.high &&
         !tl_is_raised(batch->interrupt_flag);
}

static void sort_stretch(const tl_batch *batch, void *keys, tl_stretch stretch) {
  while (can_split(batch, &stretch, UNWATCHED_KEYS))
    sort_stretch(batch, keys, batch->kernels->split(keys, &stretch));
  if (stretch.count <= UNWATCHED_KEYS) batch->kernels->sort(keys, stretch);
}

/* Stretch i leaves its upper part at i + count. */
typedef struct {
  const tl_batch *batch;
  void *keys;
  tl_stretch *stretches;
  int count;
  bool finishes;
} sorting_round;

static void run_round(const void *context, tl_turn *turn) {
  const sorting_round *round = context;
  const tl_batch *batch = round->batch;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++) {
      tl_stretch *stretch = &round->stretches[i];
      if (round->finishes)
        sort_stretch(batch, round->keys, *stretch);
      else if (can_split(batch, stretch, batch->kernels->network_limit))
        stretch[round->count] = batch->kernels->split(round->keys, stretch);
      else
        stretch[round->count] = (tl_stretch){0};
    }
  } while (tl_take_items(turn));
}

/* Each round doubles the stretches, until there are enough to keep the threads evenly busy. */
static void sort_in_rounds(const tl_batch *batch, void *keys, tl_stretch whole) {
  tl_stretch stretches[MOST_STRETCHES];
  sorting_round round = {batch, keys, stretches, 1, false};
  int64_t enough = tl_min(tl_min(8L * batch->threads, MOST_STRETCHES), whole.count / SPAN);
  for (stretches[0] = whole; !round.finishes; round.count *= 2) {
    round.finishes = round.count >= enough;
    tl_parallel(batch->threads, round.count, run_round, &round);
  }
}

void tl_sort_keys(const tl_batch *batch, void *keys, int64_t count) {
  tl_stretch whole = {0, count, batch->kernels->all, 0};
  if (batch->threads > 1 && count >= SHARED_ROW_FROM)
    sort_in_rounds(batch, keys, whole);
  else
    sort_stretch(batch, keys, whole);
}

static void select_in(const tl_batch *batch, void *keys, tl_stretch stretch, const int64_t *ranks,
                      int64_t count) {
  int64_t few = batch->kernels->network_limit;
  while (count && can_split(batch, &stretch, few)) {
    tl_stretch upper = batch->kernels->split(keys, &stretch);
    int64_t all = count;
    while (count && ranks[count - 1] >= upper.first) count--;
    select_in(batch, keys, upper, ranks + count, all - count);
  }
  if (count && stretch.count <= few) batch->kernels->sort(keys, stretch);
}

void tl_select_keys(const tl_batch *batch, void *keys, int64_t count, const int64_t *ranks,
                    int64_t rank_count) {
  select_in(batch, keys, (tl_stretch){0, count, batch->kernels->all, 0}, ranks, rank_count);
}
