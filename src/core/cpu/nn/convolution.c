/* Convolution and its two gradients, as products of patches. With W a group's weight, P the patches
 * and G the outputs' gradient, they are W P, then W' G scattered, and P G'. The order of every sum
 * is fixed by the shapes, whichever thread does it. */
#include "base/local.h"
#include "base/numbers.h"
#include "cpu/isa.h"
#include "cpu/nn/depthwise.h"
#include "cpu/nn/patches.h"
#include "kernels/cpu/products/products.h"

#include <string.h>

TL_FAMILY_TABLE(tl_product_kernels, tl_float32_products)
TL_FAMILY_TABLE(tl_product_kernels, tl_float64_products)

enum {
  BLOCK_OUTPUTS = 384, /* the most that one product takes */
  OUTPUT_UNIT = 48,    /* whole tiles, and whole vectors */
  FEW_OUTPUTS = 8,     /* with so few, or so small a depth, P G' is done as dot products */
  SMALL_DEPTH = 32,
  MOST_PARTS = 32,
  PARTS_ELEMENTS = 256 << 10
};

typedef struct {
  tl_cuts cuts;
  tl_layer layer;
  const tl_product_kernels *kernels;
  int64_t blocks, block_outputs; /* of a group's outputs */
  int64_t spans;                 /* of its chunks */
  int64_t parts;                 /* of the bands */
} job;

/* Some of a group's outputs. */
typedef struct {
  int64_t group, first, count;
} block;

/* Into about so many blocks, or more if they would be too large. */
static void cut_outputs(job *plan, int64_t blocks) {
  int64_t outputs = plan->cuts.sliding.outputs;
  blocks = tl_max(blocks, (outputs - 1) / BLOCK_OUTPUTS + 1);
  plan->block_outputs =
      tl_max(tl_min(tl_round_up((outputs - 1) / blocks + 1, OUTPUT_UNIT), outputs), 1);
  plan->blocks = tl_divide_up(outputs, plan->block_outputs);
}

static job plan_job(const tl_sliding *s, tl_layer layer) {
  job plan = {tl_cut_windows(s), layer, .spans = 1,
              .kernels = s->dtype == TL_FLOAT32 ? tl_float32_products() : tl_float64_products()};
  cut_outputs(&plan, 1);
  return plan;
}

static block block_at(const job *plan, int64_t group, int64_t index) {
  int64_t first = index * plan->block_outputs;
  return (block){group, first, tl_min(plan->block_outputs, plan->cuts.sliding.outputs - first)};
}

static bool is_stopped(const job *plan) { return tl_is_raised(plan->cuts.interrupt_flag); }

static tl_patch transposed(tl_patch patch) {
  return (tl_patch){patch.data, patch.column_stride, patch.row_stride};
}

static tl_patch rows_at(const job *plan, char *data) {
  return (tl_patch){data, plan->cuts.pitch, 1};
}

static tl_patch weight_at(const job *plan, block outputs, tl_chunk chunk) {
  const tl_sliding *s = &plan->cuts.sliding;
  int64_t offset = (outputs.group * s->outputs + outputs.first) * tl_depth_of(s) + chunk.first;
  return (tl_patch){plan->layer.weight + offset * plan->cuts.width, tl_depth_of(s), 1};
}

/* A row for each output, over the windows of the band's first image. */
static tl_patch outputs_at(const job *plan, tl_band band, block outputs) {
  const tl_sliding *s = &plan->cuts.sliding;
  int64_t plane = (band.image * s->groups + outputs.group) * s->outputs + outputs.first;
  int64_t offset = plane * tl_windows_of(s) + band.row * s->across.windows + band.column;
  return (tl_patch){plan->layer.outputs + offset * plan->cuts.width, tl_windows_of(s), 1};
}

/* Copies a band's outputs to a matrix with a column for each of its windows, or back. */
static void copy_outputs(const job *plan, tl_band band, block outputs, tl_patch matrix, bool back) {
  int64_t windows = band.rows * band.columns;
  for (int64_t end = band.image + band.images; band.image < end; band.image++) {
    tl_patch own = outputs_at(plan, band, outputs);
    tl_copy_kernel_for(plan->cuts.width)(back ? &own : &matrix, back ? &matrix : &own,
                                         (size_t)outputs.count, (size_t)windows);
    matrix.data = (char *)matrix.data + windows * matrix.column_stride * plan->cuts.width;
  }
}

static void convolve_band(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  const tl_cuts *cuts = &plan->cuts;
  int64_t rest = item / plan->blocks, groups = cuts->sliding.groups;
  block outputs = block_at(plan, rest % groups, item % plan->blocks);
  tl_band band = tl_band_at(cuts, rest / groups);
  tl_block_product product = {
      band.images > 1 ? rows_at(plan, bench->spare) : outputs_at(plan, band, outputs),
      .b = rows_at(plan, bench->patches), .rows = (size_t)outputs.count,
      .columns = (size_t)tl_band_size(band), .adds = plan->layer.bias != NULL};
  if (plan->layer.bias) {
    int64_t first = outputs.group * cuts->sliding.outputs + outputs.first;
    cuts->kernels->fill_rows(&product.out, plan->layer.bias + first * cuts->width, product.rows,
                             product.columns);
  }
  for (int64_t index = 0; index < cuts->chunks && !is_stopped(plan); index++) {
    tl_chunk chunk = tl_chunk_at(cuts, outputs.group, index);
    tl_gather_patches(cuts, band, chunk, plan->layer.images, bench);
    product.a = weight_at(plan, outputs, chunk);
    product.depth = (size_t)chunk.rows;
    plan->kernels->by_rows(&product);
    product.adds = true;
  }
  if (band.images > 1) copy_outputs(plan, band, outputs, product.out, true);
}

tl_status tl_cpu_conv2d(const tl_sliding *s, tl_layer layer) {
  if (tl_is_depthwise(s)) return tl_depthwise_conv2d(s, layer);
  job plan = plan_job(s, layer);
  int64_t bands = tl_band_count(&plan.cuts) * s->groups;
  cut_outputs(&plan, tl_window_threads(s) / bands);
  return tl_share_windows((tl_window_work){&plan.cuts, convolve_band, &plan, bands * plan.blocks,
                                           tl_patch_bytes(&plan.cuts, plan.block_outputs), 0});
}

/* Clears the channels that start in the chunk. */
static void clear_images(const job *plan, tl_band band, tl_chunk chunk) {
  const tl_sliding *s = &plan->cuts.sliding;
  int64_t first = tl_divide_up(chunk.first, tl_taps_of(s));
  int64_t end = tl_divide_up(chunk.first + chunk.rows, tl_taps_of(s));
  int64_t plane_bytes = tl_pixels_of(s) * plan->cuts.width;
  for (int64_t image = band.image; image < band.image + band.images; image++) {
    int64_t channel = (image * s->groups + chunk.group) * s->channels + first;
    memset(plan->layer.images + channel * plane_bytes, 0, (size_t)((end - first) * plane_bytes));
  }
}

/* A row for each output and a column for each window. Several products are worth a dense copy. */
static tl_patch gradient_rows(const job *plan, tl_band band, block outputs, bool is_reused,
                              char *spare) {
  if (band.images == 1 && !is_reused) return outputs_at(plan, band, outputs);
  copy_outputs(plan, band, outputs, rows_at(plan, spare), false);
  return rows_at(plan, spare);
}

/* An item of either gradient takes one span of a group's chunks. */
static void cut_spans(job *plan, int64_t items) {
  int threads = tl_window_threads(&plan->cuts.sliding);
  plan->spans = tl_clamp(tl_divide_up(4 * (threads - 1), tl_max(items, 1)), 1, plan->cuts.chunks);
}

static int64_t span_start(const job *plan, int64_t span) {
  return tl_part_start(plan->cuts.chunks, plan->spans, span);
}

static void spread_band(const job *plan, tl_band band, int64_t group, int64_t span,
                        tl_bench *bench) {
  int64_t first = span_start(plan, span), end = span_start(plan, span + 1);
  tl_block_product product = {rows_at(plan, bench->patches), .columns = (size_t)tl_band_size(band)};
  for (int64_t index = first; index < end && !is_stopped(plan); index++) {
    tl_chunk chunk = tl_chunk_at(&plan->cuts, group, index);
    for (int64_t done = 0; done < plan->blocks; done++) {
      block outputs = block_at(plan, group, done);
      if (index == first || plan->blocks > 1)
        product.b =
            gradient_rows(plan, band, outputs, plan->cuts.chunk_rows > SMALL_DEPTH, bench->spare);
      product.a = transposed(weight_at(plan, outputs, chunk));
      product.rows = (size_t)chunk.rows;
      product.depth = (size_t)outputs.count;
      product.adds = done > 0;
      plan->kernels->by_rows(&product);
    }
    if (band.row == 0 && band.column == 0) clear_images(plan, band, chunk);
    tl_scatter_patches(&plan->cuts, band, chunk, bench->patches, plan->layer.images);
  }
}

/* Bands overlap in the images, so an item has a whole stack. */
static void spread_stack(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  const tl_cuts *cuts = &plan->cuts;
  int64_t rest = item / plan->spans, groups = cuts->sliding.groups;
  for (int64_t done = 0; done < cuts->bands_in_stack && !is_stopped(plan); done++)
    spread_band(plan, tl_band_at(cuts, rest / groups * cuts->bands_in_stack + done), rest % groups,
                item % plan->spans, bench);
}

tl_status tl_cpu_conv2d_image_gradient(const tl_sliding *s, tl_layer layer) {
  if (tl_spreads_depthwise(s)) return tl_depthwise_image_gradient(s, layer);
  job plan = plan_job(s, layer);
  int64_t stacks = plan.cuts.stacks * s->groups;
  if (tl_has_whole_channels(&plan.cuts)) cut_spans(&plan, stacks);
  return tl_share_windows((tl_window_work){&plan.cuts, spread_stack, &plan, stacks * plan.spans,
                                           tl_patch_bytes(&plan.cuts, plan.block_outputs), 0});
}

int64_t tl_weight_gradient_parts(const tl_sliding *s) {
  tl_cuts cuts = tl_cut_windows(s);
  int64_t affordable = PARTS_ELEMENTS / (s->groups * s->outputs * tl_depth_of(s));
  int64_t parts = MOST_PARTS; /* a power of two shares out evenly */
  while (parts > 1 && parts > tl_min(affordable, tl_band_count(&cuts))) parts /= 2;
  return parts;
}

/* The stride of G' in the bench, whose rows start on cache lines. */
static int64_t transposed_pitch(const job *plan) {
  return tl_round_up(plan->block_outputs, 16) | 16;
}

static bool sums_by_dots(const tl_sliding *s) {
  return s->outputs <= FEW_OUTPUTS || tl_depth_of(s) <= SMALL_DEPTH;
}

static tl_patch gradient_columns(const job *plan, tl_band band, block outputs, char *spare) {
  if (sums_by_dots(&plan->cuts.sliding))
    return transposed(gradient_rows(plan, band, outputs, false, spare));
  tl_patch columns = {spare, transposed_pitch(plan), 1};
  copy_outputs(plan, band, outputs, transposed(columns), false);
  return columns;
}

/* An item has one block of a group's terms, summed over a part of the bands. */
static void sum_part(const void *context, int64_t item, tl_bench *bench) {
  const job *plan = context;
  const tl_cuts *cuts = &plan->cuts;
  const tl_sliding *s = &cuts->sliding;
  int64_t span = item % plan->spans, rest = item / plan->spans, slab = rest / plan->blocks;
  block outputs = block_at(plan, slab % s->groups, rest % plan->blocks);
  char *terms =
      plan->layer.weight + (slab * tl_depth_of(s) * s->outputs + outputs.first) * cuts->width;
  tl_block_product product = {.a = rows_at(plan, bench->patches), .columns = (size_t)outputs.count};
  int64_t next = tl_part_start(tl_band_count(cuts), plan->parts, slab / s->groups);
  int64_t end = tl_part_start(tl_band_count(cuts), plan->parts, slab / s->groups + 1);
  int64_t first_chunk = span_start(plan, span), end_chunk = span_start(plan, span + 1);
  for (; next < end && !is_stopped(plan); next++, product.adds = true) {
    tl_band band = tl_band_at(cuts, next);
    product.b = gradient_columns(plan, band, outputs, bench->spare);
    product.depth = (size_t)tl_band_size(band);
    for (int64_t index = first_chunk; index < end_chunk && !is_stopped(plan); index++) {
      tl_chunk chunk = tl_chunk_at(cuts, outputs.group, index);
      tl_gather_patches(cuts, band, chunk, plan->layer.images, bench);
      product.out = (tl_patch){terms + chunk.first * s->outputs * cuts->width, s->outputs, 1};
      product.rows = (size_t)chunk.rows;
      (sums_by_dots(s) ? plan->kernels->by_dots : plan->kernels->by_rows)(&product);
    }
  }
}

tl_status tl_cpu_conv2d_weight_gradient(const tl_sliding *s, tl_layer layer) {
  if (tl_is_depthwise(s)) return tl_depthwise_weight_gradient(s, layer);
  job plan = plan_job(s, layer);
  plan.parts = tl_weight_gradient_parts(s);
  int64_t blocks = plan.parts * s->groups * plan.blocks;
  cut_spans(&plan, blocks);
  return tl_share_windows((tl_window_work){&plan.cuts, sum_part, &plan, blocks * plan.spans,
                                           tl_patch_bytes(&plan.cuts, transposed_pitch(&plan)), 0});
}
