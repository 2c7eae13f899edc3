/* What a device does for the evaluator. Everything has been checked by the time it gets here, every
 * tensor has elements, and an output overlaps an input only element for element. */
#ifndef TL_EXPR_BACKEND_H
#define TL_EXPR_BACKEND_H

#include "expr/loop.h"
#include "kernels/source.h"

#include <stdio.h>

/* A reduction over a loop whose axes come in four runs, any of which may be empty: kept axes,
 * reduced ones, all the other kept ones, and all the other reduced ones. */
typedef struct {
  tl_fold fold;
  int inner_end, reduced_end, kept_end;
  double divisor; /* of each float total */
} tl_folding;

enum { TL_SHORT_FOLD = 2048, TL_FEW_TOTALS = 32 }; /* the most that fold_run takes, and gives */

/* What a fold of this dtype carries its totals in. */
static inline tl_dtype tl_total_dtype(tl_fold fold, tl_dtype dtype) {
  return fold > TL_FOLD_SPREAD ? dtype : tl_is_float(dtype) ? TL_FLOAT64 : TL_UINT64;
}

/* The shortcut and fold_run may be NULL. */
typedef struct {
  /* Runs a call at once if it is so small and plain that planning would cost more than the work. */
  bool (*shortcut)(const tl_call *call, const tl_tensor *output);
  tl_status (*map)(const tl_program *program, tl_loop *loop, const tl_tensor *output);
  /* The output is dense, with the kept axes in the loop's order. */
  tl_status (*fold)(const tl_program *program, tl_loop *loop, const tl_folding *folding,
                    const tl_tensor *output);
  /* Folds each row or each column of a small, stored and contiguous source, with no planning. */
  void (*fold_run)(tl_fold fold, double divisor, bool each_row, const tl_tensor *source,
                   const tl_tensor *output);
  /* Makes values in one dtype, and casts them into a contiguous output. */
  tl_status (*make)(const tl_source *source, tl_dtype dtype, const tl_tensor *output);
  /* Says how map would run. */
  void (*describe)(const tl_program *program, tl_loop *loop, FILE *text);
} tl_backend;

extern const tl_backend tl_cpu_backend, tl_cuda_backend;

static inline const tl_backend *tl_backend_of(const tl_tensor *tensor) {
  return tensor->storage->device == TL_CPU ? &tl_cpu_backend : &tl_cuda_backend;
}

#endif
