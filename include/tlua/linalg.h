/* Linear algebra on stacks of matrices.
 *
 * The last two axes hold a matrix, and those before them broadcast as a batch. Integers give
 * float64, and the 16-bit floats are worked on in float32 and rounded at the end. Whatever
 * factorises a matrix runs on the CPU only, and gives TL_UNSUPPORTED for a tensor on a GPU. A
 * matrix that is singular or otherwise unfit gives TL_INVALID, and the message says which it was.
 */
#ifndef TLUA_LINALG_API_H
#define TLUA_LINALG_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Systems of equations ----
 * A b with one axis is a vector, and any other is a stack of matrices. */

tl_status tl_solve(const tl_tensor *a, const tl_tensor *b, tl_tensor **x);
tl_status tl_inv(const tl_tensor *a, tl_tensor **inverse);

/* The same, with the result at the start of the room if it fits there. */
tl_status tl_solve_packed(const tl_tensor *a, const tl_tensor *b, tl_room room, tl_tensor **x);
tl_status tl_inv_packed(const tl_tensor *a, tl_room room, tl_tensor **inverse);

/* Which elements of a matrix are read. */
typedef struct {
  bool upper;         /* or else the lower triangle */
  bool unit_diagonal; /* the diagonal is taken to be ones */
} tl_triangular;

tl_status tl_solve_triangular(const tl_tensor *a, const tl_tensor *b, tl_triangular part,
                              tl_tensor **x);

/* In these, singular values no larger than rtol times the largest count as zero. It broadcasts
 * with the batch, and NULL gives the longer side times the working dtype's epsilon. For a
 * float32 tl_lstsq, that side counts as at most 512, or the shorter side if that is more. */
tl_status tl_pinv(const tl_tensor *a, const tl_operand *rtol, tl_tensor **inverse);
tl_status tl_matrix_rank(const tl_tensor *a, const tl_operand *rtol, tl_tensor **rank);
/* Gives the shortest x that minimises |a x - b|, the sum of squared residuals for each column of b,
 * and the rank and singular values of a. */
tl_status tl_lstsq(const tl_tensor *a, const tl_tensor *b, const tl_operand *rtol,
                   tl_tensor *results[4]);

/* ---- Factorisations ---- */

/* Reads the same triangle as it gives. */
tl_status tl_cholesky(const tl_tensor *a, bool upper, tl_tensor **factor);
/* Gives Q and R. A complete Q is square. */
tl_status tl_qr(const tl_tensor *a, bool complete, tl_tensor *results[2]);
/* Reads the lower triangle. Gives the eigenvalues, ascending, and their vectors as columns. */
tl_status tl_eigh(const tl_tensor *a, tl_tensor *results[2]);
tl_status tl_eigvalsh(const tl_tensor *a, tl_tensor **values);
/* Gives U, the singular values, descending, and V transposed. Full matrices are square. */
tl_status tl_svd(const tl_tensor *a, bool full_matrices, tl_tensor *results[3]);
tl_status tl_svdvals(const tl_tensor *a, tl_tensor **values);

tl_status tl_det(const tl_tensor *a, tl_tensor **determinant);
/* Gives the determinant's sign and the logarithm of its magnitude. */
tl_status tl_slogdet(const tl_tensor *a, tl_tensor *results[2]);

/* ---- On any device, unless they factorise ---- */

typedef enum {
  TL_FROBENIUS,
  TL_NUCLEAR,          /* the sum of the singular values */
  TL_LARGEST_SINGULAR, /* the orders 2 and -2 */
  TL_SMALLEST_SINGULAR,
  TL_LARGEST_COLUMN, /* sums of magnitudes: the orders 1 and -1 */
  TL_SMALLEST_COLUMN,
  TL_LARGEST_ROW, /* the infinite orders */
  TL_SMALLEST_ROW
} tl_matrix_order;

tl_status tl_matrix_norm(const tl_tensor *a, tl_matrix_order order, bool keepdims,
                         tl_tensor **norm);
/* Integers stay integers, and wrap, unless the power is negative. */
tl_status tl_matrix_power(const tl_tensor *a, int64_t power, tl_tensor **result);
/* The sum of a diagonal, in the dtype if that is not NULL. */
tl_status tl_trace(const tl_tensor *a, int64_t offset, const tl_dtype *dtype, tl_tensor **sum);
/* Both operands are tensors. Their axis of three counts back from the last, which is 0. */
tl_status tl_cross(tl_operand a, tl_operand b, int from_last, tl_tensor **product);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
