/* LAPACK, loaded on first use, for the eigenvalues and singular values of band matrices. It is
 * given only finite values of moderate size and valid arguments, since it prints about anything
 * else. */
#ifndef TL_CPU_LAPACK_H
#define TL_CPU_LAPACK_H

#include "base/library.h"
#include "kernels/cpu/linalg/table.h"

/* Its 32-bit integers must count 3 n^2 + 4 n elements of work space. */
enum { TL_LAPACK_LARGEST = 26000 };

TL_OPTIONAL tl_status tl_load_lapack(void);

/* The values replace the diagonal. Vectors are column-major squares, or NULL if they are not
 * wanted. */
typedef struct {
  int size;
  tl_bands bands;
  double *left, *right_transposed;
  double *work;  /* 8 * size + 8 of them, and for each square of vectors 1.5 * size^2 more */
  int *integers; /* 8 * size + 8 of them */
} tl_band_problem;

/* False if they did not converge. */
TL_OPTIONAL bool tl_tridiagonal_eigh(const tl_band_problem *problem);
TL_OPTIONAL bool tl_bidiagonal_svd(const tl_band_problem *problem);

#endif
