/* Max pooling and its gradient, from patches padded with -inf. The gradient finds the winners
 * again, which spares keeping their positions. */
#include "base/local.h"
#include "base/numbers.h"
#include "cpu/nn/patches.h"

#include <math.h>
#include <string.h>

typedef struct {
  tl_cuts cuts;
  tl_layer layer;
  char *image_gradient;
} job;

static char *outputs_at(const job *plan, tl_band band) {
  const tl_sliding *s = &plan->cuts.sliding;
  int64_t offset = band.image * tl_windows_of(s) + band.row * s->across.windows + band.column;
  return plan->layer.outputs + offset * plan->cuts.width;
}

static tl_window_columns gather_windows(const job *plan, tl_band band, tl_bench *bench) {
  tl_chunk chunk = tl_chunk_at(&plan->cuts, 0, 0);
  tl_gather_patches(&plan->cuts, band, chunk, plan->layer.images, bench);
  return (tl_window_columns){bench->patches, (size_t)chunk.rows, (size_t)tl_band_size(band),
                             (size_t)plan->cuts.pitch};
}

static void pool_band(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  tl_band band = tl_band_at(&plan->cuts, item);
  tl_window_columns windows = gather_windows(plan, band, bench);
  plan->cuts.kernels->maxima(&windows, outputs_at(plan, band));
}

tl_status tl_cpu_max_pool2d(const tl_sliding *sliding, tl_layer layer) {
  job plan = {tl_cut_windows(sliding), layer, NULL};
  return tl_share_windows(
      (tl_window_work){&plan.cuts, pool_band, &plan, tl_band_count(&plan.cuts), 0, -INFINITY});
}

static int64_t padded_taps(const tl_sweep *sweep, int64_t window) {
  return tl_max(sweep->padding - window * sweep->stride, 0);
}

/* Each window's first tap that meets a pixel, which wins if all its pixels are -inf. */
static void note_first_taps(const tl_cuts *cuts, tl_band band, void *first) {
  const tl_sliding *s = &cuts->sliding;
  for (int64_t at = 0, row = 0; row < band.images * band.rows; row++) {
    int64_t above = padded_taps(&s->down, band.row + row % band.rows) * s->across.taps;
    for (int64_t column = 0; column < band.columns; column++, at++) {
      int64_t tap = above + padded_taps(&s->across, band.column + column);
      if (s->dtype == TL_FLOAT32)
        ((float *)first)[at] = (float)tap;
      else
        ((double *)first)[at] = (double)tap;
    }
  }
}

static void award_band(const job *plan, tl_band band, tl_bench *bench) {
  const tl_cuts *cuts = &plan->cuts;
  char *first = tl_is_padded(&cuts->sliding) ? bench->spare : NULL;
  char *shares = bench->spare + tl_patch_bytes(cuts, 1);
  if (first && (bench->padded_row != band.row || bench->padded_column != band.column)) {
    tl_band full = band;
    full.images = cuts->largest.images;
    note_first_taps(cuts, full, first);
  }
  tl_window_columns windows = gather_windows(plan, band, bench);
  cuts->kernels->award(&windows, outputs_at(plan, band), first, shares);
  tl_scatter_patches(cuts, band, tl_chunk_at(cuts, 0, 0), shares, plan->image_gradient);
}

static void award_stack(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  const tl_cuts *cuts = &plan->cuts;
  int64_t first = item * cuts->bands_in_stack, bytes = tl_pixels_of(&cuts->sliding) * cuts->width;
  tl_band band = tl_band_at(cuts, first);
  memset(plan->image_gradient + band.image * bytes, 0, (size_t)(band.images * bytes));
  for (int64_t done = 0; done < cuts->bands_in_stack && !tl_is_raised(cuts->interrupt_flag); done++)
    award_band(plan, tl_band_at(cuts, first + done), bench);
}

tl_status tl_cpu_max_pool2d_gradient(const tl_sliding *sliding, tl_layer layer,
                                     char *image_gradient) {
  job plan = {tl_cut_windows(sliding), layer, image_gradient};
  size_t spare_bytes = tl_patch_bytes(&plan.cuts, 1 + tl_taps_of(sliding));
  return tl_share_windows(
      (tl_window_work){&plan.cuts, award_stack, &plan, plan.cuts.stacks, spare_bytes, -INFINITY});
}
