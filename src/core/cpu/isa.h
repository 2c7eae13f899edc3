/* Chooses the instruction set, and with it the kernels. */
#ifndef TL_CPU_ISA_H
#define TL_CPU_ISA_H

#include "expr/call.h"
#include "kernels/cpu/kernels.h"

extern const tl_kernels *tl_cpu;

/* NULL or "" chooses the best that the machine has. Called once, before any kernel runs. */
tl_status tl_choose_isa(const char *name);

/* Defines name(), which gives the one of a family's tables name_ISA that goes with tl_cpu. */
#if defined(__x86_64__)
#define TL_FAMILY_TABLE(type, name)                              \
  extern const type name##_baseline, name##_avx2, name##_avx512; \
  static inline const type *name(void) {                         \
    return tl_cpu == &tl_kernels_avx512 ? &name##_avx512         \
           : tl_cpu == &tl_kernels_avx2 ? &name##_avx2           \
                                        : &name##_baseline;      \
  }
#else
#define TL_FAMILY_TABLE(type, name) \
  extern const type name##_neon;    \
  static inline const type *name(void) { return &name##_neon; }
#endif

extern tl_kernel tl_host_kernels[TL_MAX_HOST_OPS][TL_DTYPE_COUNT];
void tl_make_host_kernels(int opcode);

static inline const tl_kernel *tl_map_kernel(tl_opcode opcode, tl_dtype dtype) {
  if (opcode >= TL_OP_COUNT) return &tl_host_kernels[opcode - TL_OP_COUNT][dtype];
  return &tl_cpu->dtypes[dtype]->map[opcode];
}

/* A cast to the same dtype copies the bits. */
static inline const tl_kernel *tl_cast_kernel(tl_dtype from, tl_dtype to) {
  if (from == to) from = to = tl_unsigned_of_width(tl_width(from));
  return &tl_cpu->dtypes[from]->cast[to];
}

static inline tl_copy_kernel *tl_copy_kernel_for(int width) {
  return tl_cpu->dtypes[tl_unsigned_of_width(width)]->copy;
}

static inline void tl_cast_run(void *out, tl_dtype to, const void *in, tl_dtype from,
                               size_t count) {
  tl_cpu->apply(tl_cast_kernel(from, to), out, &in, 0, count);
}

#endif
