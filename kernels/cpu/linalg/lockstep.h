/* Small matrices in lockstep, one in each lane. The steps are those of elimination.h in the same
 * order, so the bits are too. Anything unusual returns false, and is left to those. */
#ifndef TL_CPU_LINALG_LOCKSTEP_H
#define TL_CPU_LINALG_LOCKSTEP_H

#include "kernels/cpu/linalg/rows.h"

enum { SIDE = TL_LOCKSTEP_SIDE };

typedef struct {
  vector at[SIDE][SIDE];
  int rows, columns;
} lane_matrix;

/* The compiler can see that no loop runs past SIDE, and would unroll them all. */
#define PLAIN_LOOP _Pragma("GCC unroll 1")

static void interleave(lane_matrix *m, const tl_lane_panels *from) {
  tl_panel first = from->first;
  m->rows = (int)first.rows;
  m->columns = (int)first.columns;
  PLAIN_LOOP for (int i = 0; i < first.rows; i++) {
    PLAIN_LOOP for (int j = 0; j < first.columns; j++) {
      int64_t offset = i * first.down + j * first.across;
      vector values = {0};
      UNROLLED for (int lane = 0; lane < LANES; lane++) values[lane] =
          *(const element *)(from->starts[lane] + offset);
      m->at[i][j] = values;
    }
  }
}

static void separate(const tl_lane_panels *to, const lane_matrix *m) {
  tl_lane_panels own = *to;
  PLAIN_LOOP for (int i = 0; i < own.first.rows; i++) {
    PLAIN_LOOP for (int j = 0; j < own.first.columns; j++) {
      int64_t offset = i * own.first.down + j * own.first.across;
      UNROLLED for (int lane = 0; lane < LANES; lane++) * (element *)(own.starts[lane] + offset) =
          m->at[i][j][lane];
    }
  }
}

ALWAYS_INLINE void swap_lanes(lane_matrix *m, int i, int k, mask chosen) {
  PLAIN_LOOP for (int j = 0; j < m->columns; j++) {
    vector kept = m->at[i][j];
    m->at[i][j] = choose(chosen, m->at[k][j], kept);
    m->at[k][j] = choose(chosen, kept, m->at[k][j]);
  }
}

/* LU, with the same swaps in x. Gives the swaps' sign, and whether every pivot is clearly sound. */
static bool eliminate_lanes(lane_matrix *a, lane_matrix *x, vector *sign) {
  int n = a->rows;
  mask is_sound = ~(mask){0};
  *sign = splat(1);
  PLAIN_LOOP for (int k = 0; k < n; k++) {
    vector largest = magnitudes(a->at[k][k]), best = splat((element)k), bound = {0};
    PLAIN_LOOP for (int i = k + 1; i < n; i++) {
      vector size = magnitudes(a->at[i][k]);
      best = choose(size > largest, splat((element)i), best);
      largest = choose(size > largest, size, largest);
    }
    PLAIN_LOOP for (int i = 0; i < n; i++) bound += magnitudes(a->at[i][k]);
    is_sound &= largest > bound * (2 * DOUBTFUL_SHARE);
    *sign = choose(best == (element)k, *sign, -*sign);
    PLAIN_LOOP for (int i = k + 1; i < n; i++) {
      swap_lanes(a, i, k, best == (element)i);
      swap_lanes(x, i, k, best == (element)i);
    }
    PLAIN_LOOP for (int i = k + 1; i < n; i++) {
      vector factor = a->at[i][k] /= a->at[k][k];
      PLAIN_LOOP for (int j = k + 1; j < n; j++) a->at[i][j] =
          less_product(a->at[i][j], factor, a->at[k][j]);
    }
  }
  return !any_lane(~is_sound);
}

static void substitute_lanes(const lane_matrix *t, lane_matrix *x, bool upper, bool unit_diagonal) {
  int n = t->rows, first = upper ? n - 1 : 0, step = upper ? -1 : 1;
  for (int i = first; i >= 0 && i < n; i += step) {
    PLAIN_LOOP for (int j = 0; j < x->columns; j++) {
      vector total = x->at[i][j];
      PLAIN_LOOP for (int k = first; k != i; k += step) total =
          less_product(total, t->at[i][k], x->at[k][j]);
      x->at[i][j] = unit_diagonal ? total : total / t->at[i][i];
    }
  }
}

static bool solve_in_lockstep(const tl_lockstep *job) {
  lane_matrix a, x;
  vector sign;
  interleave(&a, &job->a);
  x.rows = x.columns = a.rows;
  if (job->has_b) interleave(&x, &job->b);
  for (int i = 0; i < a.rows && !job->has_b; i++)
    PLAIN_LOOP for (int j = 0; j < a.rows; j++) x.at[i][j] = splat(i == j);
  if (!eliminate_lanes(&a, &x, &sign)) return false;
  substitute_lanes(&a, &x, false, true);
  substitute_lanes(&a, &x, true, false);
  separate(&job->result, &x);
  return true;
}

static bool solve_triangular_in_lockstep(const tl_lockstep *job) {
  lane_matrix a, x;
  interleave(&a, &job->a);
  for (int i = 0; i < a.rows && !job->unit_diagonal; i++)
    if (any_lane(a.at[i][i] == 0)) return false;
  interleave(&x, &job->b);
  substitute_lanes(&a, &x, job->upper, job->unit_diagonal);
  separate(&job->result, &x);
  return true;
}

static bool pivots_in_lockstep(const tl_lockstep *job) {
  lane_matrix a, pivots;
  vector sign;
  interleave(&a, &job->a);
  pivots.columns = 0;
  if (!eliminate_lanes(&a, &pivots, &sign)) return false;
  PLAIN_LOOP for (int i = 0; i < a.rows; i++) pivots.at[i][0] = i ? a.at[i][i] : a.at[0][0] * sign;
  separate(&job->result, &pivots);
  return true;
}

static bool cholesky_in_lockstep(const tl_lockstep *job) {
  lane_matrix a;
  interleave(&a, &job->a);
  PLAIN_LOOP for (int k = 0; k < a.rows; k++) {
    vector root = a.at[k][k];
    if (any_lane(~(root > 0))) return false;
    VECTORISED for (int lane = 0; lane < LANES; lane++) root[lane] = square_root(root[lane]);
    PLAIN_LOOP for (int j = 0; j < a.rows; j++) a.at[k][j] = j > k ? a.at[k][j] / root : splat(0);
    a.at[k][k] = root;
    PLAIN_LOOP for (int i = k + 1; i < a.rows; i++) PLAIN_LOOP for (int j = i; j < a.rows; j++)
        a.at[i][j] = less_product(a.at[i][j], a.at[k][i], a.at[k][j]);
  }
  separate(&job->result, &a);
  return true;
}

#endif
