/* Eigenvalues and singular values. Reflections reduce the matrix to two bands, LAPACK solves those
 * in float64, and the reflections carry its vectors back. */
#include "base/local.h"
#include "cpu/lapack.h"
#include "cpu/linalg.h"

#include <math.h>

static tl_band_problem take_problem(tl_desk *desk, int64_t n, int squares) {
  double row = (double)n * sizeof(double), square = row * (double)n;
  tl_band_problem problem = {.size = (int)n};
  problem.bands.diagonal = tl_desk_bytes(desk, row);
  problem.bands.beside = tl_desk_bytes(desk, row);
  if (squares > 0) problem.left = tl_desk_bytes(desk, square);
  if (squares > 1) problem.right_transposed = tl_desk_bytes(desk, square);
  problem.work = tl_desk_bytes(desk, 8 * row + 8 * sizeof(double) + 1.5 * squares * square);
  problem.integers = tl_desk_bytes(desk, (double)(8 * n + 8) * sizeof(int));
  return problem;
}

static tl_panel take_with_spare_rows(tl_desk *desk, int64_t rows, int64_t columns) {
  tl_panel panel = tl_desk_panel(desk, rows + TL_SPARE_ROWS, columns);
  if (desk->memory) tl_clear_panel(tl_panel_rows(panel, rows, panel.rows));
  panel.rows = rows;
  return panel;
}

static void store_values(const tl_desk *desk, const tl_band_problem *problem, int exponent) {
  for (int64_t i = 0; i < problem->size; i++) {
    double value = problem->bands.diagonal[i];
    tl_panel_set(&desk->results[0], i, 0, exponent ? ldexp(value, exponent) : value);
  }
}

static tl_panel column_major(double *square, int64_t n) {
  return (tl_panel){(char *)square, n, n, sizeof *square, n * (int64_t)sizeof *square};
}

/* Puts LAPACK's vectors in the corner of an identity. */
static void load_vectors(const tl_desk *desk, tl_panel to, tl_panel square) {
  tl_clear_panel(to);
  desk->algebra.kernels->copy_doubles(&to, &square);
  for (int64_t i = square.rows; i < to.columns; i++) tl_panel_set(&to, i, i, 1);
}

static tl_verdict eigh(tl_desk *desk) {
  const tl_algebra *algebra = &desk->algebra;
  int64_t n = desk->a.rows;
  bool wants_vectors = desk->results[1].data;
  tl_panel a = take_with_spare_rows(desk, n, n), sums = tl_desk_panel(desk, 3, n + TL_SPARE_ROWS);
  tl_reflections q = tl_desk_reflections(desk, n - 1, n);
  tl_reflection_scratch scratch = tl_desk_reflection_scratch(desk, n, n);
  tl_band_problem problem = take_problem(desk, n, wants_vectors);
  if (!desk->memory) return TL_SOLVED;
  int exponent;
  tl_load_panel(algebra, a, tl_panel_transposed(desk->a));
  tl_clear_below_diagonal(a);
  if (!algebra->kernels->normalise(&a, &exponent)) return TL_NOT_FINITE;
  tl_clear_panel(q.vectors);
  tl_clear_panel(sums);
  algebra->kernels->tridiagonalise(&a, problem.bands, &q, &sums, algebra->interrupt_flag);
  if (tl_is_raised(algebra->interrupt_flag) || !tl_tridiagonal_eigh(&problem))
    return TL_NOT_CONVERGED;
  store_values(desk, &problem, exponent);
  if (!wants_vectors) return TL_SOLVED;
  load_vectors(desk, a, column_major(problem.left, n));
  tl_reflect_panel(algebra, &q, TL_BY_Q, a, &scratch);
  tl_store_panel(algebra, desk->results[1], a);
  return TL_SOLVED;
}

/* The scratch for an SVD. A wide matrix is transposed, and one that is then tall starts with QR,
 * which leaves only a square to reduce. */
typedef struct {
  bool is_wide, is_tall;
  tl_panel a, reduced, sums, u;
  tl_reflections first, left, right;
  tl_reflection_scratch scratch;
  tl_band_problem problem;
} svd_parts;

static void take_svd_parts(tl_desk *desk, svd_parts *p) {
  int64_t m = tl_max(desk->a.rows, desk->a.columns), n = tl_min(desk->a.rows, desk->a.columns);
  bool wants_vectors = desk->results[1].data;
  p->is_wide = desk->a.columns > desk->a.rows;
  p->is_tall = m >= 2 * n && m > TL_REFLECTION_BLOCK;
  int64_t u_columns = p->is_wide ? desk->results[2].rows : desk->results[1].columns;
  p->a = p->reduced = take_with_spare_rows(desk, m, n);
  if (p->is_tall) p->reduced.rows = n;
  p->u = u_columns > n ? tl_desk_panel(desk, m, u_columns) : p->a;
  p->sums = tl_desk_panel(desk, 3, p->reduced.rows + TL_SPARE_ROWS);
  p->first = tl_desk_reflections(desk, p->is_tall ? n : 0, m);
  p->left = tl_desk_reflections(desk, n, p->reduced.rows);
  p->right = tl_desk_reflections(desk, n - 1, n);
  p->scratch = tl_desk_reflection_scratch(desk, n, p->u.columns);
  p->problem = take_problem(desk, n, wants_vectors ? 2 : 0);
}

static void reduce_to_bands(const tl_algebra *algebra, const svd_parts *p) {
  if (p->is_tall) {
    tl_factor_qr(algebra, p->a, &p->first, &p->scratch);
    tl_clear_below_diagonal(tl_panel_rows(p->a, 0, p->reduced.rows + TL_SPARE_ROWS));
  }
  tl_clear_panel(p->left.vectors);
  tl_clear_panel(p->right.vectors);
  tl_clear_panel(p->sums);
  algebra->kernels->bidiagonalise(&p->reduced, p->problem.bands, &p->left, &p->right, &p->sums,
                                  algebra->interrupt_flag);
}

static void store_singular_vectors(const tl_desk *desk, const svd_parts *p) {
  const tl_algebra *algebra = &desk->algebra;
  int64_t n = p->problem.size;
  tl_panel v = tl_panel_rows(p->a, 0, n), u = p->u;
  load_vectors(desk, v, tl_panel_transposed(column_major(p->problem.right_transposed, n)));
  tl_reflect_panel(algebra, &p->right, TL_BY_Q, v, &p->scratch);
  tl_store_panel(algebra, desk->results[p->is_wide ? 1 : 2],
                 p->is_wide ? v : tl_panel_transposed(v));
  load_vectors(desk, u, column_major(p->problem.left, n));
  tl_reflect_panel(algebra, &p->left, TL_BY_Q, p->is_tall ? tl_panel_square(u, 0, n) : u,
                   &p->scratch);
  tl_reflect_panel(algebra, &p->first, TL_BY_Q, u, &p->scratch);
  tl_store_panel(algebra, desk->results[p->is_wide ? 2 : 1],
                 p->is_wide ? tl_panel_transposed(u) : u);
}

static tl_verdict svd(tl_desk *desk) {
  const tl_algebra *algebra = &desk->algebra;
  bool is_wide = desk->a.columns > desk->a.rows;
  int factor = is_wide ? 2 : 1;
  if (tl_suits_stretches(desk, factor, is_wide)) return tl_in_stretches(desk, svd, factor, is_wide);
  svd_parts parts;
  take_svd_parts(desk, &parts);
  if (!desk->memory) return TL_SOLVED;
  int exponent;
  tl_load_panel(algebra, parts.a, parts.is_wide ? tl_panel_transposed(desk->a) : desk->a);
  if (!algebra->kernels->normalise(&parts.a, &exponent)) return TL_NOT_FINITE;
  reduce_to_bands(algebra, &parts);
  if (tl_is_raised(algebra->interrupt_flag) || !tl_bidiagonal_svd(&parts.problem))
    return TL_NOT_CONVERGED;
  store_values(desk, &parts.problem, exponent);
  if (desk->results[1].data) store_singular_vectors(desk, &parts);
  return TL_SOLVED;
}

const tl_linalg_method tl_eigh_method = {eigh, NULL}, tl_svd_method = {svd, NULL};
