/* Norms, powers and traces of matrices, and the cross product, as recipes for any device. */
#include "cpu/cross.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "ops/factorise.h"
#include "ops/recipe.h"
#include "ops/reduce.h"

#include <math.h>

static tl_operand norm_step(tl_recipe *r, tl_operand values, tl_axes axes, double order) {
  if (r->status) return values;
  return tl_keep(r, tl_norm(values.tensor, (tl_over){axes, false}, order, tl_next(r)));
}

/* Each is a norm of a vector: the singular values, or the sums of the columns or rows. */
static tl_operand norm_of_parts(tl_recipe *r, const tl_tensor *a, tl_matrix_order order) {
  tl_axes last = 1U << (a->ndim - 1), before = last >> 1;
  tl_operand values = tl_cast_step(r, tl_of(a), tl_working_dtype(tl_float_dtype(a->dtype)));
  if (r->status) return values;
  values = order <= TL_SMALLEST_SINGULAR
               ? tl_keep(r, tl_svdvals(values.tensor, tl_next(r)))
               : norm_step(r, values, order <= TL_SMALLEST_COLUMN ? before : last, 1);
  bool is_largest =
      order == TL_LARGEST_SINGULAR || order == TL_LARGEST_COLUMN || order == TL_LARGEST_ROW;
  values = norm_step(r, values, before,
                     order == TL_NUCLEAR ? 1
                     : is_largest        ? INFINITY
                                         : -INFINITY);
  return tl_cast_step(r, values, tl_float_dtype(a->dtype));
}

tl_status tl_matrix_norm(const tl_tensor *a, tl_matrix_order order, bool keepdims,
                         tl_tensor **norm) {
  TL_TRY(tl_check_matrices(a));
  if ((unsigned)order > TL_SMALLEST_ROW) return tl_invalid("there is no matrix norm %d", order);
  if (order == TL_FROBENIUS) return tl_norm(a, (tl_over){3U << (a->ndim - 2), keepdims}, 2, norm);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand norms = norm_of_parts(r, a, order);
  for (int axis = a->ndim - 2; keepdims && axis < a->ndim && !r->status; axis++)
    norms = tl_keep(r, tl_expand_dims(norms.tensor, axis, tl_next(r)));
  return tl_finish(r, norms, norm);
}

static tl_status identities_like(const tl_tensor *a, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_shape shape = tl_shape_of(a);
  tl_operand all =
      tl_keep(r, tl_full(&shape, tl_boolean(false), tl_type_beside(a, a->dtype), tl_next(r)));
  if (r->status) return r->status;
  tl_operand diagonal =
      tl_keep(r, tl_diagonal(all.tensor, 0, a->ndim - 2, a->ndim - 1, tl_next(r)));
  if (!r->status) r->status = tl_assign(diagonal.tensor, tl_number(tl_boolean(true)));
  return tl_finish(r, all, result);
}

/* For a power of 2 or more. */
static tl_status power_by_squaring(const tl_tensor *a, uint64_t power, tl_tensor **result) {
  tl_tensor *total = tl_retain((tl_tensor *)a);
  for (int bit = 62 - __builtin_clzll(power); bit >= 0; bit--) {
    for (int step = 0; step <= (int)(power >> bit & 1); step++) {
      tl_tensor *before = total;
      tl_status status = tl_matmul(before, step ? a : before, &total);
      tl_release(before);
      if (status) return status;
    }
  }
  *result = total;
  return TL_OK;
}

tl_status tl_matrix_power(const tl_tensor *a, int64_t power, tl_tensor **result) {
  TL_TRY(tl_check_square(a));
  if (power == 0) return identities_like(a, result);
  if (power == 1) return tl_clone(a, result);
  if (power == -1) return tl_inv(a, result);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand base = tl_cast_step(r, tl_of(a), tl_working_dtype(a->dtype));
  if (power < 0 && !r->status) base = tl_keep(r, tl_inv(base.tensor, tl_next(r)));
  if (r->status) return tl_discard(r);
  uint64_t count = power < 0 ? -(uint64_t)power : (uint64_t)power;
  tl_operand total = tl_keep(r, power_by_squaring(base.tensor, count, tl_next(r)));
  return tl_finish(r, tl_is_half(a->dtype) ? tl_cast_step(r, total, a->dtype) : total, result);
}

tl_status tl_trace(const tl_tensor *a, int64_t offset, const tl_dtype *dtype, tl_tensor **sum) {
  TL_TRY(tl_check_matrices(a));
  if (dtype) TL_TRY(tl_check_type(tl_type_beside(a, *dtype)));
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand values = tl_keep(r, tl_diagonal(a, offset, a->ndim - 2, a->ndim - 1, tl_next(r)));
  if (dtype) values = tl_cast_step(r, values, *dtype);
  values = tl_reduce_step(r, TL_SUM, values, (tl_over){1U << (a->ndim - 2), false});
  return tl_finish(r, dtype ? tl_cast_step(r, values, *dtype) : values, sum);
}

static tl_operand component(tl_recipe *r, tl_operand vectors, int from_last, int position) {
  if (r->status) return vectors;
  int axis = vectors.tensor->ndim - 1 - from_last;
  tl_operand part = tl_keep(r, tl_select(vectors.tensor, axis, position % 3, tl_next(r)));
  part.weak = vectors.weak;
  return part;
}

static tl_operand widened(tl_recipe *r, tl_operand vectors) {
  if (!tl_is_half(vectors.tensor->dtype)) return vectors;
  return tl_cast_step(r, vectors, TL_FLOAT32);
}

/* Writes one component of the product, which is made if this is the first. */
static tl_status cross_component(tl_operand a, tl_operand b, int from_last, int position,
                                 tl_tensor **product) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand terms[2];
  for (int i = 0; i < 2; i++) {
    tl_operand left = component(r, a, from_last, position + 1 + i);
    terms[i] = tl_step2(r, TL_OP_mul, left, component(r, b, from_last, position + 2 - i));
  }
  if (!r->status && !*product) {
    const tl_tensor *term = terms[0].tensor;
    tl_shape shape = {.ndim = term->ndim + 1};
    for (int axis = 0, next = 0; axis < shape.ndim; axis++)
      shape.lengths[axis] = axis == term->ndim - from_last ? 3 : term->lengths[next++];
    r->status = tl_allocate(&shape, tl_type_beside(term, term->dtype), product);
  }
  tl_operand target = component(r, tl_of(*product), from_last, position);
  if (!r->status) r->status = tl_map_into(target.tensor, &tl_ops[TL_OP_sub], terms);
  return tl_discard(r);
}

static bool has_three(const tl_tensor *tensor, int from_last) {
  return from_last >= 0 && from_last < tensor->ndim &&
         tensor->lengths[tensor->ndim - 1 - from_last] == 3;
}

/* The 16-bit dtype that the product is rounded to, if it is. */
static bool rounds_to_half(tl_operand a, tl_operand b, tl_dtype *dtype) {
  *dtype = (a.weak ? b : a).tensor->dtype;
  return (a.weak != b.weak || !tl_promote(a.tensor->dtype, b.tensor->dtype, dtype)) &&
         tl_is_half(*dtype);
}

static bool is_in_rows(const tl_tensor *tensor, int64_t size) {
  return tensor->contiguous && (tensor->size == size || tensor->size == 3) &&
         tensor->storage->device == TL_CPU && !tl_is_revoked(tensor) &&
         (tensor->dtype == TL_FLOAT32 || tensor->dtype == TL_FLOAT64);
}

static tl_status cross_rows(const tl_tensor *a, const tl_tensor *b, const tl_shape *shape,
                            tl_tensor **product) {
  TL_TRY(tl_eval(a));
  TL_TRY(tl_eval(b));
  TL_TRY(tl_allocate(shape, tl_type_beside(a, a->dtype), product));
  tl_cross_rows(a, b, *product);
  return TL_OK;
}

tl_status tl_cross(tl_operand a, tl_operand b, int from_last, tl_tensor **product) {
  if (!a.tensor || !b.tensor) return tl_invalid("needs two tensors");
  if (!has_three(a.tensor, from_last) || !has_three(b.tensor, from_last))
    return tl_invalid("needs vectors of 3 along the axis, got the shapes %s and %s",
                      tl_shape_text(a.tensor).text, tl_shape_text(b.tensor).text);
  tl_shape shape = tl_shape_of(a.tensor), other = tl_shape_of(b.tensor);
  int64_t size;
  TL_TRY(tl_broadcast_shapes(&shape, &other));
  TL_TRY(tl_check_lengths(shape.lengths, shape.ndim, &size));
  if (from_last == 0 && a.tensor->dtype == b.tensor->dtype && is_in_rows(a.tensor, size) &&
      is_in_rows(b.tensor, size))
    return cross_rows(a.tensor, b.tensor, &shape, product);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand wide_a = widened(r, a), wide_b = widened(r, b);
  tl_tensor *made = NULL;
  for (int position = 0; position < 3 && !r->status; position++)
    r->status = cross_component(wide_a, wide_b, from_last, position, &made);
  tl_dtype half;
  tl_operand all = rounds_to_half(a, b, &half) ? tl_cast_step(r, tl_of(made), half) : tl_of(made);
  tl_status status = tl_finish(r, all, product);
  tl_release(made);
  return status;
}
