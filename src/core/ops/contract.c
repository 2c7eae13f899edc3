/* Contractions of two tensors: by matmul where it has matrices to work on, and otherwise by a fused
 * product and sum. */
#include "ops/contract.h"
#include "ops/checks.h"
#include "ops/layout.h"
#include "ops/matmul.h"
#include "tensor/geometry.h"

static int axis_of(const tl_factor *factor, int label) {
  for (int axis = 0; axis < factor->labels.count; axis++)
    if (factor->labels.of[axis] == label) return axis;
  return -1;
}

tl_status tl_arrange_factor(const tl_factor *factor, const tl_labels *labels, tl_tensor **result) {
  tl_layout layout;
  tl_start_layout(factor->tensor, &layout);
  for (int i = 0; i < labels->count; i++) {
    int axis = axis_of(factor, labels->of[i]);
    if (axis < 0)
      tl_append_axis(&layout, 1, 0);
    else
      tl_keep_axis(&layout, factor->tensor, axis);
  }
  return tl_view(factor->tensor, &layout, result);
}

/* Appends those of a factor's labels that are in the set, in its order, and gives their size. Any
 * past the limit are counted but not stored. */
static int64_t append(tl_labels *labels, tl_shape *shape, const tl_factor *from, tl_label_set set) {
  int64_t size = 1;
  for (int axis = 0; axis < from->labels.count; axis++) {
    if (!(set & tl_only(from->labels.of[axis]))) continue;
    size *= from->tensor->lengths[axis];
    if (labels->count < TL_MAX_AXES) {
      labels->of[labels->count] = from->labels.of[axis];
      shape->lengths[labels->count] = from->tensor->lengths[axis];
    }
    shape->ndim = ++labels->count;
  }
  return size;
}

/* The roles of the labels in a product of stacks of matrices. */
typedef struct {
  tl_label_set batch, rows, columns, summed;
} roles;

/* The batch axes stay apart, so that they never call for a copy. Shared labels go in a's order. */
static tl_operand as_matrices(tl_recipe *r, const tl_factor *a, const tl_factor *own, roles role) {
  if (r->status) return tl_of(NULL);
  tl_labels order = {0};
  tl_shape shape = {0};
  append(&order, &shape, a, role.batch);
  int ndim = shape.ndim;
  int64_t rows = append(&order, &shape, a, own == a ? role.rows : role.summed);
  int64_t columns = append(&order, &shape, own, own == a ? role.summed : role.columns);
  shape.ndim = ndim + 2;
  shape.lengths[ndim] = rows;
  shape.lengths[ndim + 1] = columns;
  tl_operand view = tl_keep(r, tl_arrange_factor(own, &order, tl_next(r)));
  return r->status ? view : tl_keep(r, tl_reshape(view.tensor, &shape, tl_next(r)));
}

static tl_operand arranged(tl_recipe *r, const tl_factor *factor, const tl_labels *labels) {
  return r->status ? tl_of(NULL) : tl_keep(r, tl_arrange_factor(factor, labels, tl_next(r)));
}

/* The labels are all those of both, with the summed ones last. */
static tl_operand fused_sum(tl_recipe *r, const tl_factor *a, const tl_factor *b,
                            const tl_labels *all, int kept, tl_dtype dtype) {
  tl_dtype wide = kept < all->count ? tl_working_dtype(dtype) : dtype;
  tl_operand first = tl_cast_step(r, arranged(r, a, all), wide);
  tl_operand product = tl_step2(r, TL_OP_mul, first, arranged(r, b, all));
  if (kept == all->count) return product;
  tl_over summed = {((tl_axes)1 << all->count) - ((tl_axes)1 << kept), false};
  return tl_cast_step(r, tl_reduce_step(r, TL_SUM, product, summed), dtype);
}

/* Whether the dot products along this axis are quicker as a batch of matrix products. */
static bool is_long_run(const tl_tensor *tensor, int axis) {
  return tensor->lengths[axis] >= 32 && tl_strides_of(tensor)[axis] == 1 &&
         tensor->ndim < TL_MAX_AXES && !tensor->storage->pending && !tensor->storage->block;
}

static bool suits_matmul(const tl_factor *a, const tl_factor *b, roles role) {
  if (!role.summed) return false;
  if (role.rows || role.columns || !role.batch) return true;
  int last = a->labels.count - 1, label = a->labels.of[last];
  return role.summed == tl_only(label) && is_long_run(a->tensor, last) &&
         is_long_run(b->tensor, axis_of(b, label));
}

tl_status tl_contract(const tl_factor *a, const tl_factor *b, tl_label_set kept, tl_labels *labels,
                      tl_tensor **result) {
  tl_label_set in_a = tl_set_of(&a->labels), in_b = tl_set_of(&b->labels);
  roles role = {in_a & in_b & kept, in_a & ~in_b, in_b & ~in_a, in_a & in_b & ~kept};
  tl_shape shape = {0};
  tl_dtype dtype;
  int64_t size;
  labels->count = 0;
  append(labels, &shape, a, role.batch);
  int batch_axes = labels->count;
  append(labels, &shape, a, role.rows);
  append(labels, &shape, b, role.columns);
  TL_TRY(tl_check_lengths(shape.lengths, shape.ndim, &size));
  TL_TRY(tl_product_dtype(a->tensor, b->tensor, &dtype));
  tl_recipe recipe = {0}, *r = &recipe;
  if (!suits_matmul(a, b, role) || batch_axes + 2 > TL_MAX_AXES) {
    tl_labels all = *labels;
    append(&all, &shape, a, role.summed);
    TL_TRY(tl_check_lengths(shape.lengths, shape.ndim, &size));
    return tl_finish(r, fused_sum(r, a, b, &all, labels->count, dtype), result);
  }
  tl_operand first = as_matrices(r, a, a, role), second = as_matrices(r, a, b, role);
  tl_operand product = tl_matmul_step(r, first, second);
  if (!r->status) product = tl_keep(r, tl_reshape(product.tensor, &shape, tl_next(r)));
  return tl_finish(r, product, result);
}

static tl_factor numbered(const tl_tensor *tensor, int first) {
  tl_factor factor = {tensor, {.count = tensor->ndim}};
  for (int axis = 0; axis < TL_MAX_AXES; axis++) factor.labels.of[axis] = (uint8_t)(first + axis);
  return factor;
}

static tl_status check_summed(const tl_tensor *a, int a_axis, const tl_tensor *b, int b_axis) {
  TL_TRY(tl_check_axis(a_axis, a->ndim));
  TL_TRY(tl_check_axis(b_axis, b->ndim));
  if (a->lengths[a_axis] == b->lengths[b_axis]) return TL_OK;
  return tl_invalid("cannot multiply %s by %s (summed lengths: %" PRId64 " and %" PRId64 ")",
                    tl_shape_text(a).text, tl_shape_text(b).text, a->lengths[a_axis],
                    b->lengths[b_axis]);
}

tl_status tl_tensordot(const tl_tensor *a, const tl_tensor *b, const tl_axis_pairs *pairs,
                       tl_tensor **result) {
  tl_factor first = numbered(a, 0), second = numbered(b, TL_MAX_AXES);
  tl_label_set summed = 0;
  tl_labels labels;
  if (pairs->count < 0 || pairs->count > TL_MAX_AXES)
    return tl_invalid("cannot sum over %d axes", pairs->count);
  for (int i = 0; i < pairs->count; i++) {
    TL_TRY(check_summed(a, pairs->a[i], b, pairs->b[i]));
    uint8_t *label = &second.labels.of[pairs->b[i]];
    if (*label < TL_MAX_AXES || summed & tl_only(pairs->a[i]))
      return tl_invalid("an axis is named twice");
    *label = (uint8_t)pairs->a[i];
    summed |= tl_only(*label);
  }
  return tl_contract(&first, &second, ~summed, &labels, result);
}

tl_status tl_outer(const tl_tensor *a, const tl_tensor *b, tl_tensor **result) {
  return tl_tensordot(a, b, &(tl_axis_pairs){0}, result);
}

tl_status tl_dot(const tl_tensor *a, const tl_tensor *b, tl_tensor **result) {
  if (a->ndim == 0 || b->ndim == 0) return tl_outer(a, b, result);
  if (b->ndim <= 2) return tl_matmul(a, b, result);
  return tl_tensordot(a, b, &(tl_axis_pairs){1, {a->ndim - 1}, {b->ndim - 2}}, result);
}

static tl_status dots_by_matmul(const tl_tensor *a, const tl_tensor *b, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand rows = tl_keep(r, tl_expand_dims(a, a->ndim - 1, tl_next(r)));
  tl_operand columns = tl_keep(r, tl_expand_dims(b, b->ndim, tl_next(r)));
  tl_operand dots = tl_matmul_step(r, rows, columns);
  if (!r->status)
    dots = tl_keep(r, tl_squeeze(dots.tensor, 3U << (dots.tensor->ndim - 2), tl_next(r)));
  return tl_finish(r, dots, result);
}

tl_status tl_vecdot(const tl_tensor *a, const tl_tensor *b, int from_end, tl_tensor **result) {
  tl_dtype dtype;
  if (from_end < 0) return tl_invalid("cannot count %d axes back from the last", from_end);
  TL_TRY(check_summed(a, a->ndim - 1 - from_end, b, b->ndim - 1 - from_end));
  if (a->ndim == 1 && b->ndim == 1) return tl_matmul(a, b, result);
  if (!from_end && is_long_run(a, a->ndim - 1) && is_long_run(b, b->ndim - 1))
    return dots_by_matmul(a, b, result);
  TL_TRY(tl_product_dtype(a, b, &dtype));
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand product =
      tl_step2(r, TL_OP_mul, tl_cast_step(r, tl_of(a), tl_working_dtype(dtype)), tl_of(b));
  if (r->status) return tl_discard(r);
  tl_over over = {(tl_axes)1 << (product.tensor->ndim - 1 - from_end), false};
  return tl_finish(r, tl_cast_step(r, tl_reduce_step(r, TL_SUM, product, over), dtype), result);
}
