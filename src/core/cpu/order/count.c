/* Counts elements into bins. The source is cut into pieces by its size alone, each with totals of
 * its own that are added in order, so sums of weights do not depend on the threads. */
#include "cpu/order/keys.h"

#include <string.h>

enum { MOST_PIECES = 16, SHORTEST_PIECE = 1 << 13, ELEMENTS_FOR_EACH_TOTAL = 8 };

typedef struct {
  const tl_counting *job;
  const int *interrupt_flag;
  int64_t bins, pieces;
  int64_t slots;  /* in a piece's totals: the bins, one for elements with none, and padding */
  int64_t *edges; /* as keys, with the last moved up to take in its equals */
  char *totals;
  tl_coding coding; /* of float64 */
} counting;

/* The elements themselves if they have the dtype, and otherwise a copy in the buffer. */
static const void *read_as(tl_dtype dtype, void *buffer, const tl_tensor *tensor, int64_t first,
                           int64_t count) {
  if (tensor->dtype == dtype) return tl_element_at(tensor, first);
  tl_cast_run(buffer, dtype, tl_element_at(tensor, first), tensor->dtype, (size_t)count);
  return buffer;
}

static const int64_t *find_bins(const counting *all, int64_t *found, int64_t first, int64_t count) {
  const tl_counting *job = all->job;
  if (!job->edges) return read_as(TL_INT64, found, job->source, first, count);
  alignas(64) int64_t buffer[TL_KEY_BLOCK];
  const double *values = read_as(TL_FLOAT64, buffer, job->source, first, count);
  if (job->has_equal_bins) {
    tl_placing()->place(found, values, count, (double *)tl_element_at(job->edges, 0), all->bins);
  } else {
    tl_keys64()->encode(buffer, values, count, &all->coding);
    tl_keys64()->search(found, buffer, count, all->edges, all->bins + 1, true, 0);
  }
  return found;
}

/* Whatever lies outside the bins, on either side, goes to the slot after them. */
static void count_block(const counting *all, void *totals, int64_t first, int64_t count) {
  const tl_counting *job = all->job;
  alignas(64) int64_t found[TL_KEY_BLOCK];
  alignas(64) double buffer[TL_KEY_BLOCK];
  const int64_t *places = find_bins(all, found, first, count);
  uint64_t origin = job->edges ? 1 : (uint64_t)job->origin, bins = (uint64_t)all->bins;
  const double *weights =
      job->weights ? read_as(TL_FLOAT64, buffer, job->weights, first, count) : NULL;
  for (int64_t i = 0; i < count; i++) {
    uint64_t bin = (uint64_t)places[i] - origin, slot = bin < bins ? bin : bins;
    if (weights)
      ((double *)totals)[slot] += weights[i];
    else
      ((int64_t *)totals)[slot]++;
  }
}

static void count_pieces(const void *context, tl_turn *turn) {
  const counting *all = context;
  int64_t size = all->job->source->size;
  do {
    for (int64_t piece = turn->begin; piece < turn->end; piece++) {
      void *totals = memset(all->totals + piece * all->slots * 8, 0, (size_t)all->slots * 8);
      int64_t first = tl_part_start(size, all->pieces, piece);
      int64_t end = tl_part_start(size, all->pieces, piece + 1);
      for (; first < end && !tl_is_raised(all->interrupt_flag); first += TL_KEY_BLOCK)
        count_block(all, totals, first, tl_min(TL_KEY_BLOCK, end - first));
    }
  } while (tl_take_items(turn));
}

static void add_pieces(const counting *all) {
  void *sums = memcpy(tl_element_at(all->job->totals, 0), all->totals, (size_t)all->bins * 8);
  for (int64_t piece = 1; piece < all->pieces; piece++) {
    const void *totals = all->totals + piece * all->slots * 8;
    if (all->job->weights)
      for (int64_t i = 0; i < all->bins; i++) ((double *)sums)[i] += ((const double *)totals)[i];
    else
      for (int64_t i = 0; i < all->bins; i++) ((int64_t *)sums)[i] += ((const int64_t *)totals)[i];
  }
}

tl_status tl_cpu_count(const tl_counting *job) {
  int64_t size = job->source->size, bins = job->totals->size;
  int64_t piece = tl_max(SHORTEST_PIECE, bins * ELEMENTS_FOR_EACH_TOTAL);
  counting all = {job,
                  tl_local.interrupt_flag,
                  bins,
                  tl_clamp(size / piece, 1, MOST_PIECES),
                  tl_round_up(bins + 1, 16),
                  .coding = tl_coding_of(TL_FLOAT64, false, false)};
  bool searches = job->edges && !job->has_equal_bins;
  tl_storage *scratch;
  TL_TRY(tl_storage_new((size_t)((all.pieces + searches) * all.slots) * 8, TL_CPU, &scratch));
  all.totals = scratch->data;
  if (searches) {
    all.edges = (int64_t *)scratch->data + all.pieces * all.slots;
    tl_keys64()->encode(all.edges, tl_element_at(job->edges, 0), bins + 1, &all.coding);
    all.edges[bins]++;
  }
  tl_parallel(tl_threads_for((double)size), all.pieces, count_pieces, &all);
  add_pieces(&all);
  tl_storage_release(scratch);
  return tl_check_interrupt(all.interrupt_flag);
}
