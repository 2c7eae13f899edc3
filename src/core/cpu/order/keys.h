/* What the CPU's sorts and searches share: rows of keys, and the threads that work on them. */
#ifndef TL_CPU_ORDER_KEYS_H
#define TL_CPU_ORDER_KEYS_H

#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/isa.h"
#include "expr/ordering.h"
#include "kernels/cpu/order/kernels.h"

TL_FAMILY_TABLE(tl_key_kernels, tl_keys32)
TL_FAMILY_TABLE(tl_key_kernels, tl_keys64)
TL_FAMILY_TABLE(tl_position_kernels, tl_placing)

enum { TL_KEY_BLOCK = 1024 }; /* keys that are worked on together, in the nearest cache */

static inline const tl_key_kernels *tl_keys_for(const tl_coding *coding) {
  return coding->width == 8 ? tl_keys64() : tl_keys32();
}

static inline int64_t tl_signed_at(const void *elements, int64_t i, int64_t width) {
  switch (width) {
  case 1: return ((const int8_t *)elements)[i]; // NOLINT(bugprone-signed-char-misuse)
  case 2: return ((const int16_t *)elements)[i];
  case 4: return ((const int32_t *)elements)[i];
  default: return ((const int64_t *)elements)[i];
  }
}

static inline void tl_set_signed(void *elements, int64_t i, int64_t width, int64_t bits) {
  switch (width) {
  case 1: ((int8_t *)elements)[i] = (int8_t)bits; break;
  case 2: ((int16_t *)elements)[i] = (int16_t)bits; break;
  case 4: ((int32_t *)elements)[i] = (int32_t)bits; break;
  default: ((int64_t *)elements)[i] = bits;
  }
}

static inline int64_t tl_key_at(const void *elements, int64_t i, const tl_coding *coding) {
  return tl_key_of(tl_signed_at(elements, i, coding->width), coding);
}

/* Rows that are dealt with together: several short ones on one thread, or one that may have many.
 * Once the flag is raised, any step may leave its keys out of order. */
typedef struct {
  const tl_key_kernels *kernels;
  const tl_coding *coding;
  const int *interrupt_flag;
  int threads;
  int64_t first_row, rows, length;
  const char *elements; /* of the first row */
  char *scratch;
} tl_batch;

typedef void tl_batch_task(const void *job, const tl_batch *batch);

typedef struct {
  const tl_tensor *source;
  int64_t length;
  const tl_key_kernels *kernels;
  const tl_coding *coding;
  double nanoseconds;   /* for each element */
  size_t scratch_bytes; /* for each batch */
} tl_batching;

static inline int64_t tl_rows_in_batch(int64_t length) { return tl_max(TL_KEY_BLOCK / length, 1); }

tl_status tl_for_batches(const tl_batching *plan, tl_batch_task *task, const void *job);

typedef void tl_span_task(void *context, int64_t first, int64_t count);

/* Shares out a batch's elements among its threads. */
void tl_for_spans(const tl_batch *batch, tl_span_task *task, void *context);

/* Says whether decoding would lose something. The bounds may be NULL. */
bool tl_encode_batch(const tl_batch *batch, void *keys, tl_bounds *bounds);

/* Sorts one row of keys on the batch's threads. */
void tl_sort_keys(const tl_batch *batch, void *keys, int64_t count);

/* Puts the keys of some ascending ranks where sorting would. */
void tl_select_keys(const tl_batch *batch, void *keys, int64_t count, const int64_t *ranks,
                    int64_t rank_count);

/* Turns positions in a row, which ascend, into the same in the order of their elements. */
void tl_sort_positions(const tl_batch *batch, const char *row, int64_t *positions, int64_t count);

/* Decoding gave all zeros one sign and all NaNs one payload. This puts back a sorted row's own. */
void tl_restore_row(char *sorted, const char *row, int64_t length, const tl_coding *coding);

/* How many of a sorted row's keys are below this one, or up to it. */
int64_t tl_rank_in_row(const char *sorted, int64_t length, const tl_coding *coding, int64_t key,
                       bool counts_equals);

tl_status tl_cpu_sort_positions(const tl_sorting *job);
tl_status tl_cpu_sort_by_counting(const tl_sorting *job);
tl_status tl_cpu_keep_few(const tl_sorting *job);

tl_status tl_cpu_search(const tl_searching *job);
tl_status tl_cpu_scan(const tl_scanning *job);
tl_status tl_cpu_pick(const tl_picking *job);
tl_status tl_cpu_count(const tl_counting *job);

#endif
