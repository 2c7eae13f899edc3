/* What convolution and pooling share: their checks, and windows as views. */
#ifndef TL_OPS_NN_WINDOWS_H
#define TL_OPS_NN_WINDOWS_H

#include "cpu/nn/sliding.h"
#include "ops/recipe.h"

tl_status tl_check_images(const tl_shape *shape);

/* Checks the two sweeps, and counts their windows. */
tl_status tl_count_windows(tl_sliding *sliding);

/* The dtype that gradients and convolutions of these two have. Also checks their devices. */
tl_status tl_layer_dtype(const tl_tensor *a, const tl_tensor *b, tl_dtype *dtype);
tl_status tl_check_gradient(const tl_tensor *gradient, const tl_shape *shape);

/* The elements of a CPU tensor: stored, row-major and in the dtype. */
char *tl_dense_step(tl_recipe *recipe, const tl_tensor *tensor, tl_dtype dtype);
/* A new tensor on the CPU, and its elements. */
tl_operand tl_blank_step(tl_recipe *recipe, const tl_shape *shape, tl_dtype dtype, char **data);

tl_operand tl_reshaped_step(tl_recipe *recipe, tl_operand tensor, tl_shape shape);

/* Of images with their padding, the view {images, channels, taps down, taps across,
 * windows down, windows across}. */
tl_layout tl_window_layout(const tl_tensor *padded, const tl_sliding *sliding);
/* Pads images, and gives that view. */
tl_operand tl_window_step(tl_recipe *recipe, tl_operand images, const tl_sliding *sliding,
                          tl_pad_mode mode);

/* Convolution and its gradients from other ops, for a GPU. All tensors are of one dtype, and the
 * results have the right elements in row-major order. */
tl_operand tl_composed_conv2d(tl_recipe *recipe, tl_operand images, tl_operand weight,
                              const tl_sliding *sliding);
tl_operand tl_composed_image_gradient(tl_recipe *recipe, tl_operand gradient, tl_operand weight,
                                      const tl_sliding *sliding);
tl_operand tl_composed_weight_gradient(tl_recipe *recipe, tl_operand images, tl_operand gradient,
                                       const tl_sliding *sliding);

#endif
