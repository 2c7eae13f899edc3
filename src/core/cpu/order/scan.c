/* Running totals. Threads take whole lines, so every total is that of a plain loop. */
#include "cpu/order/keys.h"
#include "kernels/cpu/scan/kernels.h"

TL_FAMILY_TABLE(tl_scan_kernels, tl_scans)

enum {
  PATCH_ELEMENTS = 1 << 12,
  NARROWEST_STRIP = 64 /* threads that wrote narrower ones would share cache lines */
};

/* An item is a strip of neighbouring lines: some rows, or some columns of one matrix. */
typedef struct {
  const tl_scanning *job;
  tl_scan_kernel *kernel;
  const int *interrupt_flag;
  int64_t strip, strips_across;
} scan;

/* A sum starts from -0.0, which leaves any first element as it is. */
static uint64_t identity_of(const tl_scanning *job) {
  if (!tl_is_float(job->source->dtype)) return job->multiplies;
  return job->multiplies ? 0x3ff0000000000000U : 0x8000000000000000U;
}

static void scan_strip(const scan *all, int64_t item) {
  const tl_scanning *job = all->job;
  int64_t length = job->length, inner = job->inner, out_length = length + job->skips_first;
  int64_t outer = item / all->strips_across, column = item % all->strips_across * all->strip;
  tl_scan_patch patch = {tl_min(all->strip, inner - column), 0, inner, 1, 1};
  if (inner == 1) {
    outer = item * all->strip;
    patch = (tl_scan_patch){tl_min(all->strip, job->outer - outer), 0, 1, length, out_length};
  }
  alignas(64) uint64_t totals[TL_SCAN_LINES];
  uint64_t identity = identity_of(job);
  for (int64_t line = 0; line < patch.lines; line++) totals[line] = identity;
  int64_t steps = tl_max(PATCH_ELEMENTS / patch.lines, 8);
  for (int64_t done = 0; done < length && !tl_is_raised(all->interrupt_flag); done += steps) {
    patch.length = tl_min(steps, length - done);
    all->kernel(
        tl_element_at(job->totals, (outer * out_length + job->skips_first + done) * inner + column),
        tl_element_at(job->source, (outer * length + done) * inner + column), totals, patch);
  }
}

static void scan_strips(const void *context, tl_turn *turn) {
  do {
    for (int64_t item = turn->begin; item < turn->end; item++) scan_strip(context, item);
  } while (tl_take_items(turn));
}

tl_status tl_cpu_scan(const tl_scanning *job) {
  int threads = tl_threads_for(0.4 * (double)job->source->size);
  scan all = {job, tl_scans()->scan[job->source->dtype][job->multiplies], tl_local.interrupt_flag,
              tl_clamp(PATCH_ELEMENTS / job->length, 1, TL_SCAN_LINES), 1};
  int64_t items = tl_divide_up(job->outer, all.strip);
  if (job->inner > 1) {
    int64_t wanted =
        tl_round_up(tl_divide_up(job->inner, TL_SCAN_LINES), tl_divide_up(threads, job->outer));
    all.strip = tl_round_up(tl_divide_up(job->inner, wanted), NARROWEST_STRIP);
    all.strips_across = tl_divide_up(job->inner, all.strip);
    items = job->outer * all.strips_across;
  }
  tl_parallel(threads, items, scan_strips, &all);
  return tl_check_interrupt(all.interrupt_flag);
}
