/* Max pooling and its gradient. What the CPU's kernels do not take is done with other ops, on
 * images padded with their own edges, which changes neither a window's maximum nor its winner. */
#include "ops/nn/windows.h"

typedef struct {
  tl_sliding sliding;
  tl_shape images, outputs;
} pooling;

enum { TAP_AXES = 1 << 2 | 1 << 3 };

static tl_sweep sweep_along(const tl_tensor *images, const tl_pool2d_options *options, int axis) {
  return (tl_sweep){.pixels = images->lengths[2 + axis],
                    .taps = options->size[axis],
                    .stride = options->stride[axis],
                    .padding = options->padding[axis],
                    .dilation = 1};
}

static tl_status settle(pooling *p, const tl_tensor *images, const tl_pool2d_options *options) {
  p->images = p->outputs = tl_shape_of(images);
  TL_TRY(tl_check_images(&p->images));
  if (!images->lengths[2] || !images->lengths[3])
    return tl_invalid("the images %s have no pixels", tl_shape_text(images).text);
  tl_sliding *s = &p->sliding;
  *s = (tl_sliding){images->lengths[0] * images->lengths[1],
                    1,
                    1,
                    1,
                    sweep_along(images, options, 0),
                    sweep_along(images, options, 1),
                    tl_working_dtype(images->dtype)};
  TL_TRY(tl_count_windows(s));
  if (s->down.padding >= s->down.taps || s->across.padding >= s->across.taps)
    return tl_invalid("the padding %s must be less than the window's size %s",
                      tl_list_text(options->padding, 2).text, tl_list_text(options->size, 2).text);
  p->outputs.lengths[2] = s->down.windows;
  p->outputs.lengths[3] = s->across.windows;
  return TL_OK;
}

static bool suits_kernels(const tl_tensor *images, const tl_sliding *s) {
  return tl_device_of(images) == TL_CPU && tl_is_float(s->dtype) && tl_taps_of(s) <= TL_MOST_POOLED;
}

static tl_operand reduce_windows(tl_recipe *r, tl_reduction reduction, const tl_tensor *images,
                                 const tl_sliding *s) {
  tl_operand windows = tl_window_step(r, tl_of(images), s, TL_PAD_EDGE);
  tl_operand reduced = tl_reduce_step(r, reduction, windows, (tl_over){TAP_AXES, false});
  if (r->status || reduced.tensor->contiguous) return reduced;
  return tl_keep(r, tl_clone(reduced.tensor, tl_next(r)));
}

tl_status tl_max_pool2d(const tl_tensor *images, const tl_pool2d_options *options,
                        tl_tensor **result) {
  pooling p;
  TL_TRY(settle(&p, images, options));
  if (!images->size) return tl_empty(&p.outputs, tl_type_beside(images, images->dtype), result);
  tl_recipe recipe = {0}, *r = &recipe;
  if (!suits_kernels(images, &p.sliding))
    return tl_finish(r, reduce_windows(r, TL_MAX, images, &p.sliding), result);
  tl_layer layer = {.images = tl_dense_step(r, images, p.sliding.dtype)};
  tl_operand outputs = tl_blank_step(r, &p.outputs, p.sliding.dtype, &layer.outputs);
  if (!r->status) r->status = tl_cpu_max_pool2d(&p.sliding, layer, NULL);
  return tl_finish(r, tl_cast_step(r, outputs, images->dtype), result);
}

static tl_operand whole(int64_t value) { return tl_number(tl_integer(value)); }

/* The pixel along one axis that each window's tap meets, or in the padding stands for. */
static tl_operand pixel_step(tl_recipe *r, tl_operand taps, const tl_sweep *sweep, tl_shape shape) {
  if (r->status) return taps;
  tl_operand starts =
      tl_keep(r, tl_sequence(tl_integer(-sweep->padding), tl_integer(sweep->stride), sweep->windows,
                             tl_type_beside(taps.tensor, TL_INT64), tl_next(r)));
  tl_operand pixels = tl_step2(r, TL_OP_add, taps, tl_reshaped_step(r, starts, shape));
  return tl_step2(r, TL_OP_maximum, pixels, whole(0));
}

tl_status tl_max_pool2d_positions(const tl_tensor *images, const tl_pool2d_options *options,
                                  tl_tensor **result) {
  pooling p;
  TL_TRY(settle(&p, images, options));
  if (!images->size) return tl_empty(&p.outputs, tl_type_beside(images, TL_INT64), result);
  const tl_sliding *s = &p.sliding;
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand taps = reduce_windows(r, TL_ARGMAX, images, s), across = whole(s->across.taps);
  tl_operand rows =
      pixel_step(r, tl_step2(r, TL_OP_idiv, taps, across), &s->down, (tl_shape){2, {-1, 1}});
  tl_operand columns =
      pixel_step(r, tl_step2(r, TL_OP_mod, taps, across), &s->across, (tl_shape){1, {-1}});
  rows = tl_step2(r, TL_OP_mul, rows, whole(s->across.pixels));
  return tl_finish(r, tl_step2(r, TL_OP_add, rows, columns), result);
}

static tl_operand add_at_winners(tl_recipe *r, const tl_tensor *images, tl_operand gradient,
                                 const tl_pool2d_options *options, const pooling *p) {
  if (r->status) return gradient;
  tl_shape flat = {2, {p->sliding.images, -1}};
  tl_operand positions = tl_keep(r, tl_max_pool2d_positions(images, options, tl_next(r)));
  positions = tl_reshaped_step(r, positions, flat);
  gradient = tl_reshaped_step(r, gradient, flat);
  if (r->status) return gradient;
  tl_type type = tl_type_beside(images, gradient.tensor->dtype);
  tl_operand sums = tl_keep(r, tl_full(&p->images, tl_integer(0), type, tl_next(r)));
  tl_operand planes = tl_reshaped_step(r, sums, flat);
  if (!r->status)
    r->status = tl_add_along_axis(planes.tensor, (tl_positions){positions.tensor, 0}, gradient, 1);
  return sums;
}

tl_status tl_max_pool2d_gradient(const tl_tensor *images, const tl_tensor *gradient,
                                 const tl_pool2d_options *options, tl_tensor **result) {
  pooling p;
  tl_dtype dtype;
  TL_TRY(settle(&p, images, options));
  TL_TRY(tl_layer_dtype(images, gradient, &dtype));
  TL_TRY(tl_check_gradient(gradient, &p.outputs));
  if (!images->size) return tl_empty(&p.images, tl_type_beside(images, dtype), result);
  tl_recipe recipe = {0}, *r = &recipe;
  if (!suits_kernels(images, &p.sliding))
    return tl_finish(
        r, add_at_winners(r, images, tl_cast_step(r, tl_of(gradient), dtype), options, &p), result);
  p.sliding.dtype = tl_working_dtype(dtype);
  char *data = NULL;
  tl_layer layer = {.images = tl_dense_step(r, images, p.sliding.dtype)};
  layer.outputs = tl_dense_step(r, gradient, p.sliding.dtype);
  tl_operand sums = tl_blank_step(r, &p.images, p.sliding.dtype, &data);
  if (!r->status) r->status = tl_cpu_max_pool2d(&p.sliding, layer, data);
  return tl_finish(r, tl_cast_step(r, sums, dtype), result);
}
