/* Loads LAPACKE, and calls it. */
#include "cpu/lapack.h"
#include "cpu/blas.h"

#include <lapacke.h>

#define FUNCTIONS(f) f(LAPACKE_dsterf_work) f(LAPACKE_dstedc_work) f(LAPACKE_dbdsdc_work)
#define SYMBOL(function) TL_SYMBOL(lapack, function)

static struct { FUNCTIONS(TL_POINTER_TO) } lapack;

tl_status tl_load_lapack(void) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_LAPACKE_FILE, .symbols = symbols};
  TL_TRY(tl_load_blas ? tl_load_blas() : tl_built_without("OpenBLAS"));
  return tl_need_library(&library);
}

bool tl_tridiagonal_eigh(const tl_band_problem *p) {
  int n = p->size, least = 8 * n + 8;
  if (!p->left) return lapack.LAPACKE_dsterf_work(n, p->bands.diagonal, p->bands.beside) == 0;
  return lapack.LAPACKE_dstedc_work(LAPACK_COL_MAJOR, 'I', n, p->bands.diagonal, p->bands.beside,
                                    p->left, n, p->work, least + n * n, p->integers, least) == 0;
}

bool tl_bidiagonal_svd(const tl_band_problem *p) {
  int n = p->size;
  return lapack.LAPACKE_dbdsdc_work(LAPACK_COL_MAJOR, 'U', p->left ? 'I' : 'N', n,
                                    p->bands.diagonal, p->bands.beside, p->left, n,
                                    p->right_transposed, n, NULL, NULL, p->work, p->integers) == 0;
}
