/* Plans a reduction from its source's shape and strides alone, which are the same whether the
 * source is pending or stored. */
#include "expr/fold.h"
#include "base/local.h"
#include "expr/evaluate.h"
#include "tensor/geometry.h"

static bool is_reduced(tl_over over, int axis) { return over.axes >> axis & 1; }

/* Lists the source's axes from the innermost out. Positions count through the reduced axes in
 * row-major order, so an arg fold has to meet them in that order, wherever they lie. */
static int list_axes(const tl_fold_call *call, const tl_tensor *source, int *axes) {
  int order[TL_MAX_AXES], count = 0, next_reduced = source->ndim;
  tl_memory_order(&source, 1, source->ndim, order);
  for (int i = source->ndim - 1; i >= 0; i--) {
    int axis = order[i];
    if (call->fold >= TL_FOLD_ARGMIN && is_reduced(call->over, axis)) {
      do axis = --next_reduced;
      while (!is_reduced(call->over, axis));
    }
    if (source->lengths[axis] != 1) axes[count++] = axis;
  }
  return count;
}

/* Sorts the listed axes into the four runs of a tl_folding. */
static tl_folding group_axes(const tl_fold_call *call, int *axes, int count) {
  tl_folding folding = {.fold = call->fold, .divisor = call->divisor};
  int end = 0, later[TL_MAX_AXES], later_count = 0;
  while (end < count && !is_reduced(call->over, axes[end])) end++;
  folding.inner_end = end;
  while (end < count && is_reduced(call->over, axes[end])) end++;
  folding.reduced_end = end;
  for (int i = end; i < count; i++) {
    if (is_reduced(call->over, axes[i]))
      later[later_count++] = axes[i];
    else
      axes[end++] = axes[i];
  }
  folding.kept_end = count ? end : 1;
  for (int i = 0; i < later_count; i++) axes[end + i] = later[i];
  return folding;
}

static void folded_layout(const tl_tensor *source, tl_over over, const int *axes, int count,
                          tl_layout *layout) {
  int64_t strides[TL_MAX_AXES], stride = 1;
  for (int axis = 0; axis < source->ndim; axis++) strides[axis] = 1;
  for (int i = 0; i < count; i++) {
    strides[axes[i]] = stride;
    if (!is_reduced(over, axes[i])) stride *= source->lengths[axes[i]];
  }
  layout->ndim = 0;
  layout->offset = 0;
  for (int axis = 0; axis < source->ndim; axis++) {
    if (is_reduced(over, axis) && !over.keepdims) continue;
    layout->lengths[layout->ndim] = is_reduced(over, axis) ? 1 : source->lengths[axis];
    layout->strides[layout->ndim++] = strides[axis];
  }
}

__attribute__((noinline)) static tl_status
fold_by_plan(const tl_fold_call *call, const tl_tensor *source, tl_tensor **result) {
  tl_call read = tl_copy_call(source, call->works_in);
  int axes[TL_MAX_AXES], count = list_axes(call, source, axes);
  tl_folding folding = group_axes(call, axes, count);
  tl_layout layout;
  tl_tensor *made;
  folded_layout(source, call->over, axes, count, &layout);
  TL_TRY(tl_prepare(&read, source->size));
  TL_TRY(tl_tensor_new(&layout, tl_type_beside(source, call->result), &made));
  tl_program program;
  tl_loop loop;
  tl_compile_to_run(&read, call->works_in, &program);
  tl_plan_axes(&program, source, axes, count, &loop);
  tl_count_pass(source->size);
  return tl_hand_over(tl_backend_of(source)->fold(&program, &loop, &folding, made), made, result);
}

/* Whether the source is a small matrix, whose reduced axes all come after the others or before. */
static bool is_small_matrix(const tl_fold_call *call, const tl_tensor *source, bool *each_row,
                            tl_shape *shape) {
  tl_axes axes = call->over.axes, kept = ~axes & (((tl_axes)1 << source->ndim) - 1);
  *each_row = !(kept & (kept + 1));
  if (!tl_backend_of(source)->fold_run || source->size > TL_SHORT_FOLD || !source->contiguous ||
      source->dtype != call->works_in || (!*each_row && axes & (axes + 1)))
    return false;
  int64_t size = 1;
  shape->ndim = 0;
  for (int axis = 0; axis < source->ndim; axis++) {
    bool reduced = is_reduced(call->over, axis);
    if (!reduced || call->over.keepdims)
      size *= shape->lengths[shape->ndim++] = reduced ? 1 : source->lengths[axis];
  }
  *each_row |= size == 1;
  return size <= TL_FEW_TOTALS;
}

/* So small a source is pending only as a part of something large, which no plan would fuse. */
tl_status tl_compute_fold(const tl_fold_call *call, const tl_tensor *source, tl_tensor **result) {
  tl_shape shape;
  tl_layout layout;
  bool each_row;
  if (!is_small_matrix(call, source, &each_row, &shape)) return fold_by_plan(call, source, result);
  TL_TRY(tl_eval(source));
  TL_TRY(tl_dense_layout(shape.lengths, shape.ndim, NULL, &layout));
  TL_TRY(tl_tensor_new(&layout, tl_type_beside(source, call->result), result));
  tl_count_pass(source->size);
  tl_backend_of(source)->fold_run(call->fold, call->divisor, each_row, source, *result);
  return TL_OK;
}
