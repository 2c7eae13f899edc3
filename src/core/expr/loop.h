/* The planner: broadcasts a program's inputs, and orders and merges the axes to loop over. */
#ifndef TL_EXPR_LOOP_H
#define TL_EXPR_LOOP_H

#include "expr/program.h"

/* Where a tensor's elements lie along a loop's axes. Strides are in elements. */
typedef struct {
  char *data;
  int width;
  int64_t strides[TL_MAX_AXES];
} tl_access;

/* Axis 0 is the innermost. There is at least one axis, and at least one element. */
typedef struct {
  int ndim, input_count;
  int64_t size;
  const int *interrupt_flag; /* NULL if it has to run to its end */
  int64_t lengths[TL_MAX_AXES];
  tl_access output;
  tl_access inputs[TL_MAX_LEAVES];
} tl_loop;

/* A loop that writes the output in the order of its memory, over as few axes as possible. */
void tl_plan_map(const tl_program *program, const tl_tensor *output, tl_loop *loop);

/* A loop over the given axes of the source, innermost first. They are not merged: the order of a
 * reduction must not depend on how the inputs of a fused expression happen to lie. */
void tl_plan_axes(const tl_program *program, const tl_tensor *source, const int *axes, int count,
                  tl_loop *loop);

/* The outermost first, as in a shape. */
tl_text tl_lengths_text(const int64_t *lengths, int count);

void tl_swap_axes(tl_loop *loop, int a, int b);

/* Merges neighbouring axes that every tensor steps evenly across, but not those on either side of
 * the boundary. Returns where that then is. */
int tl_merge_axes(tl_loop *loop, int boundary);

/* An axis along which some input moves less than along the innermost, or 0 if there is none. The
 * width is that input's. */
int tl_transposed_axis(const tl_loop *loop, int *width);

#endif
