/* Loads OpenBLAS, and calls it. */
#include "cpu/blas.h"
#include "cpu/isa.h"

#include <cblas.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTIONS(f) f(cblas_sgemm) f(cblas_dgemm) f(openblas_get_corename)
#define SYMBOL(function) TL_SYMBOL(blas, function)

static struct { FUNCTIONS(TL_POINTER_TO) } blas;

/* OpenBLAS takes its settings from the environment as it loads, and one that is older than the CPU
 * may choose kernels that are slow on it, or wrong. Other threads may be reading the environment,
 * so the settings go into a copy, which is never freed. The first of two settings wins: ours for
 * the threads, and the user's for the kernels. */
static void *open_with_settings(const char *file) {
  static char **settings;
  char **original = environ;
  size_t count = 0;
  while (original && original[count]) count++;
  if (!settings && (settings = calloc(count + 3, sizeof *settings))) {
    settings[0] = "OPENBLAS_NUM_THREADS=1";
    if (count) memcpy(settings + 1, original, count * sizeof *settings);
    if (tl_cpu->vector_bytes == 64) settings[count + 1] = "OPENBLAS_CORETYPE=SkylakeX";
    if (tl_cpu->vector_bytes == 32) settings[count + 1] = "OPENBLAS_CORETYPE=Haswell";
  }
  if (settings) environ = settings;
  void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  if (environ == settings) environ = original;
  return handle;
}

tl_status tl_load_blas(void) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_BLAS_FILE, symbols, .open = open_with_settings};
  return tl_need_library(&library);
}

bool tl_blas_is_wide(void) {
  return strstr("SkylakeX Cooperlake SapphireRapids", blas.openblas_get_corename()) != NULL;
}

static CBLAS_TRANSPOSE lie_of(tl_blas_form form) {
  return form.is_transposed ? CblasTrans : CblasNoTrans;
}

void tl_blas_multiply(const tl_product *product, const tl_block_product *block) {
  tl_blas_form a = tl_blas_form_of(&product->a, product->rows, product->depth);
  tl_blas_form b = tl_blas_form_of(&product->b, product->depth, product->columns);
#define GEMM(function)                                                                      \
  blas.function(CblasRowMajor, lie_of(a), lie_of(b), (int)block->rows, (int)block->columns, \
                (int)block->depth, 1, block->a.data, a.leading, block->b.data, b.leading,   \
                block->adds, block->out.data, (int)block->out.row_stride)
  if (product->dtype == TL_FLOAT32)
    GEMM(cblas_sgemm);
  else
    GEMM(cblas_dgemm);
}
