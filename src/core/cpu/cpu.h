/* The functions of the CPU's tl_backend. */
#ifndef TL_CPU_CPU_H
#define TL_CPU_CPU_H

#include "expr/backend.h"

tl_status tl_cpu_map(const tl_program *program, tl_loop *loop, const tl_tensor *output);
void tl_cpu_describe(const tl_program *program, tl_loop *loop, FILE *text);
tl_status tl_cpu_fold(const tl_program *program, tl_loop *loop, const tl_folding *folding,
                      const tl_tensor *output);
void tl_cpu_fold_run(tl_fold fold, double divisor, bool each_row, const tl_tensor *source,
                     const tl_tensor *output);

#endif
