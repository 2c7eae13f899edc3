/* How a reduction is cut up. Tiles that feed the same outputs form a group, and are folded in order
 * into its totals. When there are few groups, each is cut into segments whose totals are folded at
 * the end. The order in which elements meet follows from the shape alone, so threads and fusion
 * cannot change a bit. */
#ifndef TL_CPU_FOLD_PLAN_H
#define TL_CPU_FOLD_PLAN_H

#include "cpu/schedule.h"
#include "expr/backend.h"

typedef struct {
  tl_axes kept, reduced;
  tl_axes slow; /* kept axes that change only after all the others have been through */
  /* Within a tile, kept axes come before the first of these, and again from the second on. */
  int inner_end, reduced_end;
  bool transposes; /* a tile's rows are too short for kernels, which vectorise along them */
  int64_t groups, segments, tiles_in_group;
} tl_fold_plan;

/* Reorders the loop's axes, and sets the schedule's tiling and by_rows. */
void tl_plan_fold(const tl_folding *folding, tl_loop *loop, tl_schedule *schedule,
                  tl_fold_plan *plan);

#endif
