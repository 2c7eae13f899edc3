/* Cuts sliding windows into bands, and moves each band's pixels to and from its patches. */
#include "cpu/nn/patches.h"
#include "base/buffer.h"
#include "base/local.h"
#include "base/numbers.h"
#include "cpu/isa.h"

TL_FAMILY_TABLE(tl_window_kernels, tl_float32_windows)
TL_FAMILY_TABLE(tl_window_kernels, tl_float64_windows)

enum {
  CHUNK_ROWS = 160,
  PATCH_ELEMENTS = 8 << 10, /* a band is widened to this, within limits */
  LEAST_BAND = 256,
  MOST_BAND = 1024,
  LINE = 64
};

/* Of nearly equal parts, none of them empty. */
static int64_t part_length(int64_t length, int64_t most) {
  return (length - 1) / ((length - 1) / tl_max(most, 1) + 1) + 1;
}

static bool is_pointwise(const tl_sweep *sweep) {
  return sweep->taps == 1 && sweep->padding == 0 && sweep->windows == sweep->pixels;
}

static void cut_bands(tl_cuts *cuts) {
  const tl_sliding *s = &cuts->sliding;
  int64_t most = tl_clamp(PATCH_ELEMENTS / cuts->chunk_rows, LEAST_BAND, MOST_BAND);
  cuts->largest = (tl_band){.images = part_length(s->images, most / tl_windows_of(s)),
                            .rows = part_length(s->down.windows, most / s->across.windows),
                            .columns = tl_min(s->across.windows, most)};
  cuts->stacks = tl_divide_up(s->images, cuts->largest.images);
  cuts->bands_in_row = tl_divide_up(s->across.windows, cuts->largest.columns);
  cuts->bands_in_stack = cuts->bands_in_row * tl_divide_up(s->down.windows, cuts->largest.rows);
  /* An odd number of lines spreads the rows over the cache's sets. */
  int64_t lines = tl_divide_up(tl_band_size(cuts->largest) * cuts->width, LINE) | 1;
  cuts->pitch = lines * LINE / cuts->width;
}

tl_cuts tl_cut_windows(const tl_sliding *sliding) {
  tl_cuts cuts = {*sliding,
                  sliding->dtype == TL_FLOAT32 ? tl_float32_windows() : tl_float64_windows(),
                  tl_width(sliding->dtype), .interrupt_flag = tl_local.interrupt_flag};
  tl_sliding *s = &cuts.sliding;
  if (is_pointwise(&s->down) && is_pointwise(&s->across)) {
    s->across.pixels = s->across.windows = tl_pixels_of(s);
    s->down.pixels = s->down.windows = 1;
  }
  int64_t taps = tl_taps_of(s);
  cuts.chunk_rows =
      taps > TL_MOST_POOLED ? CHUNK_ROWS : taps * part_length(s->channels, CHUNK_ROWS / taps);
  cuts.chunks = tl_divide_up(tl_depth_of(s), cuts.chunk_rows);
  cut_bands(&cuts);
  return cuts;
}

tl_band tl_band_at(const tl_cuts *cuts, int64_t index) {
  const tl_sliding *s = &cuts->sliding;
  int64_t image = index / cuts->bands_in_stack * cuts->largest.images;
  int64_t row = index % cuts->bands_in_stack / cuts->bands_in_row * cuts->largest.rows;
  int64_t column = index % cuts->bands_in_row * cuts->largest.columns;
  return (tl_band){image,  tl_min(cuts->largest.images, s->images - image),
                   row,    tl_min(cuts->largest.rows, s->down.windows - row),
                   column, tl_min(cuts->largest.columns, s->across.windows - column)};
}

tl_chunk tl_chunk_at(const tl_cuts *cuts, int64_t group, int64_t index) {
  int64_t first = index * cuts->chunk_rows;
  return (tl_chunk){group, first, tl_min(cuts->chunk_rows, tl_depth_of(&cuts->sliding) - first)};
}

/* Of some windows along an axis, those whose tap meets a pixel and not the padding. */
typedef struct {
  int64_t skipped, count, pixel;
} reach;

static reach reach_of(const tl_sweep *sweep, int64_t tap, int64_t window, int64_t windows) {
  int64_t start = window * sweep->stride + tap * sweep->dilation - sweep->padding;
  int64_t skipped = start < 0 ? tl_divide_up(-start, sweep->stride) : 0;
  if (start + (windows - 1) * sweep->stride >= sweep->pixels)
    windows = tl_divide_up(tl_max(sweep->pixels - start, 0), sweep->stride);
  return (reach){skipped, windows - skipped, start + skipped * sweep->stride};
}

/* A box takes one tap, of every channel that has it in the chunk. */
static void move_patches(const tl_cuts *cuts, tl_band band, tl_chunk chunk, char *patches,
                         char *images, double padding, tl_box_kernel *move) {
  const tl_sliding *s = &cuts->sliding;
  int64_t taps = tl_taps_of(s), plane = tl_pixels_of(s), tap = chunk.first % taps;
  int64_t channel = (band.image * s->groups + chunk.group) * s->channels + chunk.first / taps;
  int64_t tap_row = tap / s->across.taps, tap_column = tap % s->across.taps;
  tl_box box = {{NULL, taps * cuts->pitch, band.rows * band.columns, band.columns},
                {NULL, plane, s->groups * s->channels * plane, s->down.stride * s->across.pixels},
                (size_t)tl_divide_up(chunk.rows, taps),
                (size_t)band.images,
                .step = s->across.stride,
                .padding = padding};
  for (int64_t row = 0; row < tl_min(chunk.rows, taps); row++) {
    reach down = reach_of(&s->down, tap_row, band.row, band.rows);
    reach across = reach_of(&s->across, tap_column, band.column, band.columns);
    if (down.count > 0 && across.count > 0) {
      box.patches.data =
          patches +
          (row * cuts->pitch + down.skipped * band.columns + across.skipped) * cuts->width;
      box.pixels.data =
          images + (channel * plane + down.pixel * s->across.pixels + across.pixel) * cuts->width;
      box.rows = (size_t)down.count;
      box.columns = (size_t)across.count;
      move(&box);
    }
    if (++tap_column < s->across.taps) continue;
    tap_column = 0;
    if (++tap_row < s->down.taps) continue;
    tap_row = 0;
    channel++;
  }
}

static void pad_patches(const tl_cuts *cuts, tl_band band, tl_bench *bench) {
  if (tl_has_whole_channels(cuts) && bench->padded_row == band.row &&
      bench->padded_column == band.column)
    return;
  float narrow = (float)bench->padding;
  const void *padding = cuts->width == sizeof narrow ? (void *)&narrow : (void *)&bench->padding;
  tl_cpu->fill(bench->patches, tl_patch_bytes(cuts, cuts->chunk_rows), padding,
               (size_t)cuts->width);
  bench->padded_row = band.row;
  bench->padded_column = band.column;
}

void tl_gather_patches(const tl_cuts *cuts, tl_band band, tl_chunk chunk, char *images,
                       tl_bench *bench) {
  if (tl_is_padded(&cuts->sliding)) pad_patches(cuts, band, bench);
  move_patches(cuts, band, chunk, bench->patches, images, bench->padding, cuts->kernels->gather);
}

void tl_scatter_patches(const tl_cuts *cuts, tl_band band, tl_chunk chunk, char *patches,
                        char *images) {
  move_patches(cuts, band, chunk, patches, images, 0, cuts->kernels->scatter);
}

int tl_window_threads(const tl_sliding *s) {
  double moved = (double)(s->images * s->groups * tl_windows_of(s)) * (double)tl_depth_of(s);
  return tl_threads_for(moved * tl_width(s->dtype) * (double)(s->outputs + 8) / 400);
}

typedef struct {
  tl_window_work work;
  char *memory;
  size_t patch_bytes, bench_bytes;
} shared_work;

static void run_items(const void *context, tl_turn *turn) {
  const shared_work *shared = context;
  const tl_window_work *work = &shared->work;
  char *memory = shared->memory + (size_t)turn->thread * shared->bench_bytes;
  tl_bench bench = {memory, memory + shared->patch_bytes, work->padding, -1, -1};
  do {
    for (int64_t item = turn->begin; item < turn->end; item++) {
      if (tl_is_raised(work->cuts->interrupt_flag)) return;
      work->run(work->context, item, &bench);
    }
  } while (tl_take_items(turn));
}

tl_status tl_share_windows(tl_window_work work) {
  int threads = (int)tl_min(tl_window_threads(&work.cuts->sliding), work.items);
  shared_work shared = {work, .patch_bytes = tl_patch_bytes(work.cuts, work.cuts->chunk_rows)};
  shared.bench_bytes = shared.patch_bytes + work.spare_bytes;
  size_t bytes = (size_t)threads * shared.bench_bytes;
  TL_TRY(tl_buffer_new(bytes, &shared.memory));
  tl_count_pass(work.cuts->sliding.images * tl_windows_of(&work.cuts->sliding));
  tl_parallel(threads, work.items, run_items, &shared);
  tl_buffer_free(shared.memory, bytes);
  return tl_check_interrupt(work.cuts->interrupt_flag);
}
