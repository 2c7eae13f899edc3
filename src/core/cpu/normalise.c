/* Shares rows out among the threads, and gives a kernel as many at a time as stay in the cache
 * through all its passes. */
#include "cpu/normalise.h"
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/isa.h"

#include <string.h>

TL_FAMILY_TABLE(tl_row_kernels, tl_float32_rows)
TL_FAMILY_TABLE(tl_row_kernels, tl_float64_rows)

enum { BLOCK_BYTES = 6144, ROW_NANOSECONDS = 6, BYTES_IN_NANOSECOND = 20 };

typedef struct {
  void (*kernel)(const tl_rows *rows);
  tl_rows all;
  int64_t row_bytes, rows_in_block, rows_in_item;
  const int *interrupt_flag;
} job;

static char *cleared_row(const job *plan, char *rows, int64_t index) {
  return rows ? memset(rows + index * plan->row_bytes, 0, (size_t)plan->row_bytes) : NULL;
}

static void run_item(const job *plan, int64_t item) {
  tl_rows block = plan->all;
  block.weight_sums = cleared_row(plan, block.weight_sums, item);
  block.bias_sums = cleared_row(plan, block.bias_sums, item);
  int64_t row = item * plan->rows_in_item, count = (int64_t)plan->all.count;
  int64_t end = tl_min(row + plan->rows_in_item, count);
  for (; row < end && !tl_is_raised(plan->interrupt_flag); row += plan->rows_in_block) {
    block.in = plan->all.in + row * plan->row_bytes;
    block.out = plan->all.out + row * plan->row_bytes;
    if (block.gradient) block.gradient = plan->all.gradient + row * plan->row_bytes;
    block.count = (size_t)tl_min(plan->rows_in_block, end - row);
    block.lead = row + plan->rows_in_block < count ? block.count * block.length : 0;
    plan->kernel(&block);
  }
}

static void take_turn(const void *context, tl_turn *turn) {
  do {
    for (int64_t item = turn->begin; item < turn->end; item++) run_item(context, item);
  } while (tl_take_items(turn));
}

tl_status tl_cpu_normalise(tl_row_kernel kernel, tl_dtype dtype, const tl_rows *rows) {
  const tl_row_kernels *kernels = dtype == TL_FLOAT32 ? tl_float32_rows() : tl_float64_rows();
  int64_t count = (int64_t)rows->count, row_bytes = (int64_t)rows->length * tl_width(dtype);
  int64_t in_block = tl_clamp(BLOCK_BYTES / row_bytes, 1, TL_MOST_ROWS);
  int64_t in_item = rows->weight_sums || rows->bias_sums ? TL_MOST_ROWS : in_block;
  job plan = {kernels->run[kernel], *rows, row_bytes, in_block, in_item, tl_local.interrupt_flag};
  double each = ROW_NANOSECONDS + (double)row_bytes / BYTES_IN_NANOSECOND;
  tl_count_pass(count * (int64_t)rows->length);
  tl_parallel(tl_threads_for((double)count * each), tl_divide_up(count, in_item), take_turn, &plan);
  return tl_check_interrupt(plan.interrupt_flag);
}
