/* Products of tensors whose axes carry labels, which is what every contraction comes down to. */
#ifndef TL_OPS_CONTRACT_H
#define TL_OPS_CONTRACT_H

#include "tensor/tensor.h"

typedef unsigned __int128 tl_label_set; /* label i is bit i */

typedef struct {
  int count;
  uint8_t of[TL_MAX_AXES];
} tl_labels;

static inline tl_label_set tl_only(int label) { return (tl_label_set)1 << label; }

static inline tl_label_set tl_set_of(const tl_labels *labels) {
  tl_label_set set = 0;
  for (int i = 0; i < labels->count; i++) set |= tl_only(labels->of[i]);
  return set;
}

/* No label is on two of its axes. */
typedef struct {
  const tl_tensor *tensor;
  tl_labels labels;
} tl_factor;

/* Multiplies two factors whose shared labels have equal lengths, and sums over those that are not
 * kept. Every label that only one has is kept. `labels` gets the result's. */
tl_status tl_contract(const tl_factor *a, const tl_factor *b, tl_label_set kept, tl_labels *labels,
                      tl_tensor **result);

/* A view with the axes in the order of these labels, and a length of 1 for any that it lacks. */
tl_status tl_arrange_factor(const tl_factor *factor, const tl_labels *labels, tl_tensor **result);

#endif
