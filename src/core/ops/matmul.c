/* The matrix product: its shapes and dtypes, and how a batch comes down to runs of matrices. */
#include "ops/matmul.h"
#include "base/local.h"
#include "base/numbers.h"
#include "expr/node.h"
#include "ops/transfer.h"
#include "tensor/geometry.h"

enum { PART_DEPTH = 4096, MOST_PARTS = 256, SMALL_RESULT = 128 * 128 };
enum { HALVES_DEPTH = 128, HALVES_BYTES = 256 << 10 };

tl_status tl_product_dtype(const tl_tensor *a, const tl_tensor *b, tl_dtype *dtype) {
  tl_operand second = tl_of(b);
  *dtype = a->dtype;
  if (a->storage->device != b->storage->device) return tl_bring(&second, tl_device_of(a), NULL);
  if (a->dtype != b->dtype) TL_TRY(tl_promote(a->dtype, b->dtype, dtype));
  if (*dtype == TL_BOOL) *dtype = TL_INT64;
  return TL_OK;
}

static tl_dtype multiplied_in(tl_dtype dtype, tl_device device) {
  if (tl_is_float(dtype)) return device == TL_CPU ? tl_working_dtype(dtype) : dtype;
  return tl_width(dtype) < 4 ? TL_INT32 : dtype;
}

/* The tensor that a pending, plain copy would be made from, if that is laid out as the copy is. */
static const tl_tensor *original_of(const tl_tensor *tensor) {
  const tl_node *node = tl_node_of(tensor);
  const tl_tensor *source = node && !node->call.op ? node->call.arguments[0].tensor : NULL;
  if (!source || tl_is_revoked(tensor) || source->dtype != tensor->dtype ||
      !tl_same_shape(source, node->whole))
    return NULL;
  for (int axis = 0; axis < source->ndim; axis++)
    if (source->lengths[axis] > 1 &&
        tl_strides_of(source)[axis] != tl_strides_of(node->whole)[axis])
      return NULL;
  return source;
}

static const tl_tensor *through_copy(tl_recipe *recipe, const tl_tensor *tensor) {
  const tl_tensor *source = original_of(tensor);
  if (!source) return tensor;
  tl_layout layout;
  tl_layout_of(tensor, &layout);
  layout.offset += source->offset;
  return tl_keep(recipe, tl_view(source, &layout, tl_next(recipe))).tensor;
}

const tl_tensor *tl_factor_step(tl_recipe *recipe, const tl_tensor *tensor, tl_dtype dtype) {
  tensor = tl_cast_step(recipe, tl_of(tensor), multiplied_in(dtype, tl_device_of(tensor))).tensor;
  if (!recipe->status) tensor = through_copy(recipe, tensor);
  if (!recipe->status) recipe->status = tl_eval(tensor);
  return tensor;
}

void tl_add_batch_axis(tl_batch *batch, tl_batch_axis axis) {
  if (axis.length == 1) return;
  if (batch->ndim) {
    tl_batch_axis *outer = &batch->axes[batch->ndim - 1];
    if (outer->out == axis.out * axis.length && outer->a == axis.a * axis.length &&
        outer->b == axis.b * axis.length) {
      axis.length *= outer->length;
      batch->ndim--;
    }
  }
  batch->axes[batch->ndim++] = axis;
}

static tl_status run(const tl_product *product) {
  TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
  tl_count_pass(product->count * product->rows * product->columns);
  return product->out.storage->block ? tl_cuda_multiply(product) : tl_cpu_multiply(product);
}

static tl_status multiply_from(tl_product product, const tl_batch *batch, int axis) {
  if (axis == batch->ndim) return run(&product);
  const tl_batch_axis *along = &batch->axes[axis];
  for (int64_t i = 0, width = tl_width(product.dtype); i < along->length; i++) {
    tl_product part = product;
    part.out.data += i * along->out * width;
    part.a.data += i * along->a * width;
    part.b.data += i * along->b * width;
    TL_TRY(multiply_from(part, batch, axis + 1));
  }
  return TL_OK;
}

/* Matrices that follow each other and share their b are one taller matrix. */
static void join_rows(tl_product *product, tl_batch *batch) {
  const tl_batch_axis *last = &batch->axes[batch->ndim - 1];
  if (last->b) return;
  if (product->rows == 1) {
    product->a.row_stride = last->a;
    product->out.row_stride = last->out;
  }
  if (last->a != product->rows * product->a.row_stride ||
      last->out != product->rows * product->out.row_stride)
    return;
  product->rows *= last->length;
  batch->ndim--;
}

/* The device takes the longest axis, and the others are looped over. */
tl_status tl_multiply_each(tl_product product, tl_batch *batch) {
  if (batch->ndim) join_rows(&product, batch);
  if (batch->ndim) {
    tl_batch_axis *longest = batch->axes;
    for (int axis = 1; axis < batch->ndim; axis++)
      if (batch->axes[axis].length > longest->length) longest = &batch->axes[axis];
    product.count = longest->length;
    product.out.stride = longest->out;
    product.a.stride = longest->a;
    product.b.stride = longest->b;
    *longest = batch->axes[--batch->ndim];
  }
  return multiply_from(product, batch, 0);
}

static int batch_axes(const tl_tensor *tensor) { return tensor->ndim > 2 ? tensor->ndim - 2 : 0; }
static int64_t depth_of(const tl_tensor *a) { return a->lengths[a->ndim - 1]; }

static tl_status result_shape(const tl_tensor *a, const tl_tensor *b, tl_shape *shape) {
  if (a->ndim == 0 || b->ndim == 0)
    return tl_invalid("needs vectors or matrices, got the shapes %s and %s; * multiplies elements",
                      tl_shape_text(a).text, tl_shape_text(b).text);
  if (depth_of(a) != b->lengths[batch_axes(b)])
    return tl_invalid("cannot multiply %s by %s (inner lengths: %" PRId64 " and %" PRId64 ")",
                      tl_shape_text(a).text, tl_shape_text(b).text, depth_of(a),
                      b->lengths[batch_axes(b)]);
  shape->ndim = 0;
  if ((a->ndim > 2 && tl_broadcast_with(shape, a->lengths, batch_axes(a))) ||
      (b->ndim > 2 && tl_broadcast_with(shape, b->lengths, batch_axes(b))))
    return tl_invalid("cannot broadcast the axes before the matrices of %s and %s",
                      tl_shape_text(a).text, tl_shape_text(b).text);
  if (a->ndim > 1) shape->lengths[shape->ndim++] = a->lengths[a->ndim - 2];
  if (b->ndim > 1) shape->lengths[shape->ndim++] = b->lengths[b->ndim - 1];
  return TL_OK;
}

/* The first matrix of each. */
static tl_product first_product(const tl_tensor *a, const tl_tensor *b, const tl_tensor *out) {
  const int64_t *a_strides = tl_strides_of(a) + batch_axes(a);
  const int64_t *b_strides = tl_strides_of(b) + batch_axes(b);
  int64_t columns = b->ndim > 1 ? b->lengths[b->ndim - 1] : 1;
  return (tl_product){tl_matrices_in(out, columns, 1),
                      tl_matrices_in(a, a->ndim > 1 ? a_strides[0] : 0, a_strides[a->ndim > 1]),
                      tl_matrices_in(b, b_strides[0], b->ndim > 1 ? b_strides[1] : 0),
                      .count = 1,
                      .rows = a->ndim > 1 ? a->lengths[a->ndim - 2] : 1,
                      .columns = columns,
                      .depth = depth_of(a),
                      .dtype = out->dtype};
}

static tl_status multiply(const tl_tensor *a, const tl_tensor *b, const tl_tensor *out) {
  tl_product product = first_product(a, b, out);
  int ndim = (int)tl_max(batch_axes(a), batch_axes(b));
  if (ndim == 0) return run(&product);
  tl_batch batch;
  batch.ndim = 0;
  for (int axis = 0; axis < ndim; axis++)
    tl_add_batch_axis(&batch, (tl_batch_axis){out->lengths[axis], tl_strides_of(out)[axis],
                                              tl_broadcast_stride(a, ndim + 2, axis),
                                              tl_broadcast_stride(b, ndim + 2, axis)});
  return tl_multiply_each(product, &batch);
}

/* Each position of the output's first axis gets one part of the sum, and the last part the rest. */
static tl_status multiply_parts(const tl_tensor *a, const tl_tensor *b, const tl_tensor *out) {
  tl_product product = first_product(a, b, out), rest = product;
  int64_t parts = out->lengths[0], width = tl_width(out->dtype);
  product.depth /= parts;
  tl_batch batch = {1,
                    {{parts, tl_strides_of(out)[0], product.depth * product.a.column_stride,
                      product.depth * product.b.row_stride}}};
  rest.depth %= parts;
  rest.adds = true;
  if (rest.depth) rest.a.data += parts * batch.axes[0].a * width;
  if (rest.depth) rest.b.data += parts * batch.axes[0].b * width;
  TL_TRY(tl_multiply_each(product, &batch));
  return rest.depth ? run(&rest) : TL_OK;
}

/* A long sum for a small result is done in many parts, which are accurate and can be shared out. A
 * b that outweighs the rest is done in halves, so that threads share it out as elementwise ops do,
 * and do not fetch it from each other's caches. */
static int64_t count_parts(const tl_tensor *a, const tl_tensor *b) {
  if (a->ndim > 2 || b->ndim > 2 || tl_is_half(a->dtype)) return 1;
  int64_t depth = depth_of(a);
  if (depth < HALVES_DEPTH) return 1;
  int64_t rows = a->size / depth, columns = b->size / depth;
  if (depth >= 2 * PART_DEPTH && (double)rows * (double)columns <= SMALL_RESULT)
    return tl_min(depth / PART_DEPTH, MOST_PARTS);
  bool halves = !b->storage->block && b->ndim == 2 && tl_strides_of(b)[1] == 1 &&
                tl_bytes_of(b) >= HALVES_BYTES && columns >= rows && depth >= 3 * rows;
  return halves ? 2 : 1;
}

/* The sum of two parts is left pending, to fuse with what follows. */
static tl_operand by_parts(tl_recipe *r, const tl_tensor *a, const tl_tensor *b,
                           const tl_layout *layout) {
  tl_shape shape = {layout->ndim + 1, {count_parts(a, b)}};
  for (int axis = 0; axis < layout->ndim; axis++) shape.lengths[axis + 1] = layout->lengths[axis];
  tl_operand parts = tl_keep(r, tl_empty(&shape, tl_type_beside(a, a->dtype), tl_next(r)));
  if (!r->status) r->status = multiply_parts(a, b, parts.tensor);
  if (r->status || shape.lengths[0] > 2)
    return tl_reduce_step(r, TL_SUM, parts, (tl_over){1, false});
  tl_operand first = tl_keep(r, tl_select(parts.tensor, 0, 0, tl_next(r)));
  return tl_step2(r, TL_OP_add, first, tl_keep(r, tl_select(parts.tensor, 0, 1, tl_next(r))));
}

/* A GPU multiplies floats so much faster on cuBLAS that it pays to copy a view with no dense axis.
 */
static const tl_tensor *factor_for_matmul(tl_recipe *r, const tl_tensor *tensor, tl_dtype dtype) {
  tensor = tl_factor_step(r, tensor, dtype);
  if (r->status || !tensor->storage->block || !tl_is_float(dtype) || tensor->ndim < 2)
    return tensor;
  const int64_t *lengths = tensor->lengths + tensor->ndim - 2, *strides = lengths + tensor->ndim;
  tl_matrices matrices = tl_matrices_in(tensor, strides[0], strides[1]);
  if (tl_blas_form_of(&matrices, lengths[0], lengths[1]).leading || tl_may_overlap_itself(tensor))
    return tensor;
  return tl_keep(r, tl_clone(tensor, tl_next(r))).tensor;
}

__attribute__((noinline)) static tl_status matmul_in_steps(const tl_tensor *a, const tl_tensor *b,
                                                           const tl_layout *layout, tl_dtype dtype,
                                                           tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  a = factor_for_matmul(r, a, dtype);
  b = factor_for_matmul(r, b, dtype);
  if (r->status) return tl_discard(r);
  if (count_parts(a, b) > 1)
    return tl_finish(r, tl_cast_step(r, by_parts(r, a, b, layout), dtype), result);
  tl_operand out = tl_keep(r, tl_tensor_new(layout, tl_type_beside(a, a->dtype), tl_next(r)));
  if (!r->status) r->status = multiply(a, b, out.tensor);
  return tl_finish(r, tl_cast_step(r, out, dtype), result);
}

static bool is_ready(const tl_tensor *tensor, tl_dtype dtype) {
  return tensor->dtype == dtype && tl_width(dtype) >= 4 && !tensor->storage->pending &&
         tensor->storage->device == TL_CPU;
}

tl_status tl_matmul_packed(const tl_tensor *a, const tl_tensor *b, tl_room room,
                           tl_tensor **result) {
  tl_shape shape;
  tl_layout layout;
  tl_dtype dtype;
  tl_tensor *made;
  TL_TRY(result_shape(a, b, &shape));
  TL_TRY(tl_product_dtype(a, b, &dtype));
  if (a->size == 0 || b->size == 0)
    return tl_full(&shape, tl_integer(0), tl_type_beside(a, dtype), result);
  TL_TRY(tl_dense_layout(shape.lengths, shape.ndim, NULL, &layout));
  if (!is_ready(a, dtype) || !is_ready(b, dtype) || count_parts(a, b) > 1)
    return matmul_in_steps(a, b, &layout, dtype, result);
  TL_TRY(tl_tensor_in(room, layout.lengths, layout.strides, layout.ndim, dtype, &made));
  return tl_hand_over(multiply(a, b, made), made, result);
}

tl_status tl_matmul(const tl_tensor *a, const tl_tensor *b, tl_tensor **result) {
  return tl_matmul_packed(a, b, (tl_room){0}, result);
}
