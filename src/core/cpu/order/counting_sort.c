/* Sorts long rows of 8-bit and 16-bit elements by counting each key. Every thread counts a piece of
 * the row, and the counts then become the places where that piece's keys go. */
#include "cpu/order/keys.h"

#include <string.h>

enum { MOST_PIECES = 8 };

typedef struct {
  const tl_sorting *job;
  const tl_batch *batch;
  int64_t pieces, bins;
  int64_t *counts; /* for each piece, a count for each key from the least up */
  bool places;
  atomic_bool *loses;
} tally;

static void take_piece(const tally *all, int64_t piece) {
  const tl_batch *batch = all->batch;
  int64_t *counts = all->counts + piece * all->bins + all->bins / 2, origin = all->job->origin;
  int64_t length = batch->length, end = tl_part_start(length, all->pieces, piece + 1);
  int64_t *positions =
      all->places ? (int64_t *)tl_element_at(all->job->positions, batch->first_row * length) : NULL;
  alignas(64) int32_t keys[TL_KEY_BLOCK];
  for (int64_t first = tl_part_start(length, all->pieces, piece); first < end;
       first += TL_KEY_BLOCK) {
    int64_t count = tl_min(TL_KEY_BLOCK, end - first);
    const char *elements = batch->elements + first * batch->coding->width;
    if (batch->kernels->encode(keys, elements, count, batch->coding)) *all->loses = true;
    if (positions)
      for (int64_t i = 0; i < count; i++)
        positions[tl_min(counts[keys[i]]++, length - 1)] = origin + first + i;
    else
      for (int64_t i = 0; i < count; i++) counts[keys[i]]++;
  }
}

static void take_pieces(const void *context, tl_turn *turn) {
  do {
    for (int64_t piece = turn->begin; piece < turn->end; piece++) take_piece(context, piece);
  } while (tl_take_items(turn));
}

static void counts_to_places(const tally *all) {
  for (int64_t bin = 0, place = 0; bin < all->bins; bin++) {
    for (int64_t piece = 0; piece < all->pieces; piece++) {
      int64_t *count = &all->counts[piece * all->bins + bin];
      place += *count;
      *count = place - *count;
    }
  }
}

static void fill(char *to, int64_t count, int64_t width, int16_t bits) {
  if (width == 1)
    memset(to, bits, (size_t)count);
  else
    for (int64_t i = 0; i < count; i++) ((int16_t *)to)[i] = bits;
}

static void write_runs(const tally *all, char *values) {
  const tl_batch *batch = all->batch;
  int64_t width = batch->coding->width;
  int32_t keys[256];
  int16_t elements[256];
  for (int64_t bin = 0; bin < all->bins; bin++) {
    if (bin % 256 == 0) {
      for (int i = 0; i < 256; i++) keys[i] = (int32_t)(bin + i - all->bins / 2);
      batch->kernels->decode(elements, keys, 256, batch->coding);
    }
    int64_t start = all->counts[bin];
    int64_t end = bin + 1 < all->bins ? all->counts[bin + 1] : batch->length;
    fill(values + start * width, end - start, width,
         (int16_t)tl_signed_at(elements, bin % 256, width));
  }
}

static int64_t bins_for(const tl_sorting *job) { return (int64_t)1 << 8 * job->coding.width; }

static int64_t most_pieces(const tl_sorting *job) {
  return tl_clamp(job->length / bins_for(job) / 2, 1, tl_min(tl_thread_limit(), MOST_PIECES));
}

static void sort_row(const void *context, const tl_batch *batch) {
  const tl_sorting *job = context;
  atomic_bool loses = false;
  tally all = {job,
               batch,
               tl_min(batch->threads, most_pieces(job)),
               bins_for(job),
               (int64_t *)batch->scratch,
               false,
               &loses};
  memset(all.counts, 0, (size_t)(all.pieces * all.bins) * sizeof(int64_t));
  tl_parallel(batch->threads, all.pieces, take_pieces, &all);
  counts_to_places(&all);
  if (job->positions) {
    all.places = true;
    tl_parallel(batch->threads, all.pieces, take_pieces, &all);
    return;
  }
  char *values = tl_element_at(job->values, batch->first_row * job->length);
  write_runs(&all, values);
  if (loses) tl_restore_row(values, batch->elements, job->length, &job->coding);
}

/* The rows are long enough that each is a batch. */
tl_status tl_cpu_sort_by_counting(const tl_sorting *job) {
  size_t scratch = (size_t)(most_pieces(job) * bins_for(job)) * sizeof(int64_t);
  tl_batching plan = {job->source, job->length, tl_keys32(), &job->coding, 0.5, scratch};
  return tl_for_batches(&plan, sort_row, job);
}
