/* The functions of the CUDA tl_backend. */
#ifndef TL_CUDA_FAMILIES_H
#define TL_CUDA_FAMILIES_H

#include "expr/backend.h"

tl_status tl_cuda_map(const tl_program *program, tl_loop *loop, const tl_tensor *output);
void tl_cuda_describe(const tl_program *program, tl_loop *loop, FILE *text);
tl_status tl_cuda_fold(const tl_program *program, tl_loop *loop, const tl_folding *folding,
                       const tl_tensor *output);

/* Fewer lanes than wanted, if so many copies of the program would not fit the registers. */
int tl_affordable_lanes(const tl_program *program, int wanted);

#endif
