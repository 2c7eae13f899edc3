/* Searches sorted rows: as they are for a few values, as keys for many, and through a table of
 * every key in their range for membership among keys that lie close together. */
#include "cpu/order/keys.h"

#include <string.h>

enum { KEYS_WORTH_A_SEARCH = 64, TABLE_BYTES_FOR_EACH_VALUE = 8, LARGEST_TABLE = 1 << 25 };

int64_t tl_rank_in_row(const char *sorted, int64_t length, const tl_coding *coding, int64_t key,
                       bool counts_equals) {
  int64_t low = 0, high = length;
  while (low < high) {
    int64_t middle = low + (high - low) / 2, found = tl_key_at(sorted, middle, coding);
    if (found < key || (counts_equals && found == key))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

typedef struct {
  const tl_searching *job;
  const tl_key_kernels *kernels;
  const int *interrupt_flag;
  const char *keys;     /* of the sorted rows, or NULL */
  const uint8_t *table; /* or NULL. It has a last entry for keys outside the range. */
  uint64_t low, range;
} search;

static void look_in_table(const search *all, uint8_t *restrict found, const void *keys,
                          int64_t count) {
  const uint8_t *table = all->table;
  uint64_t low = all->low, outside = all->range + 1;
  for (int64_t i = 0, width = all->kernels->width; i < count; i++) {
    uint64_t entry = (uint64_t)tl_signed_at(keys, i, width) - low;
    found[i] = table[entry < outside ? entry : outside];
  }
}

static void rank_keys(const search *all, int64_t row, int64_t *ranks, void *keys, int64_t count) {
  const tl_searching *job = all->job;
  int64_t width = all->kernels->width;
  bool counts_equals = job->kind == TL_COUNT_UP_TO;
  if (all->keys) {
    all->kernels->search(ranks, keys, count, all->keys + row * job->length * width, job->length,
                         counts_equals, job->origin);
    return;
  }
  for (int64_t i = 0; i < count; i++)
    ranks[i] =
        job->origin + tl_rank_in_row(tl_element_at(job->sorted, row * job->length), job->length,
                                     &job->coding, tl_signed_at(keys, i, width), counts_equals);
}

/* There is one row, and it has been turned into keys. */
static void find_equals(const search *all, uint8_t *restrict found, void *keys, int64_t count) {
  int64_t ranks[TL_KEY_BLOCK], last = all->job->length - 1, width = all->kernels->width;
  tl_coding coding = all->job->coding;
  rank_keys(all, 0, ranks, keys, count);
  for (int64_t i = 0; i < count; i++) {
    int64_t key = tl_signed_at(keys, i, width);
    bool is_equal = key == tl_signed_at(all->keys, tl_min(ranks[i], last), width);
    found[i] = is_equal & tl_is_number(key, &coding);
  }
}

static void search_block(const search *all, int64_t first, int64_t count) {
  const tl_searching *job = all->job;
  alignas(64) int64_t keys[TL_KEY_BLOCK];
  void *found = tl_element_at(job->found, first);
  all->kernels->encode(keys, tl_element_at(job->values, first), count, &job->coding);
  if (all->table)
    look_in_table(all, found, keys, count);
  else if (job->kind == TL_FIND_EQUAL)
    find_equals(all, found, keys, count);
  else
    rank_keys(all, first / job->count, found, keys, count);
}

static void search_values(const void *context, tl_turn *turn) {
  const search *all = context;
  int64_t each = all->job->count;
  do {
    for (int64_t first = turn->begin, count; first < turn->end; first += count) {
      if (tl_is_raised(all->interrupt_flag)) return;
      count = tl_min(tl_min(TL_KEY_BLOCK, turn->end - first), each - first % each);
      search_block(all, first, count);
    }
  } while (tl_take_items(turn));
}

static tl_status run(const search *all) {
  int64_t size = all->job->values->size;
  double each = all->table ? 0.5 : 0.4 * (1 + tl_shift_for(all->job->length));
  tl_parallel(tl_threads_for(each * (double)size), size, search_values, all);
  return tl_check_interrupt(all->interrupt_flag);
}

static tl_status run_with_table(search *all) {
  tl_storage *storage;
  TL_TRY(tl_storage_new(all->range + 2, TL_CPU, &storage));
  uint8_t *table = memset(storage->data, 0, storage->bytes);
  for (int64_t i = 0; i < all->job->length; i++) {
    int64_t key = tl_signed_at(all->keys, i, all->kernels->width);
    table[(uint64_t)key - all->low] = tl_is_number(key, &all->job->coding);
  }
  all->table = table;
  tl_status status = run(all);
  tl_storage_release(storage);
  return status;
}

static bool is_worth_a_table(search *all) {
  const tl_searching *job = all->job;
  if (job->kind != TL_FIND_EQUAL) return false;
  tl_bounds bounds = all->kernels->bounds(all->keys, job->length);
  all->low = (uint64_t)bounds.low;
  all->range = (uint64_t)bounds.high - all->low;
  return all->range < (uint64_t)tl_min(job->count * TABLE_BYTES_FOR_EACH_VALUE, LARGEST_TABLE);
}

tl_status tl_cpu_search(const tl_searching *job) {
  search all = {job, tl_keys_for(&job->coding), .interrupt_flag = tl_local.interrupt_flag};
  if (job->kind != TL_FIND_EQUAL && job->count < job->length / KEYS_WORTH_A_SEARCH)
    return run(&all);
  tl_storage *keys;
  TL_TRY(tl_storage_new((size_t)(job->sorted->size * all.kernels->width), TL_CPU, &keys));
  all.kernels->encode(keys->data, tl_element_at(job->sorted, 0), job->sorted->size, &job->coding);
  all.keys = keys->data;
  tl_status status = is_worth_a_table(&all) ? run_with_table(&all) : run(&all);
  tl_storage_release(keys);
  return status;
}
