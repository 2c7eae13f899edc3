/* A source that is pending, strided or of another dtype takes no memory besides the result's. */
#include "ops/rows.h"
#include "expr/evaluate.h"
#include "expr/node.h"
#include "ops/matmul.h"

static bool lies_as(const tl_tensor *tensor, const tl_layout *layout) {
  for (int axis = 0; axis < tensor->ndim; axis++)
    if (tensor->lengths[axis] > 1 && tl_strides_of(tensor)[axis] != layout->strides[axis])
      return false;
  return true;
}

static bool is_pending_copy(const tl_tensor *tensor, tl_dtype dtype) {
  const tl_node *node = tl_node_of(tensor);
  if (!node || tl_is_revoked(tensor) || node->call.op || tensor->dtype != dtype) return false;
  const tl_tensor *original = node->call.arguments[0].tensor;
  return original && original->dtype == dtype;
}

tl_operand tl_rows_step(tl_recipe *r, const tl_tensor *source, const tl_layout *layout,
                        tl_dtype dtype, const char **values) {
  if (!r->status && is_pending_copy(source, dtype)) source = tl_factor_step(r, source, dtype);
  if (r->status) return tl_of(NULL);
  bool is_ready = source->dtype == dtype && !tl_is_pending(source) && lies_as(source, layout);
  tl_call copy = tl_copy_call(source, dtype);
  tl_operand made =
      tl_keep(r, is_ready ? tl_tensor_new(layout, tl_type_beside(source, dtype), tl_next(r))
                          : tl_compute_now(&copy, layout, tl_next(r)));
  if (!r->status) *values = tl_element_at(is_ready ? source : made.tensor, 0);
  return made;
}
