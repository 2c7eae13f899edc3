/* The methods that take a fixed number of steps: LU, Cholesky, QR, and what they solve. */
#include "base/local.h"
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

static bool has_zero_on_diagonal(const tl_desk *desk, tl_panel square) {
  tl_panel diagonal = diagonal_of(desk, square);
  for (int64_t i = 0; i < diagonal.rows; i++)
    if (tl_panel_get(&diagonal, i, 0) == 0) return true;
  return false;
}

/* False for a singular matrix. A pivot that rounding alone could have made may as well belong to an
 * ill-conditioned one, so exact arithmetic decides, while that is cheap. */
static bool factor_to_solve(const tl_desk *desk, tl_panel factors, int64_t *order) {
  enum { LARGEST_EXACT = 256 };
  const tl_algebra *algebra = &desk->algebra;
  tl_load_panel(algebra, factors, desk->a);
  tl_factor_lu(algebra, factors, order);
  if (!algebra->kernels->seems_singular(&factors)) return true;
  if (has_zero_on_diagonal(desk, factors)) return false;
  if (factors.rows > LARGEST_EXACT) return true;
  if (tl_is_exactly_singular(algebra, desk->a, factors)) return false;
  tl_load_panel(algebra, factors, desk->a);
  tl_factor_lu(algebra, factors, order);
  return true;
}

static tl_verdict solve(tl_desk *desk) {
  const tl_algebra *algebra = &desk->algebra;
  int64_t n = desk->a.rows;
  tl_panel factors = tl_desk_panel(desk, n, n);
  tl_panel x = tl_desk_panel(desk, n, desk->results[0].columns);
  int64_t *order = tl_desk_bytes(desk, (double)n * sizeof *order);
  if (!desk->memory) return TL_SOLVED;
  if (!desk->is_same_a && !factor_to_solve(desk, factors, order)) return TL_SINGULAR;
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
  if (!desk->unit_diagonal && has_zero_on_diagonal(desk, desk->a)) return TL_SINGULAR;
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

/* Scratch for QR on some rows of a, and for a panel that its Q then multiplies. */
typedef struct {
  tl_panel r, other;
  tl_reflections q;
  tl_reflection_scratch scratch;
} qr_parts;

static void take_qr_parts(tl_desk *desk, int64_t rows, qr_parts *p) {
  int64_t n = desk->a.columns, columns = desk->results[1].columns;
  p->r = tl_desk_panel(desk, rows, n);
  p->other = tl_desk_panel(desk, rows, columns);
  p->q = tl_desk_reflections(desk, tl_min(rows, n), rows);
  p->scratch = tl_desk_reflection_scratch(desk, tl_min(rows, n), tl_max(n, columns));
}

static tl_verdict store_qr(const tl_desk *desk, const qr_parts *p) {
  tl_store_panel(&desk->algebra, desk->results[0], tl_panel_rows(p->r, 0, desk->results[0].rows));
  tl_store_panel(&desk->algebra, desk->results[1],
                 tl_panel_rows(p->other, 0, desk->results[1].rows));
  return TL_SOLVED;
}

static tl_verdict qr(tl_desk *desk) {
  if (tl_suits_stretches(desk, 1, false)) return tl_in_stretches(desk, qr, 1, false);
  qr_parts p;
  take_qr_parts(desk, desk->a.rows, &p);
  if (!desk->memory) return TL_SOLVED;
  tl_load_panel(&desk->algebra, p.r, desk->a);
  tl_factor_qr(&desk->algebra, p.r, &p.q, &p.scratch);
  tl_clear_below_diagonal(tl_panel_rows(p.r, 0, desk->results[0].rows));
  tl_form_q(&desk->algebra, &p.q, p.other, &p.scratch);
  return store_qr(desk, &p);
}

/* Leaves R and Q'b for some rows at the top of the parts. */
static void triangulate_rows(const tl_desk *desk, const qr_parts *p, int64_t first, int64_t end,
                             bool is_factored) {
  const tl_algebra *algebra = &desk->algebra;
  tl_panel r = tl_panel_rows(p->r, 0, end - first), sides = tl_panel_rows(p->other, 0, end - first);
  if (!is_factored) {
    tl_load_panel(algebra, r, tl_panel_rows(desk->a, first, end));
    tl_factor_qr(algebra, r, &p->q, &p->scratch);
    tl_clear_below_diagonal(tl_panel_rows(r, 0, desk->results[0].rows));
  }
  tl_load_panel(algebra, sides, tl_panel_rows(desk->b, first, end));
  tl_reflect_panel(algebra, &p->q, TL_BY_Q_TRANSPOSED, sides, &p->scratch);
}

/* A tall system goes a stretch of rows at a time, and then the stack of what those leave does. So
 * the scratch is small, and no sum is long enough to lose digits. */
static tl_verdict triangulate(tl_desk *desk) {
  enum { LEAST_ROWS = 512 };
  const tl_algebra *algebra = &desk->algebra;
  int64_t m = desk->a.rows, n = desk->a.columns;
  int64_t length = tl_max(8 * n, LEAST_ROWS), count = m / length;
  qr_parts p;
  take_qr_parts(desk, count > 1 ? length + m % length : m, &p);
  if (count <= 1) {
    if (!desk->memory) return TL_SOLVED;
    triangulate_rows(desk, &p, 0, m, desk->is_same_a);
    return store_qr(desk, &p);
  }
  tl_desk stack = *desk;
  stack.a = tl_desk_panel(&stack, count * n, n);
  stack.b = tl_desk_panel(&stack, count * n, desk->b.columns);
  stack.is_same_a = false;
  for (int64_t i = 0; i < count && desk->memory; i++) {
    if (tl_is_raised(algebra->interrupt_flag)) return TL_SOLVED;
    triangulate_rows(desk, &p, i * length, i + 1 < count ? (i + 1) * length : m, false);
    tl_load_panel(algebra, tl_panel_rows(stack.a, i * n, (i + 1) * n), tl_panel_rows(p.r, 0, n));
    tl_load_panel(algebra, tl_panel_rows(stack.b, i * n, (i + 1) * n),
                  tl_panel_rows(p.other, 0, n));
  }
  tl_verdict verdict = triangulate(&stack);
  desk->used = stack.used;
  return verdict;
}

const tl_linalg_method tl_solve_method = {solve, solve_in_lockstep};
const tl_linalg_method tl_solve_triangular_method = {solve_triangular,
                                                     solve_triangular_in_lockstep};
const tl_linalg_method tl_det_method = {det, det_in_lockstep};
const tl_linalg_method tl_cholesky_method = {cholesky, cholesky_in_lockstep};
const tl_linalg_method tl_qr_method = {qr, NULL};
const tl_linalg_method tl_triangulate_method = {triangulate, NULL};
