/* Runs a method of linear algebra on each matrix of a batch. */
#ifndef TL_CPU_LINALG_H
#define TL_CPU_LINALG_H

#include "cpu/panels.h"
#include "tensor/tensor.h"

enum { TL_LINALG_RESULTS = 3 };

typedef enum {
  TL_SOLVED,
  TL_SINGULAR,
  TL_NOT_DEFINITE,
  TL_NOT_FINITE,
  TL_NOT_CONVERGED
} tl_verdict;

/* What one thread has for working on one matrix after another. */
typedef struct {
  tl_algebra algebra;
  tl_panel a, b;                       /* the inputs */
  tl_panel results[TL_LINALG_RESULTS]; /* a vector is a column; one not wanted has no data */
  bool has_b, upper, unit_diagonal;
  bool is_same_a; /* as the last matrix, which was solved */
  int width;      /* of an element */
  char *memory;   /* NULL while the scratch is only being measured */
  double used;    /* bytes, which may be past any integer's range */
} tl_desk;

void *tl_desk_bytes(tl_desk *desk, double bytes);
tl_panel tl_desk_panel(tl_desk *desk, int64_t rows, int64_t columns);
tl_reflections tl_desk_reflections(tl_desk *desk, int64_t count, int64_t length);
tl_reflection_scratch tl_desk_reflection_scratch(tl_desk *desk, int64_t count, int64_t columns);

/* Whether a square matrix has a determinant of exactly 0. Overwrites a panel of its shape. */
bool tl_is_exactly_singular(const tl_algebra *algebra, tl_panel a, tl_panel scratch);

/* For QR and the SVD: whether the matrix, or its transpose, is tall and narrow, and the result at
 * `factor`, if it is wanted, has its shape. */
bool tl_suits_stretches(const tl_desk *desk, int factor, bool is_transposed);
/* Runs such a method in little scratch, by calling it for a much shorter matrix. */
tl_verdict tl_in_stretches(tl_desk *desk, tl_verdict method(tl_desk *), int factor,
                           bool is_transposed);

typedef struct {
  /* For a matrix that has elements. It first takes its scratch from the desk, and returns at that
   * point if the desk has no memory. */
  tl_verdict (*single)(tl_desk *desk);
  /* If there is one, it is tried first on small matrices, with the desk at the first of them. */
  bool (*in_lockstep)(const tl_desk *desk, tl_lockstep *lanes);
} tl_linalg_method;

extern const tl_linalg_method tl_solve_method, /* x, or with no b the inverse */
    tl_solve_triangular_method,                /* x */
    tl_det_method,                 /* the determinant, or with two results its sign and log */
    tl_cholesky_method,            /* the factor */
    tl_qr_method,                  /* R, then Q */
    tl_triangulate_method,         /* R, then the first rows of Q'b */
    tl_eigh_method, tl_svd_method; /* the values, then any vectors; these two need LAPACK */

/* The inputs are stored on the CPU and broadcast to the batch, the results are row-major, and all
 * have one dtype, float32 or float64. */
typedef struct {
  const tl_linalg_method *method;
  const tl_tensor *a, *b;
  tl_shape batch;
  tl_tensor *results[TL_LINALG_RESULTS];
  bool upper, unit_diagonal;
} tl_linalg_job;

/* A failure names the first matrix that failed. */
tl_status tl_run_linalg(const tl_linalg_job *job);

#endif
