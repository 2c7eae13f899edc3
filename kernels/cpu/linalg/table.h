/* The kernels that the matrix factorisations are made of.
 *
 * They work on padded panels: each row starts on a vector's boundary and owns the rest of its last
 * vector, so no loop needs a mask. A part of one is padded too if its columns start on such a
 * boundary and end on one or at the edge. Each element is computed in one fixed order, however the
 * work is divided. */
#ifndef TL_CPU_LINALG_TABLE_H
#define TL_CPU_LINALG_TABLE_H

#include <stdbool.h>
#include <stdint.h>

/* A matrix with any strides, which are in bytes. */
typedef struct {
  char *data;
  int64_t rows, columns, down, across;
} tl_panel;

/* The reductions take this many rows at a time, and need as many more, of zeros, below a matrix. */
enum { TL_SPARE_ROWS = 4 };

/* Reflection i is I - scales[i] v v', where v is row i of the padded vectors. These start as zeros,
 * with TL_SPARE_ROWS columns to spare. A scale of 0 goes with a row of zeros. */
typedef struct {
  tl_panel vectors;
  double *scales;
} tl_reflections;

/* A tridiagonal or bidiagonal matrix. */
typedef struct {
  double *diagonal, *beside;
} tl_bands;

enum { TL_LOCKSTEP_SIDE = 12, TL_MOST_LANES = 16 };

/* A matrix for each lane, all laid out like the first, with no side over TL_LOCKSTEP_SIDE. */
typedef struct {
  tl_panel first;
  char *starts[TL_MOST_LANES];
} tl_lane_panels;

typedef struct {
  tl_lane_panels a, b, result;
  bool has_b, upper, unit_diagonal;
} tl_lockstep;

typedef struct {
  int lanes;
  /* These take any panels, but that the target's rows have no gaps. */
  void (*copy)(const tl_panel *to, const tl_panel *from, bool pads);
  void (*copy_doubles)(const tl_panel *to, const tl_panel *from);
  /* c -= a b, where only c need be padded. */
  void (*subtract_product)(const tl_panel *c, const tl_panel *a, const tl_panel *b);
  /* Divides x by the lower triangle of any panel. For a few rows. */
  void (*substitute)(const tl_panel *triangle, const tl_panel *x, bool unit_diagonal);
  /* LU steps on one vector's columns, from `first`. Swaps whole rows, and their entries in `order`,
   * and returns how often. */
  int (*eliminate)(const tl_panel *a, int64_t first, int64_t *order);
  /* Whether a pivot of LU factors is zero, or so small that rounding could have made it. */
  bool (*seems_singular)(const tl_panel *factors);
  /* The upper Cholesky factor of a matrix one vector wide. False if it is not positive definite. */
  bool (*take_root)(const tl_panel *a);
  /* QR steps on one vector's columns, from `first`. Leaves rubbish below the diagonal. */
  void (*triangulate)(const tl_panel *a, int64_t first, const tl_reflections *reflections);
  /* Divides by 2^exponent, to bring the largest magnitude near 1. False if that is not finite. */
  bool (*normalise)(const tl_panel *a, int *exponent);
  /* These destroy a normalised matrix: the upper triangle of a symmetric one, and one that is not
   * wide. The scratch has three rows of zeros, as long as the reflections' longest. */
  void (*tridiagonalise)(const tl_panel *a, tl_bands bands, const tl_reflections *reflections,
                         const tl_panel *scratch, const int *interrupt_flag);
  void (*bidiagonalise)(const tl_panel *a, tl_bands bands, const tl_reflections *left,
                        const tl_reflections *right, const tl_panel *scratch,
                        const int *interrupt_flag);
  /* False if the matrices have to be taken one at a time. Solving with no b inverts, the product of
   * the pivots is the determinant, and the Cholesky factor is the upper one. */
  bool (*solve_in_lockstep)(const tl_lockstep *job);
  bool (*solve_triangular_in_lockstep)(const tl_lockstep *job);
  bool (*pivots_in_lockstep)(const tl_lockstep *job);
  bool (*cholesky_in_lockstep)(const tl_lockstep *job);
} tl_linalg_kernels;

#endif
