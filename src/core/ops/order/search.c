/* Searches among sorted values, and tests of membership. */
#include "ops/order/steps.h"

#include <string.h>

/* In a row with nothing, every value has the same answer. */
static tl_operand search(tl_recipe *r, tl_operand sorted, tl_operand values, tl_search_kind kind,
                         int origin) {
  if (r->status) return values;
  tl_shape shape = tl_shape_of(values.tensor);
  tl_type type = tl_type_beside(values.tensor, kind == TL_FIND_EQUAL ? TL_BOOL : TL_INT64);
  if (!sorted.tensor->size || !values.tensor->size) {
    tl_scalar answer = kind == TL_FIND_EQUAL ? tl_boolean(false) : tl_integer(origin);
    return tl_keep(r, tl_full(&shape, answer, type, tl_next(r)));
  }
  tl_operand found = tl_output_step(r, &shape, type.dtype, values.tensor);
  sorted = tl_stored_step(r, sorted);
  values = tl_stored_step(r, values);
  if (r->status) return found;
  int64_t length = sorted.tensor->lengths[sorted.tensor->ndim - 1];
  int64_t rows = sorted.tensor->size / length;
  tl_searching job = {
      sorted.tensor, values.tensor, found.tensor,
      rows,          length,        values.tensor->size / rows,
      origin,        kind,          tl_coding_of(values.tensor->dtype, false, false)};
  r->status = tl_ordering_of(found.tensor)->search(&job);
  return found;
}

static tl_status check_rows(const tl_tensor *sorted, const tl_tensor *values) {
  if (sorted->ndim == 0) return tl_invalid("needs a sorted vector, got a single value");
  size_t leading = (sorted->ndim - 1U) * sizeof(int64_t);
  if (!leading ||
      (sorted->ndim == values->ndim && memcmp(sorted->lengths, values->lengths, leading) == 0))
    return TL_OK;
  return tl_invalid("sorted rows of the shape %s do not go with values of the shape %s, which may "
                    "differ in the last axis alone",
                    tl_shape_text(sorted).text, tl_shape_text(values).text);
}

tl_status tl_searchsorted(tl_operand sorted, tl_operand values, tl_side side, int origin,
                          tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand pair[] = {sorted, values};
  tl_match_steps(r, TL_OP_lt, pair);
  if (!r->status) r->status = check_rows(pair[0].tensor, pair[1].tensor);
  tl_search_kind kind = side == TL_AFTER_EQUALS ? TL_COUNT_UP_TO : TL_COUNT_BELOW;
  return tl_finish(r, search(r, pair[0], pair[1], kind, origin), result);
}

tl_status tl_isin(tl_operand values, tl_operand members, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand pair[] = {values, members};
  tl_match_steps(r, TL_OP_lt, pair);
  tl_operand sorted = tl_flat_step(r, pair[1]);
  if (!r->status) sorted = tl_keep(r, tl_sort(sorted.tensor, 0, TL_ASCENDING, tl_next(r)));
  return tl_finish(r, search(r, sorted, pair[0], TL_FIND_EQUAL, 0), result);
}
