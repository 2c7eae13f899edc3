/* Sorting, searching, order statistics and running totals.
 *
 * Values are ordered as numbers, with the two zeros equal and every NaN above infinity. A function
 * that gives or takes positions is told their `origin`, the number of the first: 0 in C, and 1 in
 * Lua. Positions and counts are int64. All of these work on any device. */
#ifndef TLUA_ORDER_API_H
#define TLUA_ORDER_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Sorting ---- */

typedef enum { TL_ASCENDING, TL_DESCENDING } tl_direction;

/* Equal values keep their order, and NaN comes last, in either direction. */
tl_status tl_sort(const tl_tensor *tensor, int axis, tl_direction direction, tl_tensor **result);
tl_status tl_argsort(const tl_tensor *tensor, int axis, tl_direction direction, int origin,
                     tl_tensor **result);

/* The k largest from the top down, with NaN first, or the k smallest from the bottom up. Of equal
 * values the earlier is taken. Either result may be NULL. */
tl_status tl_topk(const tl_tensor *tensor, int64_t k, int axis, tl_direction direction, int origin,
                  tl_tensor **values, tl_tensor **positions);

/* Where tl_unique is to put what it finds. Any may be NULL. */
typedef struct {
  tl_tensor **values;  /* each distinct value, in ascending order */
  tl_tensor **firsts;  /* where each first occurs, counting row-major */
  tl_tensor **inverse; /* for each element of the tensor, and in its shape, which value it is */
  tl_tensor **counts;  /* how often each occurs */
} tl_distinct;

/* With equal_nan, all NaNs are one value. */
tl_status tl_unique(const tl_tensor *tensor, bool equal_nan, int origin, tl_distinct results);

/* ---- Searching ----
 * The two sides are compared in the dtype that the op `lt` would use. */

typedef enum { TL_BEFORE_EQUALS, TL_AFTER_EQUALS } tl_side;

/* Where each value would be inserted to keep an ascending vector in order. If `sorted` has more
 * axes, its rows go with those of the values, whose shape may differ in the last axis alone. */
tl_status tl_searchsorted(tl_operand sorted, tl_operand values, tl_side side, int origin,
                          tl_tensor **result);

/* A mask of the values that equal some member. NaN equals nothing. */
tl_status tl_isin(tl_operand values, tl_operand members, tl_tensor **result);

/* ---- Order statistics ----
 * They interpolate linearly, and give float64 for integers, and NaN if there is a NaN or nothing.
 */

tl_status tl_median(const tl_tensor *tensor, tl_over over, tl_tensor **result);
/* The axes of the fractions, which lie from 0 to 1 and on any device, come first in the result. */
tl_status tl_quantile(const tl_tensor *tensor, const tl_tensor *fractions, tl_over over,
                      tl_tensor **result);

/* ---- Counting ----
 * With weights, which may be NULL and broadcast to the tensor, the result is their float64 sums.
 */

/* A bin holds its lower edge, and the last one its upper edge too. */
typedef struct {
  const tl_tensor *edges; /* a vector on any device that never falls, or NULL for equal bins: */
  int64_t count;
  bool has_range; /* if not, they reach from the least value to the greatest */
  double low, high;
} tl_bins;

/* Values are placed as float64, the dtype of the edges. NaN and those outside are left out. */
tl_status tl_histogram(const tl_tensor *tensor, tl_bins bins, const tl_operand *weights,
                       tl_tensor **counts, tl_tensor **edges);

/* How often each position occurs, from the origin to the greatest, in at least `length` counts. */
tl_status tl_bincount(const tl_tensor *positions, const tl_operand *weights, int64_t length,
                      int origin, tl_tensor **result);

/* ---- Running totals and differences ---- */

/* Integers and bool widen to 64 bits, and floats are carried in float64. With include_initial, the
 * result starts with the total of nothing. */
tl_status tl_cumsum(const tl_tensor *tensor, int axis, bool include_initial, tl_tensor **result);
tl_status tl_cumprod(const tl_tensor *tensor, int axis, bool include_initial, tl_tensor **result);

/* Each element less the one before it, taken `times` times over. First `before` and `after`, which
 * may be NULL, are joined to the tensor's ends; one with no axes is spread over the other axes. */
tl_status tl_diff(const tl_tensor *tensor, int64_t times, int axis, const tl_operand *before,
                  const tl_operand *after, tl_tensor **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
