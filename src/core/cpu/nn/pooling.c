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

static bool halves(const tl_sweep *sweep) {
  return sweep->taps == 2 && sweep->stride == 2 && sweep->padding == 0;
}

/* The commonest windows need no patches. */
static void pool_squares(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  const tl_sliding *s = &plan->cuts.sliding;
  tl_band band = tl_band_at(&plan->cuts, item * plan->cuts.bands_in_stack);
  int64_t bytes = tl_pixels_of(s) * plan->cuts.width, end = band.image + band.images;
  int64_t joined = s->down.pixels % 2 ? 1 : band.images;
  for (; band.image < end; band.image += joined) {
    char *shares = plan->image_gradient ? plan->image_gradient + band.image * bytes : NULL;
    if (shares && (s->down.pixels | s->across.pixels) % 2)
      memset(shares, 0, (size_t)(joined * bytes));
    plan->cuts.kernels->pool_squares(
        &(tl_squares){plan->layer.images + band.image * bytes, outputs_at(plan, band), shares,
                      (size_t)(joined * s->down.windows), (size_t)s->across.pixels});
  }
  (void)bench;
}

tl_status tl_cpu_max_pool2d(const tl_sliding *sliding, tl_layer layer, char *image_gradient) {
  job plan = {tl_cut_windows(sliding), layer, image_gradient};
  tl_window_work work = {&plan.cuts, pool_squares, &plan, plan.cuts.stacks, 0, -INFINITY};
  if (halves(&sliding->down) && halves(&sliding->across)) return tl_share_windows(work);
  if (image_gradient) {
    work.run = award_stack;
    work.spare_bytes = tl_patch_bytes(&plan.cuts, 1 + tl_taps_of(sliding));
  } else {
    work.run = pool_band;
    work.items = tl_band_count(&plan.cuts);
  }
  return tl_share_windows(work);
}
