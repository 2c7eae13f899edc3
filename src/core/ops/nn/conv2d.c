/* The convolution of images and its two gradients: their shapes, dtypes and devices. */
#include "ops/nn/windows.h"

typedef struct {
  tl_sliding sliding;
  tl_shape images, weight, outputs;
  tl_type type; /* of the result */
} convolution;

static tl_status check_weight(const tl_shape *images, const tl_shape *weight, int64_t groups) {
  int64_t size;
  TL_TRY(tl_check_lengths(weight->lengths, weight->ndim, &size));
  tl_text text = tl_list_text(weight->lengths, weight->ndim);
  if (weight->ndim != 4)
    return tl_invalid("the weight must be {outputs, channels, height, width}, got the shape %s",
                      text.text);
  if (groups < 1 || images->lengths[1] % groups || weight->lengths[0] % groups)
    return tl_invalid("cannot share %" PRId64 " channels and %" PRId64 " outputs among %" PRId64
                      " groups",
                      images->lengths[1], weight->lengths[0], groups);
  if (weight->lengths[1] == images->lengths[1] / groups) return TL_OK;
  return tl_invalid("the weight %s is for %" PRId64 " channels, but the images %s have %" PRId64
                    "%s",
                    text.text, weight->lengths[1], tl_list_text(images->lengths, 4).text,
                    images->lengths[1] / groups, groups > 1 ? " in each group" : "");
}

static tl_sweep sweep_along(const convolution *c, const tl_conv2d_options *options, int axis) {
  return (tl_sweep){.pixels = c->images.lengths[2 + axis],
                    .taps = c->weight.lengths[2 + axis],
                    .stride = options->stride[axis],
                    .padding = options->padding[axis],
                    .dilation = options->dilation[axis]};
}

/* Fills in the rest from the shapes of the images and the weight, and the two tensors at hand. */
static tl_status settle(convolution *c, const tl_conv2d_options *options, const tl_tensor *a,
                        const tl_tensor *b) {
  TL_TRY(tl_check_images(&c->images));
  TL_TRY(check_weight(&c->images, &c->weight, options->groups));
  TL_TRY(tl_layer_dtype(a, b, &c->type.dtype));
  c->type.device = tl_device_of(a);
  tl_sliding *s = &c->sliding;
  *s = (tl_sliding){c->images.lengths[0],           options->groups,
                    c->weight.lengths[1],           c->weight.lengths[0] / options->groups,
                    sweep_along(c, options, 0),     sweep_along(c, options, 1),
                    tl_working_dtype(c->type.dtype)};
  TL_TRY(tl_count_windows(s));
  c->outputs = (tl_shape){4, {s->images, c->weight.lengths[0], s->down.windows, s->across.windows}};
  return tl_check_images(&c->outputs);
}

static bool has_no_terms(const convolution *c) {
  const tl_sliding *s = &c->sliding;
  return !s->images || !s->channels || !s->outputs || !s->down.pixels || !s->across.pixels;
}

static tl_operand cast(tl_recipe *r, const tl_tensor *tensor, const convolution *c) {
  return tl_cast_step(r, tl_of(tensor), c->type.dtype);
}

static tl_status check_bias(const tl_tensor *bias, const tl_tensor *weight, convolution *c) {
  tl_dtype unused;
  if (bias->ndim != 1 || bias->size != weight->lengths[0])
    return tl_invalid("the bias must be {%" PRId64 "} to go with the weight %s, got the shape %s",
                      weight->lengths[0], tl_shape_text(weight).text, tl_shape_text(bias).text);
  TL_TRY(tl_layer_dtype(weight, bias, &unused));
  TL_TRY(tl_promote(c->type.dtype, bias->dtype, &c->type.dtype));
  c->sliding.dtype = tl_working_dtype(c->type.dtype);
  return TL_OK;
}

static tl_operand convolve_on_cpu(tl_recipe *r, const tl_tensor *images, const tl_tensor *weight,
                                  const tl_tensor *bias, const convolution *c) {
  tl_layer layer = {.images = tl_dense_step(r, images, c->sliding.dtype)};
  layer.weight = tl_dense_step(r, weight, c->sliding.dtype);
  if (bias) layer.bias = tl_dense_step(r, bias, c->sliding.dtype);
  tl_operand outputs = tl_blank_step(r, &c->outputs, c->sliding.dtype, &layer.outputs);
  if (!r->status) r->status = tl_cpu_conv2d(&c->sliding, layer);
  return outputs;
}

static tl_operand convolve_in_steps(tl_recipe *r, const tl_tensor *images, const tl_tensor *weight,
                                    const tl_tensor *bias, const convolution *c) {
  tl_operand outputs;
  if (has_no_terms(c)) {
    outputs = tl_keep(r, tl_full(&c->outputs, tl_integer(0), c->type, tl_next(r)));
  } else {
    tl_operand filters = cast(r, weight, c);
    outputs = tl_composed_conv2d(r, cast(r, images, c), filters, &c->sliding);
    outputs = tl_reshaped_step(r, outputs, c->outputs);
  }
  if (!bias) return outputs;
  return tl_step2(r, TL_OP_add, outputs,
                  tl_reshaped_step(r, tl_of(bias), (tl_shape){3, {bias->size, 1, 1}}));
}

tl_status tl_conv2d(const tl_tensor *images, const tl_tensor *weight, const tl_tensor *bias,
                    const tl_conv2d_options *options, tl_tensor **result) {
  convolution c = {.images = tl_shape_of(images), .weight = tl_shape_of(weight)};
  TL_TRY(settle(&c, options, images, weight));
  if (bias) TL_TRY(check_bias(bias, weight, &c));
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand outputs = c.type.device == TL_CPU && !has_no_terms(&c)
                           ? convolve_on_cpu(r, images, weight, bias, &c)
                           : convolve_in_steps(r, images, weight, bias, &c);
  return tl_finish(r, tl_cast_step(r, outputs, c.type.dtype), result);
}

tl_status tl_conv2d_image_gradient(const tl_tensor *gradient, const tl_tensor *weight,
                                   const tl_shape *shape, const tl_conv2d_options *options,
                                   tl_tensor **result) {
  convolution c = {.images = *shape, .weight = tl_shape_of(weight)};
  TL_TRY(settle(&c, options, gradient, weight));
  TL_TRY(tl_check_gradient(gradient, &c.outputs));
  if (has_no_terms(&c)) return tl_full(shape, tl_integer(0), c.type, result);
  tl_recipe recipe = {0}, *r = &recipe;
  if (c.type.device != TL_CPU) {
    tl_operand filters = cast(r, weight, &c);
    return tl_finish(r, tl_composed_image_gradient(r, cast(r, gradient, &c), filters, &c.sliding),
                     result);
  }
  tl_layer layer = {.outputs = tl_dense_step(r, gradient, c.sliding.dtype)};
  layer.weight = tl_dense_step(r, weight, c.sliding.dtype);
  tl_operand sums = tl_blank_step(r, shape, c.sliding.dtype, &layer.images);
  if (!r->status) r->status = tl_cpu_conv2d_image_gradient(&c.sliding, layer);
  return tl_finish(r, tl_cast_step(r, sums, c.type.dtype), result);
}

static tl_operand weight_gradient_on_cpu(tl_recipe *r, const tl_tensor *images,
                                         const tl_tensor *gradient, const tl_sliding *s) {
  tl_shape shape = {4, {tl_weight_gradient_parts(s), s->groups, tl_depth_of(s), s->outputs}};
  tl_layer layer = {.images = tl_dense_step(r, images, s->dtype)};
  layer.outputs = tl_dense_step(r, gradient, s->dtype);
  tl_operand terms = tl_blank_step(r, &shape, s->dtype, &layer.weight);
  if (!r->status) r->status = tl_cpu_conv2d_weight_gradient(s, layer);
  if (shape.lengths[0] > 1) terms = tl_reduce_step(r, TL_SUM, terms, (tl_over){1, true});
  if (!r->status) terms = tl_keep(r, tl_transpose(terms.tensor, 2, 3, tl_next(r)));
  return r->status ? terms : tl_keep(r, tl_clone(terms.tensor, tl_next(r)));
}

tl_status tl_conv2d_weight_gradient(const tl_tensor *images, const tl_tensor *gradient,
                                    const tl_shape *shape, const tl_conv2d_options *options,
                                    tl_tensor **result) {
  convolution c = {.images = tl_shape_of(images), .weight = *shape};
  TL_TRY(settle(&c, options, images, gradient));
  TL_TRY(tl_check_gradient(gradient, &c.outputs));
  if (has_no_terms(&c)) return tl_full(shape, tl_integer(0), c.type, result);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand sums;
  if (c.type.device == TL_CPU) {
    sums = weight_gradient_on_cpu(r, images, gradient, &c.sliding);
  } else {
    sums = cast(r, gradient, &c);
    sums = tl_composed_weight_gradient(r, cast(r, images, &c), sums, &c.sliding);
  }
  return tl_finish(r, tl_cast_step(r, tl_reshaped_step(r, sums, *shape), c.type.dtype), result);
}
