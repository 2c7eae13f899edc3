/* The checks and steps that convolution and pooling share. */
#include "ops/nn/windows.h"
#include "base/numbers.h"
#include "ops/matmul.h"

tl_status tl_check_images(const tl_shape *shape) {
  int64_t size;
  TL_TRY(tl_check_lengths(shape->lengths, shape->ndim, &size));
  if (shape->ndim == 4) return TL_OK;
  return tl_invalid("the images must be {batch, channels, height, width}, got the shape %s",
                    tl_list_text(shape->lengths, shape->ndim).text);
}

static tl_status check_pair(const char *what, int64_t down, int64_t across, int64_t least) {
  if (tl_min(down, across) >= least && tl_max(down, across) <= INT32_MAX) return TL_OK;
  return tl_invalid("the %s must be from %" PRId64 " to %d, got {%" PRId64 ", %" PRId64 "}", what,
                    least, INT32_MAX, down, across);
}

/* A step that is never taken becomes 1, so that every step lies inside the padded image. */
static void count_along(tl_sweep *sweep) {
  sweep->windows = (tl_padded_length(sweep) - tl_span_along(sweep)) / sweep->stride + 1;
  if (sweep->windows == 1) sweep->stride = 1;
  if (sweep->taps == 1) sweep->dilation = 1;
}

tl_status tl_count_windows(tl_sliding *s) {
  TL_TRY(check_pair("window's size", s->down.taps, s->across.taps, 1));
  TL_TRY(check_pair("stride", s->down.stride, s->across.stride, 1));
  TL_TRY(check_pair("padding", s->down.padding, s->across.padding, 0));
  TL_TRY(check_pair("dilation", s->down.dilation, s->across.dilation, 1));
  int64_t size, padded[] = {tl_padded_length(&s->down), tl_padded_length(&s->across)};
  int64_t span[] = {tl_span_along(&s->down), tl_span_along(&s->across)};
  TL_TRY(tl_check_lengths(padded, 2, &size));
  if (span[0] > padded[0] || span[1] > padded[1])
    return tl_invalid("a window that spans %s does not fit in images of %s%s",
                      tl_list_text(span, 2).text, tl_list_text(padded, 2).text,
                      tl_is_padded(s) ? " with their padding" : "");
  count_along(&s->down);
  count_along(&s->across);
  return TL_OK;
}

tl_status tl_layer_dtype(const tl_tensor *a, const tl_tensor *b, tl_dtype *dtype) {
  TL_TRY(tl_product_dtype(a, b, dtype));
  if (!tl_is_float(*dtype)) *dtype = TL_FLOAT64;
  return TL_OK;
}

tl_status tl_check_gradient(const tl_tensor *gradient, const tl_shape *shape) {
  bool is_same = gradient->ndim == shape->ndim;
  for (int axis = 0; is_same && axis < shape->ndim; axis++)
    is_same = gradient->lengths[axis] == shape->lengths[axis];
  if (is_same) return TL_OK;
  return tl_invalid("the gradient must have the result's shape %s, got %s",
                    tl_list_text(shape->lengths, shape->ndim).text, tl_shape_text(gradient).text);
}

char *tl_dense_step(tl_recipe *r, const tl_tensor *tensor, tl_dtype dtype) {
  if (!r->status) tensor = tl_factor_step(r, tensor, dtype);
  if (!r->status && !tensor->contiguous) tensor = tl_keep(r, tl_clone(tensor, tl_next(r))).tensor;
  if (!r->status) r->status = tl_eval(tensor);
  return r->status ? NULL : tl_element_at(tensor, 0);
}

tl_operand tl_blank_step(tl_recipe *r, const tl_shape *shape, tl_dtype dtype, char **data) {
  if (r->status) return tl_of(NULL);
  tl_operand blank = tl_keep(r, tl_empty(shape, (tl_type){dtype, TL_CPU}, tl_next(r)));
  if (!r->status) *data = tl_element_at(blank.tensor, 0);
  return blank;
}

tl_operand tl_reshaped_step(tl_recipe *r, tl_operand tensor, tl_shape shape) {
  return r->status ? tensor : tl_keep(r, tl_reshape(tensor.tensor, &shape, tl_next(r)));
}

tl_layout tl_window_layout(const tl_tensor *padded, const tl_sliding *s) {
  const int64_t *strides = tl_strides_of(padded);
  return (tl_layout){6,
                     padded->offset,
                     {padded->lengths[0], padded->lengths[1], s->down.taps, s->across.taps,
                      s->down.windows, s->across.windows},
                     {strides[0], strides[1], strides[2] * s->down.dilation,
                      strides[3] * s->across.dilation, strides[2] * s->down.stride,
                      strides[3] * s->across.stride}};
}

tl_operand tl_window_step(tl_recipe *r, tl_operand images, const tl_sliding *s, tl_pad_mode mode) {
  tl_padding padding = {{0, 0, s->down.padding, s->across.padding},
                        {0, 0, s->down.padding, s->across.padding},
                        mode,
                        tl_integer(0)};
  if (!r->status && tl_is_padded(s))
    images = tl_keep(r, tl_pad(images.tensor, &padding, tl_next(r)));
  if (r->status) return images;
  tl_layout layout = tl_window_layout(images.tensor, s);
  return tl_keep(r, tl_view(images.tensor, &layout, tl_next(r)));
}
