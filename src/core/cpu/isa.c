/* Finds which of the compiled instruction sets this machine can run. */
#include "cpu/isa.h"

#include <string.h>

#if defined(__x86_64__)
static const tl_kernels *const compiled[] = {&tl_kernels_baseline, &tl_kernels_avx2,
                                             &tl_kernels_avx512};

static int runnable_count(void) {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return 1;
  bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
              __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return wide ? 3 : 2;
}
#else
static const tl_kernels *const compiled[] = {&tl_kernels_neon};

static int runnable_count(void) { return 1; }
#endif

const tl_kernels *tl_cpu;

const char *tl_isa_at(int index) {
  return index >= 0 && index < runnable_count() ? compiled[index]->name : NULL;
}

tl_status tl_choose_isa(const char *name) {
  static const char *const known[] = {"avx2", "avx512", "neon"};
  tl_cpu = compiled[runnable_count() - 1];
  if (!name || !name[0]) return TL_OK;
  for (int i = 0; i < runnable_count(); i++) {
    if (strcmp(name, compiled[i]->name) != 0 && strcmp(name, "baseline") != 0) continue;
    tl_cpu = compiled[i];
    return TL_OK;
  }
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (strcmp(name, known[i]) == 0)
      return tl_invalid("TLUA_ISA is %s, which this machine cannot run (its best is %s)", name,
                        tl_cpu->name);
  return tl_invalid("TLUA_ISA is '%.40s' (known: baseline, avx2, avx512, neon)", name);
}
