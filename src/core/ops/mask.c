/* Finds a mask's true elements: counts them, and then copies out their places or what lies there.
 */
#include "base/local.h"
#include "base/numbers.h"
#include "ops/create.h"
#include "ops/lookup.h"

enum { FEW_PLACES = 64 };

const tl_tensor *tl_steady_step(tl_recipe *r, const tl_tensor *tensor) {
  if (!r->status) r->status = tl_eval(tensor);
  if (r->status || (tensor->contiguous && tensor->storage->tenure != TL_SHARED)) return tensor;
  return tl_keep(r, tl_clone(tensor, tl_next(r))).tensor;
}

static const tl_tensor *new_vector(tl_recipe *r, int64_t length, tl_type type) {
  tl_shape shape;
  shape.ndim = 1;
  shape.lengths[0] = length;
  return r->status ? NULL : tl_keep(r, tl_allocate(&shape, type, tl_next(r))).tensor;
}

tl_status tl_sift(const tl_tensor *mask, const tl_tensor *elements, int origin,
                  tl_tensor **result) {
  const tl_selector *selector = tl_selector_of(mask);
  tl_type type = tl_type_beside(mask, elements ? elements->dtype : TL_INT64);
  int64_t blocks = tl_divide_up(mask->size, TL_MASK_BLOCK);
  if (!blocks) return tl_allocate(&(tl_shape){1, {0}}, type, result);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_scalar total = tl_integer(0);
  tl_count_pass(mask->size);
  mask = tl_steady_step(r, mask);
  if (elements) elements = tl_steady_step(r, elements);
  const tl_tensor *ends = new_vector(r, blocks, (tl_type){TL_INT64, type.device});
  if (!r->status) r->status = selector->tally(mask, ends);
  if (!r->status) r->status = tl_fetch(ends, &(int64_t){blocks - 1}, 1, &total);
  const tl_tensor *output = new_vector(r, total.integer, type);
  if (!r->status && total.integer) r->status = selector->sift(mask, ends, elements, origin, output);
  return tl_finish(r, tl_of(output), result);
}

static tl_operand whole(int64_t value) { return tl_number(tl_integer(value)); }

/* A few positions cost less to work out than the steps of a recipe would. */
static tl_status divide_few(const tl_tensor *places, int64_t inner, int64_t length, int origin,
                            tl_tensor **result) {
  TL_TRY(tl_allocate(&(tl_shape){1, {places->size}}, tl_type_beside(places, TL_INT64), result));
  for (int64_t i = 0; i < places->size; i++)
    *(int64_t *)tl_element_at(*result, i) =
        *(const int64_t *)tl_element_at(places, i) / inner % length + origin;
  return TL_OK;
}

static tl_status position_along(const tl_tensor *places, const tl_tensor *tensor, int axis,
                                int origin, tl_tensor **result) {
  int64_t inner = 1, length = tl_max(tensor->lengths[axis], 1);
  for (int i = axis + 1; i < tensor->ndim; i++) inner *= tl_max(tensor->lengths[i], 1);
  if (places->size <= FEW_PLACES && tl_device_of(places) == TL_CPU)
    return divide_few(places, inner, length, origin, result);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand position = tl_of(places);
  if (inner > 1) position = tl_step2(r, TL_OP_idiv, position, whole(inner));
  if (axis > 0) position = tl_step2(r, TL_OP_mod, position, whole(length));
  position = tl_step2(r, TL_OP_add, position, whole(origin));
  if (!r->status) r->status = tl_eval(position.tensor);
  return tl_finish(r, position, result);
}

tl_status tl_nonzero(const tl_tensor *tensor, int origin, tl_tensor **results) {
  int ndim = tensor->ndim;
  if (ndim == 0) return tl_invalid("needs an axis or more, got the shape {}");
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand mask = tl_cast_step(r, tl_of(tensor), TL_BOOL);
  if (r->status) return tl_discard(r);
  tl_operand places = tl_keep(r, tl_sift(mask.tensor, NULL, ndim == 1 ? origin : 0, tl_next(r)));
  if (ndim == 1) return tl_finish(r, places, results);
  for (int axis = 0; axis < ndim && !r->status; axis++)
    tl_keep(r, position_along(places.tensor, tensor, axis, origin, tl_next(r)));
  for (int axis = 0; axis < ndim && !r->status; axis++)
    results[axis] = tl_retain(r->made[r->count - ndim + axis]);
  return tl_discard(r);
}
