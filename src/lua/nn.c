/* The part of tlua.nn that is native. Its Lua files pass tensors, and options as one list. */
#include "arguments.h"
#include "collector.h"

static tl_shape read_numbers(tlua_call *call, int position, int count) {
  tl_shape list = tlua_list(call, tlua_given(call, position), "an option");
  if (list.ndim != count) tlua_refuse(call, "needs %d options, got %d", count, list.ndim);
  return list;
}

static tl_conv2d_options conv_options(tlua_call *call) {
  tl_shape list = read_numbers(call, 3, 7);
  const int64_t *at = list.lengths;
  return (tl_conv2d_options){{at[0], at[1]}, {at[2], at[3]}, {at[4], at[5]}, at[6]};
}

static tl_pool2d_options pool_options(tlua_call *call) {
  tl_shape list = read_numbers(call, 2, 6);
  const int64_t *at = list.lengths;
  return (tl_pool2d_options){{at[0], at[1]}, {at[2], at[3]}, {at[4], at[5]}};
}

static const tl_tensor *optional_tensor(tlua_call *call, int position) {
  return tlua_given(call, position) ? tlua_tensor(call, position) : NULL;
}

/* (images, weight, options, bias) */
static tl_status conv2d(tlua_call *call) {
  tl_conv2d_options options = conv_options(call);
  tl_tensor **result = tlua_push_result(call);
  const tl_tensor *bias = optional_tensor(call, 4);
  return tlua_note_result(
      call, tl_conv2d(tlua_tensor(call, 1), tlua_tensor(call, 2), bias, &options, result));
}

typedef tl_status conv_gradient(const tl_tensor *, const tl_tensor *, const tl_shape *,
                                const tl_conv2d_options *, tl_tensor **);

/* (tensor, tensor, options, shape) */
static tl_status run_gradient(tlua_call *call, conv_gradient *gradient) {
  tl_conv2d_options options = conv_options(call);
  tl_shape shape = tlua_list(call, tlua_given(call, 4), "a length");
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(
      call, gradient(tlua_tensor(call, 1), tlua_tensor(call, 2), &shape, &options, result));
}

static tl_status image_gradient(tlua_call *call) {
  return run_gradient(call, tl_conv2d_image_gradient);
}

static tl_status weight_gradient(tlua_call *call) {
  return run_gradient(call, tl_conv2d_weight_gradient);
}

/* These take (images, options), and the last a gradient too. */
static tl_status max_pool2d(tlua_call *call) {
  tl_pool2d_options options = pool_options(call);
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(call, tl_max_pool2d(tlua_tensor(call, 1), &options, result));
}

static tl_status pool_positions(tlua_call *call) {
  tl_pool2d_options options = pool_options(call);
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(call, tl_max_pool2d_positions(tlua_tensor(call, 1), &options, result));
}

static tl_status pool_gradient(tlua_call *call) {
  tl_pool2d_options options = pool_options(call);
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(
      call, tl_max_pool2d_gradient(tlua_tensor(call, 1), tlua_tensor(call, 3), &options, result));
}

/* These take (input, eps, weight, bias), and the second a gradient too. */
static tl_layer_norm_options norm_options(tlua_call *call) {
  return (tl_layer_norm_options){optional_tensor(call, 3), optional_tensor(call, 4),
                                 tlua_real(call, tlua_given(call, 2), "eps")};
}

static tl_status layer_norm(tlua_call *call) {
  tl_tensor **result = tlua_push_result(call);
  tl_layer_norm_options options = norm_options(call);
  return tlua_note_result(call, tl_layer_norm(tlua_tensor(call, 1), &options, result));
}

/* Gives a gradient for each parameter that there is, and then the input's. */
static tl_status layer_norm_gradients(tlua_call *call) {
  tl_tensor **of_weight = tlua_given(call, 3) ? tlua_push_result(call) : NULL;
  tl_tensor **of_bias = tlua_given(call, 4) ? tlua_push_result(call) : NULL;
  tl_tensor **of_input = tlua_push_result(call);
  call->results = 1 + !!of_weight + !!of_bias;
  tl_layer_norm_options options = norm_options(call);
  return tlua_note_result(call, tl_layer_norm_gradients(tlua_tensor(call, 1), tlua_tensor(call, 5),
                                                        &options, of_input, of_weight, of_bias));
}

const tlua_function tlua_nn_functions[] = {
    {"conv2d", conv2d, TLUA_PLAIN, 4, NULL},
    {"conv2d_image_gradient", image_gradient, TLUA_PLAIN, 4, NULL},
    {"conv2d_weight_gradient", weight_gradient, TLUA_PLAIN, 4, NULL},
    {"max_pool2d", max_pool2d, TLUA_PLAIN, 2, NULL},
    {"max_pool2d_offsets", pool_positions, TLUA_PLAIN, 2, NULL}, /* counted from 0 */
    {"max_pool2d_gradient", pool_gradient, TLUA_PLAIN, 3, NULL},
    {"layer_norm", layer_norm, TLUA_PLAIN, 4, NULL},
    {"layer_norm_gradients", layer_norm_gradients, TLUA_PLAIN, 5, NULL},
    {0},
};
