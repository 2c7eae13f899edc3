/* Repeats a whole tensor, or each position along an axis. */
#include "base/numbers.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "ops/lookup.h"
#include "ops/recipe.h"
#include "ops/region.h"

static tl_status scale_length(int64_t *length, int64_t count) {
  if (count < 0) return tl_invalid("a count cannot be negative, got %" PRId64, count);
  int64_t given = *length;
  if (!__builtin_mul_overflow(given, count, length)) return TL_OK;
  return tl_invalid("%" PRId64 " times a length of %" PRId64
                    " is too large (the limit is 2^58 elements)",
                    count, given);
}

static int64_t size_from(const int64_t *lengths, int first, int ndim) {
  int64_t size = 1;
  for (int axis = first; axis < ndim; axis++) size *= lengths[axis];
  return size;
}

/* Fills a new tensor with copies of each block of a tensor's row-major elements in turn. */
static tl_status fill_repeating(const tl_tensor *made, const tl_tensor *tensor, int64_t block) {
  tl_tensor *rows;
  TL_TRY(tl_reshape(tensor, &(tl_shape){3, {tensor->size / block, 1, block}}, &rows));
  tl_layout from, to;
  tl_layout_of(rows, &from);
  tl_cut(&from, 1, 0, made->size / tensor->size, 0);
  tl_status status = tl_dense_layout(from.lengths, 3, NULL, &to);
  if (!status) status = tl_copy_region(made, &to, rows, &from);
  tl_release(rows);
  return status;
}

static tl_status repeat_blocks(const tl_tensor *tensor, int64_t block, const tl_shape *shape,
                               tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(tl_allocate(shape, tl_type_beside(tensor, tensor->dtype), &made));
  return tl_hand_over(made->size ? fill_repeating(made, tensor, block) : TL_OK, made, result);
}

/* One axis at a time, from the last. Each step at least doubles the size, so all those before the
 * final one cost less than it does. */
tl_status tl_repeat_whole(const tl_tensor *tensor, const tl_shape *counts, tl_tensor **result) {
  int64_t size;
  TL_TRY(tl_check_lengths(counts->lengths, counts->ndim, &size));
  tl_shape shape = {.ndim = (int)tl_max(tensor->ndim, counts->ndim)}, tiled = shape;
  for (int back = 1, axis = shape.ndim - 1; axis >= 0; back++, axis--) {
    tiled.lengths[axis] = shape.lengths[axis] =
        back <= tensor->ndim ? tensor->lengths[tensor->ndim - back] : 1;
    if (back <= counts->ndim)
      TL_TRY(scale_length(&tiled.lengths[axis], counts->lengths[counts->ndim - back]));
  }
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand made =
      tl_keep(r, tl_allocate(&tiled, tl_type_beside(tensor, tensor->dtype), tl_next(r)));
  if (r->status || made.tensor->size == 0) return tl_finish(r, made, result);
  int first = 0;
  while (first < shape.ndim && shape.lengths[first] == tiled.lengths[first]) first++;
  for (int axis = shape.ndim - 1; axis > first && !r->status; axis--) {
    if (shape.lengths[axis] == tiled.lengths[axis]) continue;
    int64_t block = size_from(shape.lengths, axis, shape.ndim);
    shape.lengths[axis] = tiled.lengths[axis];
    tensor = tl_keep(r, repeat_blocks(tensor, block, &shape, tl_next(r))).tensor;
  }
  if (!r->status)
    r->status = fill_repeating(made.tensor, tensor, size_from(shape.lengths, first, shape.ndim));
  return tl_finish(r, made, result);
}

static tl_status add_up(const int64_t *counts, int64_t length, int64_t *total) {
  *total = 0;
  for (int64_t i = 0; i < length; i++) {
    if (counts[i] < 0) return scale_length(total, counts[i]);
    if (counts[i] > TL_MAX_SIZE - *total)
      return tl_invalid("the counts add up to too much (the limit is 2^58 elements)");
    *total += counts[i];
  }
  return TL_OK;
}

/* Writing a few too many, which the next position overwrites, spares a branch on each count. */
static void spell_out(const int64_t *counts, int64_t *positions, int64_t total) {
  enum { FEW = 8 };
  for (int64_t i = 0, done = 0; done < total; done += counts[i++]) {
    int64_t written = total - done >= FEW ? FEW : 0;
    if (written)
      for (int j = 0; j < FEW; j++) positions[done + j] = i;
    for (; written < counts[i]; written++) positions[done + written] = i;
  }
}

/* The host needs the counts to size the result, so it also turns them into positions. */
static tl_status repeat_by_counts(const tl_tensor *tensor, const tl_tensor *counts, int axis,
                                  tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_shape shape = tl_shape_of(tensor), listed = {.ndim = 1};
  tl_operand here = tl_keep(r, tl_to(counts, TL_CPU, tl_next(r)));
  here = tl_cast_step(r, here, TL_INT64);
  if (!r->status) here = tl_keep(r, tl_clone(here.tensor, tl_next(r)));
  if (r->status) return tl_discard(r);
  const int64_t *values = (const int64_t *)tl_element_at(here.tensor, 0);
  r->status = add_up(values, counts->size, listed.lengths);
  shape.lengths[axis] = listed.lengths[0];
  if (r->status) return tl_discard(r);
  if (tensor->size == 0)
    return tl_finish(r, tl_keep(r, repeat_blocks(tensor, 1, &shape, tl_next(r))), result);
  tl_operand positions = tl_keep(r, tl_allocate(&listed, (tl_type){TL_INT64, TL_CPU}, tl_next(r)));
  if (r->status) return tl_discard(r);
  spell_out(values, (int64_t *)tl_element_at(positions.tensor, 0), listed.lengths[0]);
  positions = tl_keep(r, tl_to(positions.tensor, tl_device_of(tensor), tl_next(r)));
  if (!r->status) r->status = tl_take(tensor, (tl_positions){positions.tensor, 0}, axis, result);
  return tl_discard(r);
}

tl_status tl_repeat_each(const tl_tensor *tensor, tl_operand counts, int axis, tl_tensor **result) {
  const tl_tensor *list = counts.tensor;
  TL_TRY(tl_check_axis(axis, tensor->ndim));
  if ((list ? tl_kind_of(list->dtype) : counts.number.kind) == TL_REAL)
    return tl_invalid("counts must be integers, not %s",
                      list ? tl_dtype_name(list->dtype) : "a float");
  if (list && !counts.weak) TL_TRY(tl_check_devices(tensor, list));
  if (list && (list->ndim > 1 || (list->size != 1 && list->size != tensor->lengths[axis])))
    return tl_invalid("needs one count, or one for each of %" PRId64 " positions, got the shape %s",
                      tensor->lengths[axis], tl_shape_text(list).text);
  if (list && list->size != 1) return repeat_by_counts(tensor, list, axis, result);
  if (list) TL_TRY(tl_item(list, &counts.number));
  tl_shape shape = tl_shape_of(tensor);
  TL_TRY(scale_length(&shape.lengths[axis], counts.number.integer));
  return repeat_blocks(tensor, size_from(tensor->lengths, axis + 1, tensor->ndim), &shape, result);
}
