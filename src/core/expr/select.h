/* What a device does for positions and masks. Every tensor is stored and has elements, and all but
 * the table are contiguous. What is written overlaps nothing that is read. */
#ifndef TL_EXPR_SELECT_H
#define TL_EXPR_SELECT_H

#include "base/library.h"
#include "kernels/lookup.h"
#include "tensor/tensor.h"

/* A loop through a dense tensor. It has an axis or more, and axis 0 is the innermost. */
typedef struct {
  const tl_tensor *table;
  int64_t offset;             /* of place 0 at the loop's start, from the table's first element */
  const tl_tensor *positions; /* uint8, int32, int64 or uint64 */
  tl_numbering numbering;
  bool is_checked;  /* the positions are known to be good, as they must be for a write */
  bool is_distinct; /* and to be all different */
  bool may_stop;    /* a write may be interrupted, as the caller can undo it */
  int ndim;
  int64_t size;
  tl_lookup_axis axes[TL_MAX_AXES];
} tl_lookup;

/* A key for each of a lookup's positions, the same for those that meet in the table, and the stable
 * order that sorts them. */
typedef struct {
  const tl_tensor *keys, *order;
} tl_meetings;

typedef struct {
  /* Checks, locates or reads. The dense tensor is NULL for a check. */
  tl_status (*visit)(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *dense,
                     bool *all_good);
  /* Writes or adds as if in the loop's order. A single value serves every step. The meetings are
   * NULL unless the device needs them and that order could matter. */
  tl_status (*update)(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *values,
                      const tl_meetings *meetings);
  bool needs_meetings;
  /* Stores, as int64, how many elements are true up to the end of each TL_MASK_BLOCK. */
  tl_status (*tally)(const tl_tensor *mask, const tl_tensor *ends);
  /* Copies the elements where the mask is true, or if that is NULL their places plus `origin`. */
  tl_status (*sift)(const tl_tensor *mask, const tl_tensor *ends, const tl_tensor *elements,
                    int origin, const tl_tensor *output);
} tl_selector;

extern const tl_selector tl_cpu_selector;
extern const tl_selector tl_cuda_selector TL_OPTIONAL;

static inline const tl_selector *tl_selector_of(const tl_tensor *tensor) {
  return tensor->storage->device == TL_CPU ? &tl_cpu_selector : &tl_cuda_selector;
}

#endif
