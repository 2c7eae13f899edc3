/* What the CPU does with windows that slide over images. Every tensor here is stored and row-major,
 * has elements, and is of the one dtype, float32 or float64. */
#ifndef TL_CPU_NN_SLIDING_H
#define TL_CPU_NN_SLIDING_H

#include "tensor/tensor.h"

/* Along one axis, tap t of window w meets pixel w * stride + t * dilation - padding. */
typedef struct {
  int64_t pixels, taps, windows;
  int64_t stride, padding, dilation;
} tl_sweep;

static inline int64_t tl_span_along(const tl_sweep *sweep) {
  return (sweep->taps - 1) * sweep->dilation + 1;
}

static inline int64_t tl_padded_length(const tl_sweep *sweep) {
  return sweep->pixels + 2 * sweep->padding;
}

typedef struct {
  int64_t images, groups;
  int64_t channels, outputs; /* of each group */
  tl_sweep down, across;
  tl_dtype dtype;
} tl_sliding;

static inline int64_t tl_taps_of(const tl_sliding *s) { return s->down.taps * s->across.taps; }
static inline int64_t tl_depth_of(const tl_sliding *s) { return s->channels * tl_taps_of(s); }
static inline int64_t tl_pixels_of(const tl_sliding *s) {
  return s->down.pixels * s->across.pixels;
}

static inline int64_t tl_windows_of(const tl_sliding *s) {
  return s->down.windows * s->across.windows;
}

static inline bool tl_is_padded(const tl_sliding *s) {
  return s->down.padding || s->across.padding;
}

/* The elements of a layer's tensors. A function writes one of them, which for a gradient is in the
 * place of the tensor that it belongs to. */
typedef struct {
  char *images, *weight, *bias, *outputs;
} tl_layer;

tl_status tl_cpu_conv2d(const tl_sliding *sliding, tl_layer layer);
tl_status tl_cpu_conv2d_image_gradient(const tl_sliding *sliding, tl_layer layer);

/* The weight's gradient is written as terms {parts, groups, depth, outputs}, to be summed over the
 * parts. Their number depends on the shapes alone. */
int64_t tl_weight_gradient_parts(const tl_sliding *sliding);
tl_status tl_cpu_conv2d_weight_gradient(const tl_sliding *sliding, tl_layer layer);

/* Pooling takes each channel as an image of its own, and at most so many taps. */
enum { TL_MOST_POOLED = 256 };

/* Writes the outputs, unless it is given the images' gradient to write from theirs. */
tl_status tl_cpu_max_pool2d(const tl_sliding *sliding, tl_layer layer, char *image_gradient);

#endif
