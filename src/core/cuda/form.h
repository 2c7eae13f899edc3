/* All that a kernel's source depends on, beside its program. Lengths, strides, addresses and the
 * program's constants are not here: they travel in the parameter. */
#ifndef TL_CUDA_FORM_H
#define TL_CUDA_FORM_H

#include "expr/backend.h"
#include "kernels/cuda/launch.h"

typedef enum { TL_FAMILY_MAP, TL_FAMILY_TILES, TL_FAMILY_FOLD, TL_FAMILY_MAKE } tl_family;

/* Bytes alone, so that forms can be compared as memory. */
typedef struct {
  uint8_t family;
  uint8_t variant;        /* the tl_fold or tl_source_kind */
  uint8_t source, output; /* the dtypes computed and stored */
  uint8_t rank, lanes;
  uint8_t is_wide; /* its indices have 64 bits */
  uint8_t reduced_first, reduced_end;
  uint8_t output_lie;
  uint8_t lies[TL_MAX_LEAVES];
} tl_form;

/* Prints the source. A form that makes values has a program with none. */
void tl_emit(const tl_form *form, const tl_program *program, FILE *text);

#endif
