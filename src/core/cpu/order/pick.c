/* Finds the elements of given ranks, by splitting only the stretches that hold one. */
#include "cpu/order/keys.h"

#include <string.h>

typedef struct {
  const tl_picking *job;
  const int64_t *ascending; /* the ranks */
} picking;

/* The NaN that a row gives is a quiet one. */
static void pick_batch(const void *context, const tl_batch *batch) {
  const picking *all = context;
  const tl_picking *job = all->job;
  const tl_key_kernels *kernels = batch->kernels;
  int64_t length = job->length, width = kernels->width;
  alignas(64) int64_t spare[TL_KEY_BLOCK];
  char *keys = batch->scratch;
  bool is_short = length <= kernels->network_limit;
  bool may_have_nan = tl_encode_batch(batch, is_short ? (char *)spare : keys, NULL);
  if (is_short) kernels->sort_rows(keys, spare, batch->rows, length);
  for (int64_t row = 0; row < batch->rows && (may_have_nan || !is_short); row++) {
    char *own = keys + row * length * width;
    if (may_have_nan && kernels->bounds(own, length).high == job->coding.nan)
      for (int64_t i = 0; i < job->count; i++)
        tl_set_signed(own, job->ranks[i], width, job->coding.nan | job->coding.infinity >> 1);
    else if (!is_short)
      tl_select_keys(batch, own, length, all->ascending, job->count);
  }
  for (int64_t i = 0; i < job->count; i++) {
    for (int64_t row = 0; row < batch->rows; row++)
      tl_set_signed(spare, row, width, tl_signed_at(keys, row * length + job->ranks[i], width));
    kernels->decode(tl_element_at(job->picked, i * job->rows + batch->first_row), spare,
                    batch->rows, &job->coding);
  }
}

tl_status tl_cpu_pick(const tl_picking *job) {
  const tl_key_kernels *kernels = tl_keys_for(&job->coding);
  int64_t in_batch = tl_min(tl_rows_in_batch(job->length), job->rows) * job->length;
  tl_batching plan = {job->source,  job->length, kernels,
                      &job->coding, 0.7,         (size_t)(in_batch * kernels->width)};
  tl_storage *ranks;
  TL_TRY(tl_storage_new((size_t)job->count * sizeof(int64_t), TL_CPU, &ranks));
  memcpy(ranks->data, job->ranks, ranks->bytes);
  tl_keys64()->sort(ranks->data, (tl_stretch){0, job->count, tl_keys64()->all, 0});
  tl_status status = tl_for_batches(&plan, pick_batch, &(picking){job, (int64_t *)ranks->data});
  tl_storage_release(ranks);
  return status;
}
