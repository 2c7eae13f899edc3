/* Runs the stencil kernels on one channel of one image at a time, which is called a plane. */
#include "cpu/nn/depthwise.h"
#include "base/local.h"
#include "base/numbers.h"
#include "cpu/isa.h"
#include "cpu/nn/patches.h"

#include <string.h>

enum { MOST_TAPS = 128, LARGEST_PLANE = 1 << 16, LARGEST_VECTOR = 64 };

typedef struct {
  tl_cuts cuts;
  tl_sliding sliding;
  tl_layer layer;
  int64_t parts;
  size_t plane_bytes; /* with its padding, and room to read a vector past it */
  ptrdiff_t offsets[MOST_TAPS];
} job;

/* The same windows seen from the other side, if each pixel is the start of one. */
static tl_sweep reversed(tl_sweep sweep) {
  return (tl_sweep){
      sweep.windows, sweep.taps, sweep.pixels, 1, tl_span_along(&sweep) - 1 - sweep.padding,
      sweep.dilation};
}

static bool is_reversible(tl_sweep sweep) {
  return sweep.padding < tl_span_along(&sweep) &&
         sweep.windows == tl_padded_length(&sweep) - tl_span_along(&sweep) + 1;
}

static tl_sliding backwards(tl_sliding s) {
  s.down = reversed(s.down);
  s.across = reversed(s.across);
  return s;
}

bool tl_is_depthwise(const tl_sliding *s) {
  return s->channels == 1 && s->outputs == 1 && s->across.stride == 1 &&
         tl_taps_of(s) <= MOST_TAPS &&
         tl_padded_length(&s->down) <= LARGEST_PLANE / tl_padded_length(&s->across);
}

bool tl_spreads_depthwise(const tl_sliding *s) {
  tl_sliding back = backwards(*s);
  return is_reversible(s->down) && is_reversible(s->across) && tl_is_depthwise(&back);
}

/* Copies a plane into the middle of the bench's, whose padding lasts. */
static tl_stencil stencil_at(const job *plan, int64_t plane, tl_bench *bench) {
  const tl_sliding *s = &plan->sliding;
  int64_t width = plan->cuts.width, pitch = tl_padded_length(&s->across);
  if (bench->padded_row < 0) memset(bench->spare, 0, plan->plane_bytes);
  bench->padded_row = 0;
  plan->cuts.kernels->gather(&(tl_box){
      {bench->spare + (s->down.padding * pitch + s->across.padding) * width, .row = pitch},
      {plan->layer.images + plane * tl_pixels_of(s) * width, .row = s->across.pixels},
      1,
      1,
      (size_t)s->down.pixels,
      (size_t)s->across.pixels,
      .step = 1});
  return (tl_stencil){.pixels = bench->spare,
                      .outputs = plan->layer.outputs + plane * tl_windows_of(s) * width,
                      .offsets = plan->offsets,
                      .taps = (size_t)tl_taps_of(s),
                      .rows = (size_t)s->down.windows,
                      .columns = (size_t)s->across.windows,
                      .pitch = (size_t)(s->down.stride * pitch)};
}

static void filter_plane(const void *context, int64_t plane, tl_bench *bench) {
  const job *plan = context;
  int64_t group = plane % plan->sliding.groups;
  tl_stencil stencil = stencil_at(plan, plane, bench);
  stencil.weights = plan->layer.weight + group * tl_taps_of(&plan->sliding) * plan->cuts.width;
  if (plan->layer.bias) stencil.bias = plan->layer.bias + group * plan->cuts.width;
  plan->cuts.kernels->filter(&stencil);
}

/* An item has one group's terms, summed over a part of the images. */
static void sum_part(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  const tl_sliding *s = &plan->sliding;
  size_t taps = (size_t)tl_taps_of(s), lanes = (size_t)(tl_cpu->vector_bytes / plan->cuts.width);
  char *sums = memset(bench->spare + plan->plane_bytes, 0, taps * LARGEST_VECTOR);
  int64_t image = tl_part_start(s->images, plan->parts, item / s->groups);
  int64_t end = tl_part_start(s->images, plan->parts, item / s->groups + 1);
  for (; image < end && !tl_is_raised(plan->cuts.interrupt_flag); image++) {
    tl_stencil stencil = stencil_at(plan, image * s->groups + item % s->groups, bench);
    stencil.weights = sums;
    plan->cuts.kernels->correlate(&stencil);
  }
  double totals[MOST_TAPS];
  tl_cpu->dtypes[s->dtype]->fold[TL_FOLD_SUM].each_row(
      &(tl_totals){.values = totals}, &(tl_matrix){sums, taps, lanes, (ptrdiff_t)lanes});
  tl_cast_run(plan->layer.weight + item * (int64_t)taps * plan->cuts.width, s->dtype, totals,
              TL_FLOAT64, taps);
}

static void plan_job(job *plan, const tl_sliding *s, tl_layer layer, bool is_flipped) {
  *plan = (job){tl_cut_windows(s), *s, layer, .parts = 1};
  int64_t pitch = tl_padded_length(&s->across), taps = tl_taps_of(s);
  int64_t bytes = tl_padded_length(&s->down) * pitch * plan->cuts.width;
  plan->plane_bytes = (size_t)tl_round_up(bytes + LARGEST_VECTOR, LARGEST_VECTOR);
  for (int64_t tap = 0; tap < taps; tap++)
    plan->offsets[is_flipped ? taps - 1 - tap : tap] =
        tap / s->across.taps * s->down.dilation * pitch + tap % s->across.taps * s->across.dilation;
}

static tl_status filter_planes(const tl_sliding *s, tl_layer layer, bool is_flipped) {
  job plan;
  plan_job(&plan, s, layer, is_flipped);
  return tl_share_windows((tl_window_work){&plan.cuts, filter_plane, &plan, s->images * s->groups,
                                           plan.plane_bytes, 0});
}

tl_status tl_depthwise_conv2d(const tl_sliding *s, tl_layer layer) {
  return filter_planes(s, layer, false);
}

tl_status tl_depthwise_image_gradient(const tl_sliding *s, tl_layer layer) {
  tl_sliding back = backwards(*s);
  return filter_planes(&back, (tl_layer){layer.outputs, layer.weight, NULL, layer.images}, true);
}

tl_status tl_depthwise_weight_gradient(const tl_sliding *s, tl_layer layer) {
  job plan;
  plan_job(&plan, s, layer, false);
  plan.parts = tl_weight_gradient_parts(s);
  size_t spare_bytes = plan.plane_bytes + (size_t)tl_taps_of(s) * LARGEST_VECTOR;
  return tl_share_windows(
      (tl_window_work){&plan.cuts, sum_part, &plan, plan.parts * s->groups, spare_bytes, 0});
}
