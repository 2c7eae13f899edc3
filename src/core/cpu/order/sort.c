/* Sorts values as keys, chooses among the ways to sort, and holds the CPU's table. */
#include "cpu/order/keys.h"

enum { FEW_IS_ONE_IN = 16 };

/* A host's thread that writes meanwhile can spoil the order, but not the bounds. */
void tl_restore_row(char *sorted, const char *row, int64_t length, const tl_coding *coding) {
  int64_t zero = tl_rank_in_row(sorted, length, coding, 0, false);
  int64_t nan = tl_rank_in_row(sorted, length, coding, coding->nan, false);
  for (int64_t i = 0; i < length; i++) {
    int64_t bits = tl_signed_at(row, i, coding->width), key = tl_key_of(bits, coding);
    if (key != 0 && key != coding->nan) continue;
    int64_t place = key ? nan++ : zero++;
    if (place < length) tl_set_signed(sorted, place, coding->width, bits);
  }
}

typedef struct {
  const tl_batch *batch;
  char *values;
  const char *keys;
} decoding;

static void decode_span(void *context, int64_t first, int64_t count) {
  const decoding *all = context;
  const tl_batch *batch = all->batch;
  batch->kernels->decode(all->values + first * batch->coding->width,
                         all->keys + first * batch->kernels->width, count, batch->coding);
}

/* Keys as wide as their values are sorted in the output. Short rows come from the scratch memory,
 * as a load that overlaps the last row's store would wait for it. */
static void sort_batch(const void *context, const tl_batch *batch) {
  const tl_sorting *job = context;
  const tl_key_kernels *kernels = batch->kernels;
  int64_t length = batch->length, row_bytes = length * batch->coding->width;
  char *values = tl_element_at(job->values, batch->first_row * length);
  char *keys = batch->coding->width == kernels->width ? values : batch->scratch;
  alignas(64) int64_t unsorted[TL_KEY_BLOCK];
  bool is_short = length <= kernels->network_limit;
  bool loses = tl_encode_batch(batch, is_short ? (char *)unsorted : keys, NULL);
  if (is_short) kernels->sort_rows(keys, unsorted, batch->rows, length);
  for (int64_t row = 0; !is_short && row < batch->rows; row++)
    tl_sort_keys(batch, keys + row * length * kernels->width, length);
  if (batch->coding->flip || batch->coding->infinity || keys != values)
    tl_for_spans(batch, decode_span, &(decoding){batch, values, keys});
  for (int64_t row = 0; loses && row < batch->rows; row++)
    tl_restore_row(values + row * row_bytes, batch->elements + row * row_bytes, length,
                   batch->coding);
}

static tl_status sort_values(const tl_sorting *job) {
  int64_t in_batch = tl_min(tl_rows_in_batch(job->length), job->rows) * job->length;
  size_t scratch = job->coding.width < 4 ? (size_t)in_batch * sizeof(int32_t) : 0;
  tl_batching plan = {job->source,  job->length, tl_keys_for(&job->coding),
                      &job->coding, 1,           scratch};
  return tl_for_batches(&plan, sort_batch, job);
}

static tl_status sort(const tl_sorting *job) {
  if (job->kept <= job->length / FEW_IS_ONE_IN && job->length >= 64) return tl_cpu_keep_few(job);
  if (job->kept < job->length || (job->values && job->positions)) return tl_cpu_sort_positions(job);
  if (job->coding.width <= 2 && job->length >= (job->coding.width == 1 ? 1 << 10 : 1 << 17))
    return tl_cpu_sort_by_counting(job);
  return job->positions ? tl_cpu_sort_positions(job) : sort_values(job);
}

const tl_ordering tl_cpu_ordering = {.sort = sort,
                                     .search = tl_cpu_search,
                                     .scan = tl_cpu_scan,
                                     .pick = tl_cpu_pick,
                                     .count = tl_cpu_count};
