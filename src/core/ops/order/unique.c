/* The distinct values are those that start a run of equal ones, once all are sorted. */
#include "ops/order/steps.h"

/* NaNs come last, so whatever follows one is another. */
static tl_operand run_starts(tl_recipe *r, tl_operand sorted, bool equal_nan) {
  if (r->status) return sorted;
  int64_t size = sorted.tensor->size;
  tl_operand starts = tl_output_step(r, &(tl_shape){1, {size}}, TL_BOOL, sorted.tensor);
  if (size == 0) return starts;
  tl_operand first = tl_narrow_step(r, starts, 0, 0, 1);
  tl_operand rest = tl_narrow_step(r, starts, 0, 1, size - 1);
  tl_operand earlier = tl_narrow_step(r, sorted, 0, 0, size - 1);
  tl_operand differs = tl_step2(r, TL_OP_ne, tl_narrow_step(r, sorted, 0, 1, size - 1), earlier);
  if (equal_nan && tl_is_float(sorted.tensor->dtype))
    differs = tl_step2(r, TL_OP_band, differs, tl_step2(r, TL_OP_eq, earlier, earlier));
  if (!r->status) r->status = tl_assign(first.tensor, tl_number(tl_boolean(true)));
  if (!r->status) r->status = tl_assign(rest.tensor, differs);
  return starts;
}

static tl_operand at_starts(tl_recipe *r, tl_operand values, tl_operand starts) {
  if (r->status) return values;
  tl_index index = {&(tl_key){0}, &starts.tensor, .count = 1};
  return tl_keep(r, tl_read_index(values.tensor, &index, tl_next(r)));
}

static tl_operand run_lengths(tl_recipe *r, tl_operand starts) {
  if (r->status) return starts;
  tl_operand end = tl_number(tl_integer(starts.tensor->size));
  tl_operand places = tl_keep(r, tl_nonzero(starts.tensor, 0, tl_next(r)));
  return r->status ? places : tl_keep(r, tl_diff(places.tensor, 1, 0, NULL, &end, tl_next(r)));
}

static tl_operand inverse_of(tl_recipe *r, const tl_tensor *tensor, tl_positions order,
                             tl_operand starts) {
  if (r->status) return starts;
  tl_operand runs = tl_keep(r, tl_cumsum(starts.tensor, 0, false, tl_next(r)));
  if (order.origin == 0) runs = tl_step2(r, TL_OP_sub, runs, tl_number(tl_integer(1)));
  tl_shape shape = tl_shape_of(tensor);
  tl_operand inverse = tl_output_step(r, &shape, TL_INT64, tensor);
  tl_operand flat = tl_flat_step(r, inverse);
  if (!r->status) r->status = tl_put_along_axis(flat.tensor, order, runs, 0);
  return inverse;
}

tl_status tl_unique(const tl_tensor *tensor, bool equal_nan, int origin, tl_distinct results) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand sorted = tl_flat_step(r, tl_of(tensor));
  tl_tensor *order = NULL, **wanted = results.firsts || results.inverse ? &order : NULL;
  if (!r->status)
    sorted = tl_keep(
        r, tl_topk(sorted.tensor, tensor->size, 0, TL_ASCENDING, origin, tl_next(r), wanted));
  tl_operand starts = run_starts(r, sorted, equal_nan), nothing = {0};
  tl_operand values = results.values ? at_starts(r, sorted, starts) : nothing;
  tl_operand firsts = results.firsts ? at_starts(r, tl_of(order), starts) : nothing;
  tl_operand counts = results.counts ? tl_stored_step(r, run_lengths(r, starts)) : nothing;
  tl_operand inverse =
      results.inverse ? inverse_of(r, tensor, (tl_positions){order, origin}, starts) : nothing;
  tl_release(order);
  tl_give(r, values, results.values);
  tl_give(r, firsts, results.firsts);
  tl_give(r, inverse, results.inverse);
  tl_give(r, counts, results.counts);
  return tl_discard(r);
}
