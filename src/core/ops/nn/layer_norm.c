/* Layer normalisation and its gradients, by the CPU's row kernels. */
#include "base/numbers.h"
#include "ops/nn/windows.h"
#include "ops/reduce.h"
#include "ops/rows.h"

#include <string.h>

typedef struct {
  tl_rows rows;
  tl_layout layout;
  tl_shape row_shape;
  tl_dtype dtype, works_in;
} norming;

static tl_status check_device(const tl_tensor *tensor, const char *what) {
  if (tl_device_of(tensor) == TL_CPU) return TL_OK;
  return tl_invalid("the %s must be on the cpu, got %s", what,
                    tl_device_name(tl_device_of(tensor)));
}

static tl_status check_parameter(const tl_tensor *tensor, const char *what, const tl_shape *shape) {
  if (!tensor) return TL_OK;
  if (tensor->ndim == shape->ndim &&
      !memcmp(tensor->lengths, shape->lengths, (size_t)shape->ndim * sizeof(int64_t)))
    return check_device(tensor, what);
  return tl_invalid("the %s must have the shape %s, got %s", what,
                    tl_list_text(shape->lengths, shape->ndim).text, tl_shape_text(tensor).text);
}

static tl_status settle(norming *n, const tl_tensor *input, const tl_layer_norm_options *options) {
  const tl_tensor *model = options->weight ? options->weight : options->bias;
  int axes = model ? model->ndim : 1, first = input->ndim - axes;
  TL_TRY(check_device(input, "input"));
  if (axes == 0 || first < 0)
    return tl_invalid("cannot normalise %d axes of the shape %s", axes, tl_shape_text(input).text);
  if (!(options->eps >= 0)) return tl_invalid("eps must be 0 or more, got %g", options->eps);
  n->row_shape.ndim = axes;
  memcpy(n->row_shape.lengths, input->lengths + first, (size_t)axes * sizeof(int64_t));
  TL_TRY(check_parameter(options->weight, "weight", &n->row_shape));
  TL_TRY(check_parameter(options->bias, "bias", &n->row_shape));
  int64_t length = tl_reduced_count(input, TL_ALL_AXES << first);
  n->rows = (tl_rows){.count = (size_t)(input->size / tl_max(length, 1)),
                      .length = (size_t)length,
                      .eps = options->eps};
  n->dtype = tl_float_dtype(input->dtype);
  n->works_in = tl_working_dtype(n->dtype);
  return tl_dense_layout(input->lengths, input->ndim, NULL, &n->layout);
}

static const char *parameter_step(tl_recipe *r, const norming *n, const tl_tensor *tensor) {
  return tensor ? tl_dense_step(r, tensor, n->works_in) : NULL;
}

static void run(tl_recipe *r, const norming *n, tl_row_kernel kernel, tl_operand out) {
  if (r->status || !n->rows.count) return;
  tl_rows rows = n->rows;
  rows.out = tl_element_at(out.tensor, 0);
  r->status = tl_cpu_normalise(kernel, n->works_in, &rows);
}

tl_status tl_layer_norm(const tl_tensor *input, const tl_layer_norm_options *options,
                        tl_tensor **result) {
  norming n;
  TL_TRY(settle(&n, input, options));
  tl_recipe recipe = {0}, *r = &recipe;
  n.rows.weight = parameter_step(r, &n, options->weight);
  n.rows.bias = parameter_step(r, &n, options->bias);
  tl_operand out = tl_rows_step(r, input, &n.layout, n.works_in, &n.rows.in);
  run(r, &n, TL_ROWS_LAYER_NORM, out);
  return tl_finish(r, tl_cast_step(r, out, n.dtype), result);
}

/* The parts of a parameter's gradient, if it is wanted. */
static tl_operand parts_step(tl_recipe *r, const norming *n, bool is_wanted, char **data) {
  tl_shape shape = {2,
                    {tl_divide_up((int64_t)n->rows.count, TL_MOST_ROWS), (int64_t)n->rows.length}};
  return is_wanted ? tl_blank_step(r, &shape, n->works_in, data) : tl_of(NULL);
}

static tl_operand total_step(tl_recipe *r, const norming *n, tl_operand parts) {
  if (r->status || !parts.tensor) return tl_of(NULL);
  if (parts.tensor->lengths[0] != 1) parts = tl_reduce_step(r, TL_SUM, parts, (tl_over){1, false});
  return tl_cast_step(r, tl_reshaped_step(r, parts, n->row_shape), n->dtype);
}

tl_status tl_layer_norm_gradients(const tl_tensor *input, const tl_tensor *gradient,
                                  const tl_layer_norm_options *options, tl_tensor **of_input,
                                  tl_tensor **of_weight, tl_tensor **of_bias) {
  norming n;
  tl_shape shape = tl_shape_of(input);
  TL_TRY(settle(&n, input, options));
  TL_TRY(check_parameter(gradient, "gradient", &shape));
  tl_recipe recipe = {0}, *r = &recipe;
  n.rows.in = tl_dense_step(r, input, n.works_in);
  n.rows.weight = parameter_step(r, &n, options->weight);
  tl_operand out = tl_rows_step(r, gradient, &n.layout, n.works_in, &n.rows.gradient);
  tl_operand weight = parts_step(r, &n, of_weight, &n.rows.weight_sums);
  tl_operand bias = parts_step(r, &n, of_bias, &n.rows.bias_sums);
  run(r, &n, TL_ROWS_LAYER_NORM_GRADIENT, out);
  weight = total_step(r, &n, weight);
  bias = total_step(r, &n, bias);
  out = tl_cast_step(r, out, n.dtype);
  if (!r->status && of_weight) *of_weight = tl_retain((tl_tensor *)weight.tensor);
  if (!r->status && of_bias) *of_bias = tl_retain((tl_tensor *)bias.tensor);
  return tl_finish(r, out, of_input);
}
