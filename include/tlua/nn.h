/* Convolution and pooling of images, and layer normalisation, with their gradients.
 *
 * Images have the axes {batch, channels, height, width}, and each pair of numbers is for the height
 * and then the width. Results are row-major, and the number of threads changes no bit of them. */
#ifndef TLUA_NN_API_H
#define TLUA_NN_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Convolution ----
 * Dtypes promote as for `div`, and the 16-bit floats are summed in float32. */

typedef struct {
  int64_t stride[2], padding[2], dilation[2]; /* the padding is zeros, on both sides */
  int64_t groups; /* each takes its share of the channels to its share of the outputs */
} tl_conv2d_options;

/* Slides each filter of a weight {outputs, channels / groups, height, width} over the images,
 * without flipping it. The bias is {outputs}, or NULL. */
tl_status tl_conv2d(const tl_tensor *images, const tl_tensor *weight, const tl_tensor *bias,
                    const tl_conv2d_options *options, tl_tensor **result);

/* Given the gradient of tl_conv2d's result, these give that of the argument with the shape. The
 * first is also known as the transposed convolution. */
tl_status tl_conv2d_image_gradient(const tl_tensor *gradient, const tl_tensor *weight,
                                   const tl_shape *shape, const tl_conv2d_options *options,
                                   tl_tensor **result);
tl_status tl_conv2d_weight_gradient(const tl_tensor *images, const tl_tensor *gradient,
                                    const tl_shape *shape, const tl_conv2d_options *options,
                                    tl_tensor **result);

/* ---- Pooling ----
 * A window's winner is its first NaN or first maximum, in row-major order. */

typedef struct {
  int64_t size[2], stride[2], padding[2]; /* the padding is less than the size, and never wins */
} tl_pool2d_options;

/* Each window's winner. */
tl_status tl_max_pool2d(const tl_tensor *images, const tl_pool2d_options *options,
                        tl_tensor **result);
/* Where each winner is in its channel, as int64: row * width + column. */
tl_status tl_max_pool2d_positions(const tl_tensor *images, const tl_pool2d_options *options,
                                  tl_tensor **result);
/* Given the gradient of tl_max_pool2d's result, gives that of the images. */
tl_status tl_max_pool2d_gradient(const tl_tensor *images, const tl_tensor *gradient,
                                 const tl_pool2d_options *options, tl_tensor **result);

/* ---- Layer normalisation ----
 * These are for the CPU alone. Results have the input's dtype, or float64 if that is no float. */

typedef struct {
  const tl_tensor *weight, *bias; /* each shaped like the input's last axes, or NULL */
  double eps;                     /* added to the variance */
} tl_layer_norm_options;

/* Gives mean 0 and variance 1 to the axes that the weight or bias spans, or else to the last. Then
 * multiplies by the one and adds the other. */
tl_status tl_layer_norm(const tl_tensor *input, const tl_layer_norm_options *options,
                        tl_tensor **result);
/* Given the gradient of tl_layer_norm's result, gives the others. The last two may be NULL. */
tl_status tl_layer_norm_gradients(const tl_tensor *input, const tl_tensor *gradient,
                                  const tl_layer_norm_options *options, tl_tensor **of_input,
                                  tl_tensor **of_weight, tl_tensor **of_bias);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
