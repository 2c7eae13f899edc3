/* The methods that take a fixed number of steps: LU, Cholesky, QR, and what they solve. */
#include "cpu/linalg.h"

#include <math.h>

static tl_panel diagonal_of(const tl_desk *desk, tl_panel square) {
  return (tl_panel){square.data, square.rows, 1, square.down + square.across, desk->width};
}

static void load_reordered(const tl_desk *desk, tl_panel x, const int64_t *order) {
  if (!desk->has_b) tl_clear_panel(x);
  for (int64_t i = 0; i < x.rows; i++) {
    if (!desk->has_b) {
      tl_panel_set(&x, i, order[i], 1);
      continue;
    }
    tl_panel to = tl_panel_rows(x, i, i + 1), from = tl_panel_rows(desk->b, order[i], order[i] + 1);
    desk->algebra.kernels->copy(&to, &from, true);
  }
}

static tl_verdict solve(tl_desk *desk) {
  const tl_algebra *algebra = &desk->algebra;
  int64_t n = desk->a.rows;
  tl_panel factors = tl_desk_panel(desk, n, n);
  tl_panel x = tl_desk_panel(desk, n, desk->results[0].columns);
  int64_t *order = tl_desk_bytes(desk, (double)n * sizeof *order);
  if (!desk->memory) return TL_SOLVED;
  if (!desk->is_same_a) {
    tl_load_panel(algebra, factors, desk->a);
    tl_factor_lu(algebra, factors, order);
    if (algebra->kernels->is_singular(&factors)) return TL_SINGULAR;
  }
  load_reordered(desk, x, order);
  tl_divide_panel(algebra, (tl_triangle){factors, .unit_diagonal = true}, x);
  tl_divide_panel(algebra, (tl_triangle){factors, .upper = true}, x);
  tl_store_panel(algebra, desk->results[0], x);
  return TL_SOLVED;
}

static bool solve_in_lockstep(const tl_desk *desk, tl_lockstep *lanes) {
  return desk->algebra.kernels->solve_in_lockstep(lanes);
}

static bool solve_triangular_in_lockstep(const tl_desk *desk, tl_lockstep *lanes) {
  return desk->algebra.kernels->solve_triangular_in_lockstep(lanes);
}

static tl_verdict solve_triangular(tl_desk *desk) {
  tl_panel x = tl_desk_panel(desk, desk->b.rows, desk->b.columns);
  if (!desk->memory) return TL_SOLVED;
  tl_panel diagonal = diagonal_of(desk, desk->a);
  for (int64_t i = 0; i < x.rows && !desk->unit_diagonal; i++)
    if (tl_panel_get(&diagonal, i, 0) == 0) return TL_SINGULAR;
  tl_load_panel(&desk->algebra, x, desk->b);
  tl_divide_panel(&desk->algebra, (tl_triangle){desk->a, desk->upper, desk->unit_diagonal}, x);
  tl_store_panel(&desk->algebra, desk->results[0], x);
  return TL_SOLVED;
}

/* Moves a power of two from a value that is far from 1 to a sum of exponents. */
static double within_range(double value, double *exponent) {
  if ((fabs(value) > 0x1p-500 && fabs(value) < 0x1p500) || !isfinite(value)) return value;
  int moved;
  value = frexp(value, &moved);
  *exponent += moved;
  return value;
}

/* From a column of pivots, for the matrix this many after the desk's. */
static void store_determinant(const tl_desk *desk, int64_t later, tl_panel pivots, double product) {
  double exponent = 0;
  for (int64_t i = 0; i < pivots.rows; i++)
    product =
        within_range(product * within_range(tl_panel_get(&pivots, i, 0), &exponent), &exponent);
  if (product == 0) product = 0; /* and not -0 */
  const tl_panel *results = desk->results;
  if (results[1].data) {
    tl_panel_set(&results[0], later, 0, product > 0 ? 1 : product < 0 ? -1 : product);
    tl_panel_set(&results[1], later, 0, log(fabs(product)) + exponent * M_LN2);
  } else {
    tl_panel_set(&results[0], later, 0, exponent ? scalbln(product, (long)exponent) : product);
  }
}

static tl_verdict det(tl_desk *desk) {
  int64_t n = desk->a.rows;
  tl_panel factors = tl_desk_panel(desk, n, n);
  int64_t *order = tl_desk_bytes(desk, (double)n * sizeof *order);
  if (!desk->memory) return TL_SOLVED;
  tl_load_panel(&desk->algebra, factors, desk->a);
  int64_t swaps = tl_factor_lu(&desk->algebra, factors, order);
  store_determinant(desk, 0, diagonal_of(desk, factors), swaps % 2 ? -1 : 1);
  return TL_SOLVED;
}

static bool det_in_lockstep(const tl_desk *desk, tl_lockstep *lanes) {
  const tl_linalg_kernels *kernels = desk->algebra.kernels;
  double room[TL_MOST_LANES][TL_LOCKSTEP_SIDE];
  tl_panel pivots = lanes->result.first =
      (tl_panel){NULL, desk->a.rows, 1, desk->width, desk->width};
  for (int lane = 0; lane < kernels->lanes; lane++) lanes->result.starts[lane] = (char *)room[lane];
  bool is_done = kernels->pivots_in_lockstep(lanes);
  for (int lane = 0; lane < kernels->lanes; lane++) {
    pivots.data = (char *)room[lane];
    lanes->result.starts[lane] = NULL;
    if (is_done) store_determinant(desk, lane, pivots, 1);
  }
  return is_done;
}

static tl_verdict cholesky(tl_desk *desk) {
  tl_panel factor = tl_desk_panel(desk, desk->a.rows, desk->a.rows);
  if (!desk->memory) return TL_SOLVED;
  tl_load_panel(&desk->algebra, factor, desk->upper ? desk->a : tl_panel_transposed(desk->a));
  if (!tl_factor_cholesky(&desk->algebra, factor)) return TL_NOT_DEFINITE;
  tl_clear_below_diagonal(factor);
  tl_store_panel(&desk->algebra, desk->results[0],
                 desk->upper ? factor : tl_panel_transposed(factor));
  return TL_SOLVED;
}

static bool cholesky_in_lockstep(const tl_desk *desk, tl_lockstep *lanes) {
  if (!desk->upper) {
    lanes->a.first = tl_panel_transposed(lanes->a.first);
    lanes->result.first = tl_panel_transposed(lanes->result.first);
  }
  return desk->algebra.kernels->cholesky_in_lockstep(lanes);
}

static tl_verdict qr(tl_desk *desk) {
  const tl_algebra *algebra = &desk->algebra;
  int64_t m = desk->a.rows, n = desk->a.columns, columns = desk->results[1].columns;
  tl_panel r = tl_desk_panel(desk, m, n), other = tl_desk_panel(desk, m, columns);
  tl_reflections q = tl_desk_reflections(desk, tl_min(m, n), m);
  tl_reflection_scratch scratch =
      tl_desk_reflection_scratch(desk, tl_min(m, n), tl_max(n, columns));
  if (!desk->memory) return TL_SOLVED;
  tl_panel wanted = tl_panel_rows(r, 0, desk->results[0].rows);
  if (!desk->is_same_a) {
    tl_load_panel(algebra, r, desk->a);
    tl_factor_qr(algebra, r, &q, &scratch);
    tl_clear_below_diagonal(wanted);
  }
  tl_store_panel(algebra, desk->results[0], wanted);
  if (desk->has_b) {
    tl_load_panel(algebra, other, desk->b);
  } else {
    tl_clear_panel(other);
    for (int64_t i = 0; i < columns; i++) tl_panel_set(&other, i, i, 1);
  }
  tl_reflect_panel(algebra, &q, desk->has_b ? TL_BY_Q_TRANSPOSED : TL_FORM_Q, other, &scratch);
  tl_store_panel(algebra, desk->results[1], tl_panel_rows(other, 0, desk->results[1].rows));
  return TL_SOLVED;
}

const tl_linalg_method tl_solve_method = {solve, solve_in_lockstep};
const tl_linalg_method tl_solve_triangular_method = {solve_triangular,
                                                     solve_triangular_in_lockstep};
const tl_linalg_method tl_det_method = {det, det_in_lockstep};
const tl_linalg_method tl_cholesky_method = {cholesky, cholesky_in_lockstep};
const tl_linalg_method tl_qr_method = {qr, NULL};
