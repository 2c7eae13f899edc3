/* Running totals. Threads take whole lines, whose totals are then those of a plain loop, but for
 * the sums of a few long rows. Those are cut into chunks of a fixed length. */
#include "cpu/order/keys.h"
#include "kernels/cpu/scan/kernels.h"

TL_FAMILY_TABLE(tl_scan_kernels, tl_scans)

enum {
  MOST_LINES = 2048, /* in a patch */
  PATCH_ELEMENTS = 1 << 12,
  NARROWEST_STRIP = 64, /* threads that wrote narrower ones would share cache lines */
  CHUNKED_FROM = 1 << 15,
  CHUNK = 2048 + 136, /* so that neighbours fall in different sets of the cache */
  GROUP = TL_SCAN_ABREAST * CHUNK,
  GROUPS_IN_CACHE = 64 /* for each thread, between the two sums */
};

typedef union {
  uint64_t integer;
  double real;
} total;

/* A sum starts from -0.0, which leaves any first element as it is. */
static total identity_of(const tl_scanning *job) {
  if (tl_is_float(job->source->dtype)) return (total){.real = job->multiplies ? 1.0 : -0.0};
  return (total){job->multiplies};
}

static tl_scan_kernel *kernel_for(const tl_scanning *job) {
  return tl_scans()->scan[job->source->dtype];
}

/* Scans a patch that starts at a place in the three axes. */
static void run_patch(const tl_scanning *job, int64_t outer, int64_t step, int64_t column,
                      total *totals, tl_scan_patch patch, tl_scan_kind kind) {
  int64_t in = (outer * job->length + step) * job->inner + column;
  int64_t out = in + (outer + 1) * job->skips_first * job->inner;
  kernel_for(job)(tl_element_at(job->totals, out), tl_element_at(job->source, in), totals, patch,
                  kind);
}

/* ---- Whole lines ---- */

/* An item is a strip of neighbouring lines: some rows, or some columns of one matrix. */
typedef struct {
  const tl_scanning *job;
  const int *interrupt_flag;
  int64_t width, across;
} strips;

static void scan_strip(const strips *all, int64_t item) {
  const tl_scanning *job = all->job;
  int64_t length = job->length;
  int64_t outer = item / all->across, column = item % all->across * all->width;
  tl_scan_patch patch = {tl_min(all->width, job->inner - column), 0, job->inner, 1, 1};
  if (job->inner == 1) {
    outer = item * all->width;
    patch = (tl_scan_patch){tl_min(all->width, job->outer - outer), 0, 1, length,
                            length + job->skips_first};
  }
  alignas(64) total totals[MOST_LINES];
  total identity = identity_of(job);
  for (int64_t line = 0; line < patch.lines; line++) totals[line] = identity;
  int64_t steps = tl_max(PATCH_ELEMENTS / patch.lines, 8);
  for (int64_t done = 0; done < length && !tl_is_raised(all->interrupt_flag); done += steps) {
    patch.length = tl_min(steps, length - done);
    run_patch(job, outer, done, column, totals, patch,
              job->multiplies ? TL_SCAN_PRODUCT : TL_SCAN_SUM);
  }
}

static void scan_strips(const void *context, tl_turn *turn) {
  do {
    for (int64_t item = turn->begin; item < turn->end; item++) scan_strip(context, item);
  } while (tl_take_items(turn));
}

static void scan_lines(const tl_scanning *job, int threads) {
  int64_t rows = tl_clamp(PATCH_ELEMENTS / job->length, 1, MOST_LINES);
  strips all = {job, tl_local.interrupt_flag, tl_round_up(rows, TL_SCAN_ABREAST), 1};
  int64_t items = tl_divide_up(job->outer, all.width);
  if (job->inner > 1) {
    int64_t sharers = (threads - 1) / job->outer + 1; /* of one matrix */
    int64_t share = (job->inner - 1) / sharers + 1, parts = (share - 1) / MOST_LINES + 1;
    all.width = tl_max(tl_round_up((share - 1) / parts + 1, NARROWEST_STRIP), 1);
    all.across = tl_divide_up(job->inner, all.width);
    items = job->outer * all.across;
  }
  tl_parallel(threads, items, scan_strips, &all);
}

/* ---- Long sums ----
 * Each chunk is summed twice in the same order: for its total, and then for its outputs, to which
 * the total of the chunks before is added. A chunk thus ends on exactly what the next starts from,
 * and the sums of values that are not negative never fall. */

typedef struct {
  const tl_scanning *job;
  int64_t row, first;
  total *totals;
  tl_scan_kind kind;
} chunks;

static void scan_groups(const void *context, tl_turn *turn) {
  const chunks *all = context;
  do {
    tl_scan_patch patch = {(turn->end - turn->begin) * TL_SCAN_ABREAST, CHUNK, 1, CHUNK, CHUNK};
    run_patch(all->job, all->row, all->first + turn->begin * GROUP, 0,
              all->totals + turn->begin * TL_SCAN_ABREAST, patch, all->kind);
  } while (tl_take_items(turn));
}

/* Gives the sum so far. */
static total scan_chunks(chunks all, int threads, int64_t groups, total sum) {
  for (int64_t i = 0; i < groups * TL_SCAN_ABREAST; i++) all.totals[i] = identity_of(all.job);
  all.kind = TL_SCAN_SUM_ALONE;
  tl_parallel(threads, groups, scan_groups, &all);
  for (int64_t i = 0; i < groups * TL_SCAN_ABREAST; i++) {
    total own = all.totals[i];
    all.totals[i] = sum;
    if (tl_is_float(all.job->source->dtype))
      sum.real += own.real;
    else
      sum.integer += own.integer;
  }
  all.kind = TL_SCAN_FROM_BASE;
  tl_parallel(threads, groups, scan_groups, &all);
  return sum;
}

static void scan_long_row(const tl_scanning *job, int64_t row, int threads) {
  total totals[MOST_LINES], sum = identity_of(job);
  int64_t first = 0,
          most = tl_min((int64_t)threads * GROUPS_IN_CACHE, MOST_LINES / TL_SCAN_ABREAST);
  for (int64_t groups; (groups = tl_min((job->length - first) / GROUP, most));
       first += groups * GROUP) {
    if (tl_is_raised(tl_local.interrupt_flag)) return;
    sum = scan_chunks((chunks){job, row, first, totals, TL_SCAN_SUM}, threads, groups, sum);
  }
  run_patch(job, row, first, 0, &sum, (tl_scan_patch){1, job->length - first, 1, 0, 0},
            TL_SCAN_SUM);
}

tl_status tl_cpu_scan(const tl_scanning *job) {
  int threads = tl_threads_for(0.4 * (double)job->source->size);
  if (job->multiplies || job->inner > 1 || job->outer > TL_SCAN_ABREAST ||
      job->length < CHUNKED_FROM)
    scan_lines(job, threads);
  else
    for (int64_t row = 0; row < job->outer; row++) scan_long_row(job, row, threads);
  return tl_check_interrupt(tl_local.interrupt_flag);
}
