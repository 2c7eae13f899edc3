/* Convolution in which each channel has one filter to itself. Patches would be used only once, so
 * the filter slides over a padded copy of the channel. */
#ifndef TL_CPU_NN_DEPTHWISE_H
#define TL_CPU_NN_DEPTHWISE_H

#include "cpu/nn/sliding.h"

/* Whether the functions below take this convolution; the second for its images' gradient. */
bool tl_is_depthwise(const tl_sliding *sliding);
bool tl_spreads_depthwise(const tl_sliding *sliding);

/* As in sliding.h. */
tl_status tl_depthwise_conv2d(const tl_sliding *sliding, tl_layer layer);
tl_status tl_depthwise_image_gradient(const tl_sliding *sliding, tl_layer layer);
tl_status tl_depthwise_weight_gradient(const tl_sliding *sliding, tl_layer layer);

#endif
