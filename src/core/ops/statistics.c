/* Reductions that are recipes of ops and plain reductions. Their elementwise steps are deferred, so
 * on a large tensor each reduction is one pass and nothing of its size is stored. The CPU has
 * kernels for a softmax along rows. */
#include "ops/checks.h"
#include "ops/reduce.h"
#include "ops/rows.h"
#include "tensor/geometry.h"

#include <math.h>

static tl_operand wide_sum(tl_recipe *r, tl_operand values, tl_over over) {
  if (r->status) return values;
  return tl_keep(r, tl_float_fold(TL_FOLD_SUM, values.tensor, over, 1, TL_FLOAT64, tl_next(r)));
}

static tl_operand working_values(tl_recipe *r, const tl_tensor *tensor) {
  return tl_cast_step(r, tl_of(tensor), tl_working_dtype(tl_float_dtype(tensor->dtype)));
}

/* Gives a reduction that kept its axes the shape that `over` asks for. */
static tl_operand dropping_axes(tl_recipe *r, tl_operand kept, tl_over over) {
  if (r->status || over.keepdims) return kept;
  return tl_keep(r, tl_squeeze(kept.tensor, over.axes, tl_next(r)));
}

static tl_status variance(const tl_tensor *tensor, tl_over over, double correction, tl_dtype dtype,
                          tl_tensor **result) {
  double count = (double)tl_reduced_count(tensor, over.axes);
  return tl_float_fold(TL_FOLD_SPREAD, tensor, over, count < correction ? 0 : count - correction,
                       dtype, result);
}

static tl_status finish_like(tl_recipe *r, tl_operand last, const tl_tensor *tensor,
                             tl_tensor **result) {
  return tl_finish(r, tl_cast_step(r, last, tl_float_dtype(tensor->dtype)), result);
}

tl_status tl_var(const tl_tensor *tensor, tl_over over, double correction, tl_tensor **result) {
  return variance(tensor, over, correction, tl_float_dtype(tensor->dtype), result);
}

tl_status tl_std(const tl_tensor *tensor, tl_over over, double correction, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand squared = tl_keep(r, variance(tensor, over, correction, TL_FLOAT64, tl_next(r)));
  return finish_like(r, tl_step1(r, TL_OP_sqrt, squared), tensor, result);
}

static tl_operand root_of_powers(tl_recipe *r, tl_operand values, tl_over over, double order) {
  if (order == 2)
    return tl_step1(r, TL_OP_sqrt, wide_sum(r, tl_step1(r, TL_OP_square, values), over));
  tl_operand powers = tl_step2(r, TL_OP_pow, tl_step1(r, TL_OP_abs, values), tl_constant(order));
  return tl_step2(r, TL_OP_pow, wide_sum(r, powers, over), tl_constant(1 / order));
}

/* Whether a sum of powers with this root may have left the range. A NaN hides the rest. */
static bool is_near_range(tl_recipe *r, tl_operand norms, double order) {
  double edge = pow(2, 900 / fmax(fabs(order), 1));
  return !(tl_scalar_step(r, TL_MIN, norms).real >= 1 / edge &&
           tl_scalar_step(r, TL_MAX, norms).real <= edge);
}

/* The plain sum is nearly always in range, and low powers of narrow values always are. If it may
 * not be, it is done again on scaled values. */
static tl_operand power_norm(tl_recipe *r, const tl_tensor *tensor, tl_over over, double order) {
  tl_operand values = tl_cast_step(r, tl_of(tensor), TL_FLOAT64);
  tl_operand norms = root_of_powers(r, values, over, order);
  bool is_safe = tensor->size == 0 || (tensor->dtype != TL_FLOAT64 && fabs(order) <= 6);
  if (r->status || is_safe || !is_near_range(r, norms, order)) return norms;
  tl_operand scale = tl_reduce_step(r, order > 0 ? TL_MAX : TL_MIN, tl_step1(r, TL_OP_abs, values),
                                    (tl_over){over.axes, true});
  scale = tl_step3(r, TL_OP_clip, scale, tl_constant(0x1p-1022), tl_constant(0x1p1023));
  norms = root_of_powers(r, tl_step2(r, TL_OP_div, values, scale), over, order);
  return tl_step2(r, TL_OP_mul, norms, dropping_axes(r, scale, over));
}

tl_status tl_norm(const tl_tensor *tensor, tl_over over, double order, tl_tensor **result) {
  if (isnan(order)) return tl_invalid("the order cannot be NaN");
  tl_recipe recipe = {0}, *r = &recipe;
  if (order == 0 || (order > 0 && tl_reduced_count(tensor, over.axes) == 0))
    return finish_like(r, tl_reduce_step(r, TL_COUNT_NONZERO, tl_of(tensor), over), tensor, result);
  if (order != 1 && isfinite(order))
    return finish_like(r, power_norm(r, tensor, over, order), tensor, result);
  tl_operand sizes = tl_step1(r, TL_OP_abs, working_values(r, tensor));
  return finish_like(r,
                     tl_reduce_step(r,
                                    order == 1  ? TL_SUM
                                    : order > 0 ? TL_MAX
                                                : TL_MIN,
                                    sizes, over),
                     tensor, result);
}

/* The largest values, kept as axes of 1. Exponentials of what lies below them cannot overflow. */
static tl_operand peaks(tl_recipe *r, tl_operand values, tl_axes axes) {
  bool empty = !r->status && values.tensor->size == 0;
  return tl_reduce_step(r, empty ? TL_SUM : TL_MAX, values, (tl_over){axes, true});
}

static tl_operand log_of_sum(tl_recipe *r, tl_operand shifted, tl_over over) {
  return tl_step1(r, TL_OP_log, tl_reduce_step(r, TL_SUM, tl_step1(r, TL_OP_exp, shifted), over));
}

tl_status tl_logsumexp(const tl_tensor *tensor, tl_over over, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand values = working_values(r, tensor), peak = peaks(r, values, over.axes);
  peak = tl_step3(r, TL_OP_where, tl_step1(r, TL_OP_isfinite, peak), peak, tl_constant(0));
  tl_operand logs = log_of_sum(r, tl_step2(r, TL_OP_sub, values, peak), over);
  return finish_like(r, tl_step2(r, TL_OP_add, logs, dropping_axes(r, peak, over)), tensor, result);
}

static tl_operand below_peaks(tl_recipe *r, const tl_tensor *tensor, tl_axes axes) {
  tl_operand values = working_values(r, tensor);
  return tl_step2(r, TL_OP_sub, values, peaks(r, values, axes));
}

/* A longer row leaves the cache between passes anyway, and is worth sharing among threads. Very
 * short ones are quicker across, many to a vector. */
enum { LONGEST_ROW = 1 << 17, SHORTEST_ROW = 8, FEW_ELEMENTS = 1024 };

/* Whether the axes make rows for the CPU's kernels, in a result laid out like the tensor. */
static bool makes_rows(const tl_tensor *tensor, tl_axes axes, tl_layout *layout) {
  if (tl_device_of(tensor) != TL_CPU || !tensor->size || tl_check_axes(tensor, &axes)) return false;
  int64_t length = tl_reduced_count(tensor, axes);
  if (length > LONGEST_ROW || (length < SHORTEST_ROW && tensor->size > FEW_ELEMENTS)) return false;
  if (tl_dense_layout_like(tensor, layout)) return false;
  for (int axis = 0; axis < tensor->ndim; axis++)
    if (!(axes >> axis & 1) && tensor->lengths[axis] > 1 && layout->strides[axis] < length)
      return false;
  return true;
}

static tl_status by_rows(tl_row_kernel kernel, const tl_tensor *tensor, tl_axes axes,
                         const tl_layout *layout, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_dtype dtype = tl_working_dtype(tl_float_dtype(tensor->dtype));
  int64_t length = tl_reduced_count(tensor, axes);
  tl_rows rows = {.count = (size_t)(tensor->size / length), .length = (size_t)length};
  tl_operand out = tl_rows_step(r, tensor, layout, dtype, &rows.in);
  if (r->status) return tl_discard(r);
  rows.out = tl_element_at(out.tensor, 0);
  r->status = tl_cpu_normalise(kernel, dtype, &rows);
  return finish_like(r, out, tensor, result);
}

/* The exponentials are stored and divided in place, which is cheaper than computing them twice. */
tl_status tl_softmax(const tl_tensor *tensor, tl_axes axes, tl_tensor **result) {
  tl_layout layout;
  if (makes_rows(tensor, axes, &layout))
    return by_rows(TL_ROWS_SOFTMAX, tensor, axes, &layout, result);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand powers = tl_step1(r, TL_OP_exp, below_peaks(r, tensor, axes));
  if (!r->status) r->status = tl_eval(powers.tensor);
  tl_operand total = tl_reduce_step(r, TL_SUM, powers, (tl_over){axes, true});
  if (!r->status)
    r->status = tl_map_into(powers.tensor, &tl_ops[TL_OP_div], (tl_operand[]){powers, total});
  return finish_like(r, powers, tensor, result);
}

tl_status tl_log_softmax(const tl_tensor *tensor, tl_axes axes, tl_tensor **result) {
  tl_layout layout;
  if (makes_rows(tensor, axes, &layout))
    return by_rows(TL_ROWS_LOG_SOFTMAX, tensor, axes, &layout, result);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand shifted = below_peaks(r, tensor, axes);
  return finish_like(r,
                     tl_step2(r, TL_OP_sub, shifted, log_of_sum(r, shifted, (tl_over){axes, true})),
                     tensor, result);
}
