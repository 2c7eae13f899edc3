/* Loads OpenBLAS, and calls it. */
#include "cpu/blas.h"
#include "cpu/isa.h"

#include <cblas.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTIONS(f) f(cblas_sgemm) f(cblas_dgemm)
#define SYMBOL(function) TL_SYMBOL(blas, function)

static struct { FUNCTIONS(TL_POINTER_TO) } blas;

/* OpenBLAS takes its settings from the environment as it loads, and one that is older than the CPU
 * chooses kernels of half the width. Other threads may be reading the environment, so the settings
 * go into a copy, which is never freed. The first of two settings wins: ours for the threads, and
 * the user's for the kernels. */
static void *open_with_settings(const char *file) {
  static char **settings;
  char **original = environ;
  size_t count = 0;
  while (original && original[count]) count++;
  if (!settings && (settings = calloc(count + 3, sizeof *settings))) {
    settings[0] = "OPENBLAS_NUM_THREADS=1";
    if (count) memcpy(settings + 1, original, count * sizeof *settings);
    if (tl_cpu->vector_bytes == 64) settings[count + 1] = "OPENBLAS_CORETYPE=SkylakeX";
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
