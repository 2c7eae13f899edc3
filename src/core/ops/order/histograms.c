/* Counts of values in bins, and of positions. */
#include "base/numbers.h"
#include "ops/order/steps.h"
#include "tensor/geometry.h"
#include "tensor/scalar.h"

#include <math.h>

/* Weights keep their dtype, unless they are weak. */
static const tl_tensor *stored_weights(tl_recipe *r, const tl_tensor *tensor, tl_operand weights) {
  tl_operand like = tl_output_step(r, &(tl_shape){1, {0}}, TL_FLOAT64, tensor);
  tl_operand pair[] = {like, weights};
  if (!weights.tensor || weights.weak || tl_device_of(weights.tensor) != tl_device_of(tensor))
    tl_match_steps(r, TL_OP_add, pair);
  if (r->status) return NULL;
  tl_shape shape = tl_shape_of(tensor);
  if (pair[1].tensor->ndim > tensor->ndim ||
      !tl_broadcasts_to(pair[1].tensor, shape.lengths, shape.ndim)) {
    r->status = tl_invalid("weights of the shape %s do not go with values of the shape %s",
                           tl_shape_text(pair[1].tensor).text, tl_shape_text(tensor).text);
    return NULL;
  }
  return tl_stored_step(r, tl_keep(r, tl_broadcast_to(pair[1].tensor, &shape, tl_next(r)))).tensor;
}

/* How many edges each value has reached, but that the last edge belongs to the last bin. */
static tl_operand edges_reached(tl_recipe *r, tl_operand values, const tl_tensor *edges) {
  tl_operand last = tl_narrow_step(r, tl_of(edges), 0, edges->size - 1, 1);
  values = tl_cast_step(r, values, TL_FLOAT64);
  if (r->status) return values;
  tl_operand reached =
      tl_keep(r, tl_searchsorted(tl_of(edges), values, TL_AFTER_EQUALS, 0, tl_next(r)));
  return tl_step3(r, TL_OP_where, tl_step2(r, TL_OP_eq, values, last),
                  tl_number(tl_integer(edges->size - 1)), reached);
}

/* Values outside the bins go to a total at either end, which is then dropped. */
static void add_weights(tl_recipe *r, const tl_counting *job, tl_operand places) {
  int64_t bins = job->totals->size, spare = job->edges != NULL;
  tl_type type = tl_type_beside(job->totals, TL_FLOAT64);
  tl_operand totals =
      tl_keep(r, tl_full(&(tl_shape){1, {bins + 2 * spare}}, tl_real(0), type, tl_next(r)));
  tl_operand weights = tl_cast_step(r, tl_flat_step(r, tl_of(job->weights)), TL_FLOAT64);
  tl_operand inside = tl_narrow_step(r, totals, 0, spare, bins);
  tl_positions positions = {places.tensor, (int)job->origin};
  if (!r->status) r->status = tl_index_add(totals.tensor, positions, weights, 0);
  if (!r->status) r->status = tl_assign(job->totals, inside);
}

static void add_ones(tl_recipe *r, const tl_counting *job, tl_operand places) {
  places = tl_stored_step(r, tl_cast_step(r, places, TL_INT64));
  int64_t origin = job->edges ? 1 : job->origin;
  if (!r->status) r->status = tl_assign(job->totals, tl_number(tl_integer(0)));
  if (!r->status)
    r->status = tl_ordering_of(job->totals)->tally(places.tensor, origin, job->totals);
}

static tl_status count_in_steps(const tl_counting *job) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand places = tl_flat_step(r, tl_of(job->source));
  if (job->edges) places = edges_reached(r, places, job->edges);
  if (!r->status) (job->weights ? add_weights : add_ones)(r, job, places);
  return tl_discard(r);
}

/* The job comes with its source, which is stored, and its edges or origin. */
static tl_operand count(tl_recipe *r, tl_counting job, const tl_operand *weights, int64_t bins) {
  if (r->status) return (tl_operand){0};
  if (weights) job.weights = stored_weights(r, job.source, *weights);
  tl_operand totals =
      tl_output_step(r, &(tl_shape){1, {bins}}, weights ? TL_FLOAT64 : TL_INT64, job.source);
  if (r->status) return totals;
  job.totals = totals.tensor;
  const tl_ordering *ordering = tl_ordering_of(job.source);
  r->status = job.source->size == 0 ? tl_assign(job.totals, tl_number(tl_integer(0)))
              : ordering->count     ? ordering->count(&job)
                                    : count_in_steps(&job);
  return totals;
}

static double extreme(tl_recipe *r, tl_reduction end, const tl_tensor *values) {
  tl_scalar found = tl_scalar_step(r, end, tl_of(values));
  return values->dtype == TL_UINT64 ? (double)(uint64_t)found.integer : tl_as_double(found);
}

static tl_operand equal_edges(tl_recipe *r, const tl_tensor *values, tl_bins bins) {
  if (!bins.has_range) {
    bins.low = values->size ? extreme(r, TL_MIN, values) : 0;
    bins.high = values->size ? extreme(r, TL_MAX, values) : 1;
  }
  if (!r->status && !(bins.low <= bins.high && isfinite(bins.high - bins.low)))
    r->status = tl_invalid(bins.has_range ? "the range must be finite and not fall, got %g to %g"
                                          : "the values reach from %g to %g; give a finite range",
                           bins.low, bins.high);
  if (r->status) return (tl_operand){0};
  double margin = bins.low == bins.high ? 0.5 : 0;
  return tl_keep(r, tl_linspace(bins.low - margin, bins.high + margin, bins.count + 1,
                                tl_type_beside(values, TL_FLOAT64), tl_next(r)));
}

/* They are checked where they are, and the result is always a copy. */
static tl_operand given_edges(tl_recipe *r, const tl_tensor *values, const tl_tensor *given) {
  tl_operand edges = tl_keep(r, tl_astype(given, TL_FLOAT64, tl_next(r)));
  tl_operand lower = tl_narrow_step(r, edges, 0, 0, given->size - 1);
  tl_operand upper = tl_narrow_step(r, edges, 0, 1, given->size - 1);
  if (!tl_scalar_step(r, TL_ALL, tl_step2(r, TL_OP_le, lower, upper)).integer && !r->status)
    r->status = tl_invalid("each edge must be at least the one before it");
  return tl_stored_step(r, tl_device_step(r, edges, tl_device_of(values)));
}

static tl_status check_bins(tl_bins bins) {
  if (bins.edges && bins.has_range) return tl_invalid("takes edges or a range, not both");
  if (bins.edges && (bins.edges->ndim != 1 || bins.edges->size < 2))
    return tl_invalid("the edges must be a vector of two or more, got the shape %s",
                      tl_shape_text(bins.edges).text);
  if (!bins.edges && (bins.count < 1 || bins.count >= TL_MAX_SIZE))
    return tl_invalid("cannot make %" PRId64 " bins", bins.count);
  return TL_OK;
}

tl_status tl_histogram(const tl_tensor *tensor, tl_bins bins, const tl_operand *weights,
                       tl_tensor **counts, tl_tensor **edges) {
  TL_TRY(check_bins(bins));
  tl_recipe recipe = {0}, *r = &recipe;
  const tl_tensor *values = tl_stored_step(r, tl_of(tensor)).tensor;
  if (r->status) return tl_discard(r);
  tl_operand made = bins.edges ? given_edges(r, values, bins.edges) : equal_edges(r, values, bins);
  tl_counting job = {.source = values, .edges = made.tensor, .has_equal_bins = !bins.edges};
  tl_operand totals = count(r, job, weights, bins.edges ? bins.edges->size - 1 : bins.count);
  tl_give(r, totals, counts);
  tl_give(r, made, edges);
  return tl_discard(r);
}

/* How many bins the positions need. */
static int64_t reach_of(tl_recipe *r, tl_operand positions, int origin) {
  if (r->status || positions.tensor->size == 0) return 0;
  int64_t low = tl_scalar_step(r, TL_MIN, positions).integer;
  uint64_t high = (uint64_t)tl_scalar_step(r, TL_MAX, positions).integer;
  if (r->status) return 0;
  if (low < origin && (low >= 0 || positions.tensor->dtype != TL_UINT64))
    r->status = tl_invalid("positions count from %d, got %" PRId64, origin, low);
  else if (high >= (uint64_t)TL_MAX_SIZE)
    r->status = tl_invalid("the position %" PRIu64 " is too large (the limit is 2^58)", high);
  return r->status ? 0 : (int64_t)high - origin + 1;
}

tl_status tl_bincount(const tl_tensor *positions, const tl_operand *weights, int64_t length,
                      int origin, tl_tensor **result) {
  if (positions->size && tl_kind_of(positions->dtype) != TL_INTEGER)
    return tl_invalid("needs integers, not %s; use astype to convert",
                      tl_dtype_name(positions->dtype));
  if (length < 0) return tl_invalid("the least length cannot be %" PRId64, length);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand stored = tl_stored_step(r, tl_of(positions));
  int64_t bins = tl_max(reach_of(r, stored, origin), length);
  tl_counting job = {.source = stored.tensor, .origin = origin};
  return tl_finish(r, count(r, job, weights, bins), result);
}
