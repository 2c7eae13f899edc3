/* Rank, pseudo-inverse and least squares, as recipes around the singular values. */
#include "base/numbers.h"
#include "ops/factorise.h"
#include "ops/recipe.h"
#include "ops/reduce.h"
#include "tensor/geometry.h"

#include <float.h>
#include <math.h>

static tl_over last_axis(tl_operand tensor, bool keepdims) {
  return (tl_over){tensor.tensor ? 1U << (tensor.tensor->ndim - 1) : 0, keepdims};
}

/* Adds an axis with this many after it. */
static tl_operand with_axis(tl_recipe *r, tl_operand tensor, int after) {
  if (r->status) return tensor;
  return tl_keep(r, tl_expand_dims(tensor.tensor, tensor.tensor->ndim - after, tl_next(r)));
}

/* For a step that has stored several results from tl_next on. Returns the place of the first. */
static tl_tensor **keep_several(tl_recipe *r, int count, tl_status status) {
  tl_tensor **first = tl_next(r);
  r->status = status;
  if (!status) r->count += count;
  return first;
}

/* A checked call. Its recipe has the matrices in their working dtype, and the tolerance. */
typedef struct {
  tl_recipe recipe;
  tl_shape batch;
  tl_dtype dtype;
  tl_operand a, rtol;
} problem;

/* The Array API's rule would drop real columns from a float32 fit of many rows, and from 2^23 rows
 * all of them. A fit goes in stretches, so its rounding does not grow with the rows. */
static double default_rtol(const tl_tensor *a, tl_dtype dtype, bool is_fit) {
  enum { STRETCH = 512 };
  int64_t rows = a->lengths[a->ndim - 2], columns = a->lengths[a->ndim - 1];
  int64_t side = tl_max(rows, columns);
  if (dtype == TL_FLOAT64) return (double)side * DBL_EPSILON;
  if (is_fit) side = tl_max(tl_min(rows, columns), tl_min(side, STRETCH));
  return (double)side * FLT_EPSILON;
}

static tl_status begin(problem *p, const tl_tensor *a, const tl_tensor *b, const tl_operand *rtol) {
  TL_TRY(tl_check_system(a, b, &p->batch, &p->dtype));
  const tl_tensor *several = rtol ? rtol->tensor : NULL;
  if (several && (several->ndim > p->batch.ndim ||
                  !tl_broadcasts_to(several, p->batch.lengths, p->batch.ndim)))
    return tl_invalid("cannot broadcast an rtol of shape %s to the batch %s",
                      tl_shape_text(several).text,
                      tl_list_text(p->batch.lengths, p->batch.ndim).text);
  tl_recipe *r = &p->recipe;
  *r = (tl_recipe){0};
  p->rtol = rtol ? *rtol : tl_constant(default_rtol(a, p->dtype, b));
  if (rtol && !tl_scalar_step(r, TL_ALL, tl_step2(r, TL_OP_ge, *rtol, tl_constant(0))).integer &&
      !r->status)
    r->status = tl_invalid("rtol must not be negative or NaN");
  if (tl_discard(r)) return r->status;
  if (several) p->rtol = with_axis(r, p->rtol, 0);
  p->a = tl_cast_step(r, tl_of(a), tl_working_dtype(p->dtype));
  return TL_OK;
}

static tl_operand singular_values(tl_recipe *r, tl_operand a) {
  return r->status ? a : tl_keep(r, tl_svdvals(a.tensor, tl_next(r)));
}

/* Which of the singular values count. The first is the largest. */
static tl_operand significant(tl_recipe *r, tl_operand values, tl_operand rtol) {
  if (r->status) return values;
  const tl_tensor *all = values.tensor;
  tl_operand largest = tl_keep(
      r, tl_narrow(all, all->ndim - 1, 0, tl_min(all->lengths[all->ndim - 1], 1), tl_next(r)));
  return tl_step2(r, TL_OP_gt, values, tl_step2(r, TL_OP_mul, largest, rtol));
}

tl_status tl_matrix_rank(const tl_tensor *a, const tl_operand *rtol, tl_tensor **rank) {
  problem p;
  TL_TRY(begin(&p, a, NULL, rtol));
  tl_recipe *r = &p.recipe;
  tl_operand counted = significant(r, singular_values(r, p.a), p.rtol);
  return tl_finish(r, tl_reduce_step(r, TL_SUM, counted, last_axis(counted, false)), rank);
}

/* The pseudo-inverse of a, times b if there is one. U' goes first, which keeps the residual small.
 */
static tl_status apply_inverse(const tl_tensor *a, const tl_tensor *b, tl_operand rtol,
                               tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_tensor **svd = keep_several(r, 3, tl_svd(a, false, tl_next(r)));
  tl_operand values = tl_of(svd[1]), right = tl_transposed_step(r, tl_of(svd[0]));
  tl_operand left = tl_of(svd[2]), *scaled = b ? &right : &left;
  if (b) right = tl_matmul_step(r, right, tl_of(b));
  values = tl_step3(r, TL_OP_where, significant(r, values, rtol), values, tl_constant(INFINITY));
  *scaled = tl_step2(r, TL_OP_div, *scaled, with_axis(r, values, 0));
  return tl_finish(r, tl_matmul_step(r, tl_transposed_step(r, left), right), result);
}

tl_status tl_pinv(const tl_tensor *a, const tl_operand *rtol, tl_tensor **inverse) {
  problem p;
  TL_TRY(begin(&p, a, NULL, rtol));
  tl_recipe *r = &p.recipe;
  tl_operand wide = {0};
  if (!r->status) wide = tl_keep(r, apply_inverse(p.a.tensor, NULL, p.rtol, tl_next(r)));
  return tl_finish(r, tl_cast_step(r, wide, p.dtype), inverse);
}

static tl_status sum_residuals(tl_operand a, tl_operand x, tl_operand b, tl_tensor **result) {
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand squares =
      tl_step1(r, TL_OP_square, tl_step2(r, TL_OP_sub, tl_matmul_step(r, a, x), b));
  tl_over rows = {last_axis(squares, false).axes >> 1, false};
  return tl_finish(r, tl_reduce_step(r, TL_SUM, squares, rows), result);
}

static tl_operand without_last_axis(tl_recipe *r, tl_operand tensor) {
  if (r->status) return tensor;
  return tl_keep(r, tl_squeeze(tensor.tensor, last_axis(tensor, false).axes, tl_next(r)));
}

/* At full rank no singular vectors are needed. With an rtol of 0, a triangle that seems to have it
 * may still turn out singular. */
static tl_status solve_reduced(tl_tensor *const system[2], bool is_determined, tl_operand rtol,
                               tl_tensor **x) {
  tl_status status = TL_INVALID;
  if (is_determined)
    status = tl_solve_triangular(system[0], system[1], (tl_triangular){.upper = true}, x);
  return status == TL_INVALID ? apply_inverse(system[0], system[1], rtol, x) : status;
}

/* QR first makes a tall system square. */
tl_status tl_lstsq(const tl_tensor *a, const tl_tensor *b, const tl_operand *rtol,
                   tl_tensor *results[4]) {
  problem p;
  TL_TRY(begin(&p, a, b, rtol));
  tl_recipe *r = &p.recipe;
  tl_operand sides = tl_cast_step(r, tl_of(b), tl_working_dtype(p.dtype));
  if (b->ndim == 1) sides = with_axis(r, sides, 0);
  if (r->status) return tl_discard(r);
  tl_tensor **reduced =
      keep_several(r, 2, tl_triangulate_system(p.a.tensor, sides.tensor, tl_next(r)));
  tl_operand values = singular_values(r, tl_of(reduced[0]));
  tl_operand counted = significant(r, values, p.rtol);
  bool is_determined = a->lengths[a->ndim - 2] >= a->lengths[a->ndim - 1] &&
                       tl_scalar_step(r, TL_ALL, counted).integer;
  if (r->status) return tl_discard(r);
  tl_operand x = tl_keep(r, solve_reduced(reduced, is_determined, p.rtol, tl_next(r)));
  if (r->status) return tl_discard(r);
  tl_operand residuals = tl_keep(r, sum_residuals(p.a, x, sides, tl_next(r)));
  if (b->ndim == 1) x = without_last_axis(r, x), residuals = without_last_axis(r, residuals);
  tl_operand rank = tl_reduce_step(r, TL_SUM, counted, last_axis(counted, false));
  tl_operand all[] = {x, residuals, rank, values};
  for (int i = 0; i < 4; i++) all[i] = i == 2 ? rank : tl_cast_step(r, all[i], p.dtype);
  for (int i = 0; i < 4 && !r->status; i++) results[i] = tl_retain((tl_tensor *)all[i].tensor);
  return tl_discard(r);
}
