/* Sorts positions, by packing each under its key in 64 bits, which also makes the sort stable. If a
 * key loses low bits to make room, the positions that tie are sorted again by what it lost. */
#include "cpu/order/keys.h"

#include <string.h>

static tl_packing packing_for(tl_bounds bounds, int64_t length) {
  uint64_t range = (uint64_t)bounds.high - (uint64_t)bounds.low;
  int position_bits = tl_shift_for(length), key_bits = range ? 64 - __builtin_clzll(range) : 0;
  return (tl_packing){bounds.low, (int)tl_max(key_bits + position_bits - 64, 0), position_bits};
}

/* A single row, or each of several. Ties between rows are found too, and cost only the look. */
static void settle_ties(const tl_batch *batch, const char *rows, int64_t *packed, int64_t count,
                        tl_packing packing) {
  int bits = packing.position_bits;
  for (int64_t first = 0, end; packing.dropped_bits && !tl_is_raised(batch->interrupt_flag);
       first = end) {
    first += tl_placing()->find_tie(packed + first, count - first, bits);
    if (first == count) return;
    int64_t row = first / batch->length, row_end = tl_min((row + 1) * batch->length, count);
    for (end = first + 1; end < row_end && !((packed[first] ^ packed[end]) >> bits);) end++;
    tl_placing()->unpack(packed + first, end - first, bits, 0);
    tl_sort_positions(batch, rows + row * batch->length * batch->coding->width, packed + first,
                      end - first);
  }
}

/* Each time round, the range of the keys is shorter by all the bits that a position leaves. */
void tl_sort_positions(const tl_batch *batch, const char *row, int64_t *positions, int64_t count) {
  tl_bounds bounds = {INT64_MAX, INT64_MIN};
  for (int64_t i = 0; i < count; i++) {
    int64_t key = tl_key_at(row, positions[i], batch->coding);
    bounds = (tl_bounds){tl_min(bounds.low, key), tl_max(bounds.high, key)};
  }
  if (bounds.low >= bounds.high) return;
  tl_packing packing = packing_for(bounds, batch->length);
  for (int64_t i = 0; i < count; i++)
    positions[i] = tl_packed(tl_key_at(row, positions[i], batch->coding), positions[i], packing);
  tl_batch wide = *batch;
  wide.kernels = tl_keys64();
  tl_sort_keys(&wide, positions, count);
  settle_ties(batch, row, positions, count, packing);
  tl_placing()->unpack(positions, count, packing.position_bits, 0);
}

typedef struct {
  const tl_batch *batch;
  int64_t *keys;
  tl_packing packing;
  int64_t origin;
} packed_rows;

/* A batch of several rows is a single span. */
static void pack_span(void *context, int64_t first, int64_t count) {
  const packed_rows *all = context;
  int64_t rows = all->batch->rows;
  tl_placing()->pack(all->keys + first, rows, count / rows, first, all->packing);
}

static void unpack_span(void *context, int64_t first, int64_t count) {
  const packed_rows *all = context;
  tl_placing()->unpack(all->keys + first, count, all->packing.position_bits, all->origin);
}

static void order_batch(const tl_batch *batch, int64_t *positions, int64_t origin) {
  alignas(64) int64_t unsorted[TL_KEY_BLOCK];
  int64_t length = batch->length;
  bool is_short = length <= batch->kernels->network_limit;
  packed_rows all = {batch, is_short ? unsorted : positions, .origin = origin};
  tl_bounds bounds;
  tl_encode_batch(batch, all.keys, &bounds);
  all.packing = packing_for(bounds, length);
  tl_for_spans(batch, pack_span, &all);
  if (is_short) batch->kernels->sort_rows(positions, unsorted, batch->rows, length);
  for (int64_t row = 0; !is_short && row < batch->rows; row++)
    tl_sort_keys(batch, positions + row * length, length);
  settle_ties(batch, batch->elements, positions, batch->rows * length, all.packing);
  all.keys = positions;
  tl_for_spans(batch, unpack_span, &all);
}

static void keep_row(const tl_sorting *job, int64_t row, const int64_t *order) {
  int64_t width = job->coding.width, kept = job->kept;
  const char *elements = tl_element_at(job->source, row * job->length);
  if (job->values) {
    char *values = tl_element_at(job->values, row * kept);
    for (int64_t i = 0; i < kept; i++)
      tl_set_signed(values, i, width, tl_signed_at(elements, order[i], width));
  }
  if (job->positions) {
    int64_t *positions = (int64_t *)tl_element_at(job->positions, row * kept);
    for (int64_t i = 0; i < kept; i++) positions[i] = order[i] + job->origin;
  }
}

static bool is_argsort(const tl_sorting *job) { return !job->values && job->kept == job->length; }

static void sort_batch(const void *context, const tl_batch *batch) {
  const tl_sorting *job = context;
  if (is_argsort(job)) {
    order_batch(batch, (int64_t *)tl_element_at(job->positions, batch->first_row * job->length),
                job->origin);
    return;
  }
  int64_t *order = (int64_t *)batch->scratch;
  order_batch(batch, order, 0);
  for (int64_t row = 0; row < batch->rows; row++)
    keep_row(job, batch->first_row + row, order + row * job->length);
}

tl_status tl_cpu_sort_positions(const tl_sorting *job) {
  int64_t in_batch = tl_min(tl_rows_in_batch(job->length), job->rows) * job->length;
  size_t scratch = is_argsort(job) ? 0 : (size_t)in_batch * sizeof(int64_t);
  tl_batching plan = {job->source, job->length, tl_keys64(), &job->coding, 3, scratch};
  return tl_for_batches(&plan, sort_batch, job);
}

/* ---- The first few of a long row ----
 * The row is dealt into groups. The k-th least of their minima is a key that at least k reach, and
 * seldom many more, and fewer than k groups have any key below it. */

static int64_t groups_for(const tl_sorting *job) {
  int64_t wanted = tl_round_up(tl_max(4 * job->kept, tl_min(job->length / 64, 1024)), 32);
  return tl_max(tl_min(wanted, job->length), 1);
}

/* The scratch memory holds the candidates, which take the place of the minima, and then the keys.
 */
static int64_t most_candidates(const tl_sorting *job) {
  int64_t groups = groups_for(job);
  return tl_round_up(tl_max(job->kept * (tl_divide_up(job->length, groups) + 1), groups), 8);
}

static void keep_few_of_batch(const void *context, const tl_batch *batch) {
  const tl_sorting *job = context;
  const tl_key_kernels *kernels = batch->kernels;
  int64_t length = job->length, groups = groups_for(job), last = job->kept - 1;
  int64_t *candidates = (int64_t *)batch->scratch;
  char *keys = (char *)(candidates + most_candidates(job));
  tl_encode_batch(batch, keys, NULL);
  for (int64_t row = 0; row < batch->rows; row++, keys += length * kernels->width) {
    kernels->minima(candidates, groups, keys, length);
    tl_select_keys(batch, candidates, groups, &last, 1);
    if (tl_is_raised(batch->interrupt_flag)) return;
    int64_t limit = tl_signed_at(candidates, last, kernels->width);
    int64_t count = kernels->filter(candidates, keys, length, limit, job->kept);
    tl_sort_positions(batch, batch->elements + row * length * job->coding.width, candidates, count);
    keep_row(job, batch->first_row + row, candidates);
  }
}

tl_status tl_cpu_keep_few(const tl_sorting *job) {
  const tl_key_kernels *kernels = tl_keys_for(&job->coding);
  int64_t in_batch = tl_min(tl_rows_in_batch(job->length), job->rows) * job->length;
  size_t scratch = (size_t)(most_candidates(job) * 8 + in_batch * kernels->width);
  tl_batching plan = {job->source, job->length, kernels, &job->coding, 0.3, scratch};
  return tl_for_batches(&plan, keep_few_of_batch, job);
}
