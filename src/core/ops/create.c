/* New tensors: blank, filled, copied from the host, or patterned like a matrix. */
#include "ops/create.h"
#include "base/numbers.h"
#include "ops/checks.h"
#include "ops/recipe.h"
#include "tensor/gpu.h"

#include <string.h>

tl_status tl_check_type(tl_type type) {
  TL_TRY(tl_init());
  if ((unsigned)type.dtype >= TL_DTYPE_COUNT) return tl_invalid("there is no dtype %d", type.dtype);
  return type.device == TL_CPU ? TL_OK : tl_gpu_check(type.device);
}

tl_status tl_allocate(const tl_shape *shape, tl_type type, tl_tensor **result) {
  tl_layout layout;
  TL_TRY(tl_check_type(type));
  TL_TRY(tl_dense_layout(shape->lengths, shape->ndim, NULL, &layout));
  return tl_tensor_new(&layout, type, result);
}

tl_status tl_full(const tl_shape *shape, tl_scalar value, tl_type type, tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(tl_allocate(shape, type, &made));
  return tl_hand_over(tl_assign(made, tl_number(value)), made, result);
}

/* Kernels rely on every bool being 0 or 1. */
tl_status tl_empty(const tl_shape *shape, tl_type type, tl_tensor **result) {
  if (type.dtype == TL_BOOL) return tl_full(shape, tl_boolean(false), type, result);
  return tl_allocate(shape, type, result);
}

/* Any byte but 0 is true. */
static tl_status copy_bools_from(const void *elements, const tl_shape *shape, tl_device device,
                                 tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand bytes =
      tl_keep(r, tl_copy_from(elements, shape, (tl_type){TL_UINT8, device}, tl_next(r)));
  tl_operand bools = tl_cast_step(r, bytes, TL_BOOL);
  if (!r->status) r->status = tl_eval(bools.tensor);
  return tl_finish(r, bools, result);
}

tl_status tl_copy_from(const void *elements, const tl_shape *shape, tl_type type,
                       tl_tensor **result) {
  if (type.dtype == TL_BOOL) return copy_bools_from(elements, shape, type.device, result);
  tl_tensor *made;
  TL_TRY(tl_allocate(shape, type, &made));
  if (made->storage->block)
    return tl_hand_over(tl_gpu_upload(made->storage, elements), made, result);
  if (made->size) memcpy(made->storage->data, elements, tl_bytes_of(made));
  return tl_hand_over(TL_OK, made, result);
}

static tl_status on_diagonal(const tl_shape *shape, int64_t offset, tl_operand values, tl_type type,
                             tl_tensor **result) {
  tl_tensor *made, *diagonal = NULL;
  TL_TRY(tl_full(shape, tl_boolean(false), type, &made));
  tl_status status = tl_diagonal(made, offset, 0, 1, &diagonal);
  if (!status) status = tl_assign(diagonal, values);
  tl_release(diagonal);
  return tl_hand_over(status, made, result);
}

tl_status tl_eye(int64_t rows, int64_t columns, int64_t offset, tl_type type, tl_tensor **result) {
  return on_diagonal(&(tl_shape){2, {rows, columns}}, offset, tl_number(tl_boolean(true)), type,
                     result);
}

tl_status tl_diag(const tl_tensor *tensor, int64_t offset, tl_tensor **result) {
  if (tensor->ndim == 1) {
    int64_t side = tensor->size + tl_abs(tl_clamp(offset, -TL_MAX_SIZE, TL_MAX_SIZE));
    tl_type type = {tensor->dtype, tl_device_of(tensor)};
    return on_diagonal(&(tl_shape){2, {side, side}}, offset, tl_of(tensor), type, result);
  }
  if (tensor->ndim != 2)
    return tl_invalid("needs a vector or a matrix, got the shape %s", tl_shape_text(tensor).text);
  tl_tensor *diagonal;
  TL_TRY(tl_diagonal(tensor, offset, 0, 1, &diagonal));
  tl_status status = tl_clone(diagonal, result);
  tl_release(diagonal);
  return status;
}

static tl_status triangle(const tl_tensor *tensor, int64_t offset, tl_opcode keeps,
                          tl_tensor **result) {
  TL_TRY(tl_check_matrices(tensor));
  if (tensor->size == 0) return tl_clone(tensor, result);
  int64_t rows = tensor->lengths[tensor->ndim - 2], columns = tensor->lengths[tensor->ndim - 1];
  tl_type type = {rows + columns < INT32_MAX ? TL_INT32 : TL_INT64, tl_device_of(tensor)};
  tl_scalar first = tl_integer(tl_clamp(offset, -rows, columns)), one = tl_integer(1);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand column = tl_keep(r, tl_sequence(tl_integer(0), one, columns, type, tl_next(r)));
  tl_operand edge = tl_keep(r, tl_sequence(first, one, rows, type, tl_next(r)));
  if (!recipe.status) edge = tl_keep(r, tl_expand_dims(edge.tensor, 1, tl_next(r)));
  tl_operand kept = tl_step2(r, keeps, column, edge);
  return tl_finish(r, tl_step3(r, TL_OP_where, kept, tl_of(tensor), tl_number(tl_boolean(false))),
                   result);
}

tl_status tl_tril(const tl_tensor *tensor, int64_t offset, tl_tensor **result) {
  return triangle(tensor, offset, TL_OP_le, result);
}

tl_status tl_triu(const tl_tensor *tensor, int64_t offset, tl_tensor **result) {
  return triangle(tensor, offset, TL_OP_ge, result);
}
