/* Convolution and its gradients as batched products with a copy of every window. */
#include "ops/nn/windows.h"

/* {images, groups, depth, windows} */
static tl_operand patches_of(tl_recipe *r, tl_operand images, const tl_sliding *s) {
  tl_shape shape = {4, {s->images, s->groups, tl_depth_of(s), tl_windows_of(s)}};
  return tl_reshaped_step(r, tl_window_step(r, images, s, TL_PAD_CONSTANT), shape);
}

static tl_operand grouped_weight(tl_recipe *r, tl_operand weight, const tl_sliding *s) {
  return tl_reshaped_step(r, weight, (tl_shape){3, {s->groups, s->outputs, tl_depth_of(s)}});
}

static tl_operand grouped_outputs(tl_recipe *r, tl_operand outputs, const tl_sliding *s) {
  tl_shape shape = {4, {s->images, s->groups, s->outputs, tl_windows_of(s)}};
  return tl_reshaped_step(r, outputs, shape);
}

tl_operand tl_composed_conv2d(tl_recipe *r, tl_operand images, tl_operand weight,
                              const tl_sliding *s) {
  weight = grouped_weight(r, weight, s);
  return tl_matmul_step(r, weight, patches_of(r, images, s));
}

tl_operand tl_composed_weight_gradient(tl_recipe *r, tl_operand images, tl_operand gradient,
                                       const tl_sliding *s) {
  gradient = grouped_outputs(r, gradient, s);
  tl_operand terms = tl_matmul_step(r, gradient, tl_transposed_step(r, patches_of(r, images, s)));
  return tl_reduce_step(r, TL_SUM, terms, (tl_over){1, false});
}

/* What one tap meets, of six axes as tl_window_layout has them. */
static tl_operand tap_step(tl_recipe *r, const tl_tensor *base, tl_layout layout, int64_t tap) {
  if (r->status) return tl_of(NULL);
  layout.offset +=
      tap / layout.lengths[3] * layout.strides[2] + tap % layout.lengths[3] * layout.strides[3];
  layout.lengths[2] = layout.lengths[3] = 1;
  return tl_keep(r, tl_view(base, &layout, tl_next(r)));
}

/* Windows overlap, but no two have the same tap on one pixel. */
static tl_status add_each_tap(const tl_tensor *padded, const tl_tensor *patches,
                              const tl_sliding *s) {
  tl_layout to = tl_window_layout(padded, s), from;
  TL_TRY(tl_dense_layout(to.lengths, to.ndim, NULL, &from));
  for (int64_t tap = 0; tap < tl_taps_of(s); tap++) {
    tl_recipe recipe = {0}, *r = &recipe;
    tl_operand pixels = tap_step(r, padded, to, tap), added = tap_step(r, patches, from, tap);
    if (!r->status)
      r->status = tl_map_into(pixels.tensor, &tl_ops[TL_OP_add], (tl_operand[]){pixels, added});
    TL_TRY(tl_discard(r));
  }
  return TL_OK;
}

tl_operand tl_composed_image_gradient(tl_recipe *r, tl_operand gradient, tl_operand weight,
                                      const tl_sliding *s) {
  gradient = grouped_outputs(r, gradient, s);
  tl_operand patches =
      tl_matmul_step(r, tl_transposed_step(r, grouped_weight(r, weight, s)), gradient);
  if (r->status) return patches;
  tl_shape shape = {4,
                    {s->images, s->groups * s->channels, s->down.pixels + 2 * s->down.padding,
                     s->across.pixels + 2 * s->across.padding}};
  tl_type type = tl_type_beside(patches.tensor, patches.tensor->dtype);
  tl_operand sums = tl_keep(r, tl_full(&shape, tl_integer(0), type, tl_next(r)));
  if (!r->status) r->status = add_each_tap(sums.tensor, patches.tensor, s);
  if (r->status || !tl_is_padded(s)) return sums;
  tl_key inside[] = {{TL_KEY_RANGE, 0, shape.lengths[0], 1},
                     {TL_KEY_RANGE, 0, shape.lengths[1], 1},
                     {TL_KEY_RANGE, s->down.padding, s->down.padding + s->down.pixels, 1},
                     {TL_KEY_RANGE, s->across.padding, s->across.padding + s->across.pixels, 1}};
  sums = tl_keep(r, tl_slice(sums.tensor, inside, 4, tl_next(r)));
  return r->status ? sums : tl_keep(r, tl_clone(sums.tensor, tl_next(r)));
}
