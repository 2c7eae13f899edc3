/* The layers from C: what the Lua module hides, or refuses before it gets here. */
#include "support.h"

static tl_tensor *reshaped_ramp(tl_shape shape) {
  tl_tensor *flat = ramp(shape.lengths[2] * shape.lengths[3]), *result;
  assert_ok(tl_reshape(flat, &shape, &result));
  tl_release(flat);
  return result;
}

static void the_image_gradient_is_a_transposed_convolution(void **state) {
  (void)state;
  tl_tensor *gradient, *weight = reshaped_ramp((tl_shape){4, {1, 1, 1, 3}}), *spread;
  assert_ok(tl_full(&(tl_shape){4, {1, 1, 1, 2}}, tl_real(10), FLOAT64, &gradient));
  tl_conv2d_options options = {{1, 2}, {0, 0}, {1, 1}, 1};
  assert_ok(
      tl_conv2d_image_gradient(gradient, weight, &(tl_shape){4, {1, 1, 1, 6}}, &options, &spread));
  assert_holds(spread, 0, 10, 20, 10, 20, 0);
  tl_release(spread);
  assert_int_equal(
      tl_conv2d_image_gradient(gradient, weight, &(tl_shape){4, {1, 1, 1, 7}}, &options, &spread),
      TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "{1, 1, 1, 3}, got {1, 1, 1, 2}"));
  tl_release(gradient);
  tl_release(weight);
}

static void positions_count_from_0_in_each_channel(void **state) {
  (void)state;
  tl_tensor *images = reshaped_ramp((tl_shape){4, {1, 1, 3, 4}}), *positions;
  assert_ok(
      tl_max_pool2d_positions(images, &(tl_pool2d_options){{2, 2}, {2, 2}, {1, 1}}, &positions));
  assert_holds(positions, 0, 2, 3, 8, 10, 11);
  tl_release(positions);
  tl_release(images);
}

static void wrong_options_are_refused(void **state) {
  (void)state;
  static const tl_conv2d_options wrong[] = {{{0, 1}, {0, 0}, {1, 1}, 1},
                                            {{1, 1}, {0, -1}, {1, 1}, 1},
                                            {{1, 1}, {INT64_MAX, 0}, {1, 1}, 1},
                                            {{1, 1}, {0, 0}, {1, INT64_MIN}, 1},
                                            {{1, 1}, {0, 0}, {1, 1}, 0}};
  tl_tensor *images = reshaped_ramp((tl_shape){4, {1, 1, 2, 2}}), *result;
  for (size_t i = 0; i < COUNT(wrong); i++)
    assert_int_equal(tl_conv2d(images, images, NULL, &wrong[i], &result), TL_INVALID);
  assert_int_equal(tl_max_pool2d(images, &(tl_pool2d_options){0}, &result), TL_INVALID);
  tl_release(images);
}

static void layer_norm_checks_its_parameters(void **state) {
  (void)state;
  tl_tensor *input = ramp(2), *longer = ramp(3), *result, *of_bias;
  assert_ok(tl_layer_norm(input, &(tl_layer_norm_options){NULL, input, 0}, &result));
  assert_holds(result, -1, 2);
  tl_release(result);
  assert_ok(
      tl_layer_norm_gradients(input, input, &(tl_layer_norm_options){0}, &result, NULL, &of_bias));
  assert_holds(of_bias, 0, 1);
  tl_release(of_bias);
  tl_release(result);
  assert_int_equal(tl_layer_norm(input, &(tl_layer_norm_options){longer, NULL, 0}, &result),
                   TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "the weight must have the shape {2}, got {3}"));
  assert_int_equal(
      tl_layer_norm_gradients(input, longer, &(tl_layer_norm_options){0}, &result, NULL, NULL),
      TL_INVALID);
  tl_release(longer);
  tl_release(input);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_image_gradient_is_a_transposed_convolution),
      TEST(positions_count_from_0_in_each_channel),
      TEST(wrong_options_are_refused),
      TEST(layer_norm_checks_its_parameters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
