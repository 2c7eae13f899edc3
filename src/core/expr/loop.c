/* Plans loops, for every back end. */
#include "expr/loop.h"
#include "base/local.h"
#include "base/numbers.h"
#include "tensor/geometry.h"

static tl_access *access_at(tl_loop *loop, int index) {
  return index < 0 ? &loop->output : &loop->inputs[index];
}

static void plan_access(const tl_tensor *tensor, int ndim, const int *axes, int count,
                        tl_access *access) {
  access->data = tensor->storage->data ? tl_element_at(tensor, 0) : NULL;
  access->width = tl_width(tensor->dtype);
  access->strides[0] = 0;
  for (int i = 0; i < count; i++) access->strides[i] = tl_broadcast_stride(tensor, ndim, axes[i]);
}

void tl_plan_axes(const tl_program *program, const tl_tensor *source, const int *axes, int count,
                  tl_loop *loop) {
  loop->ndim = count ? count : 1;
  loop->input_count = program->input_count;
  loop->size = source->size;
  loop->interrupt_flag = tl_local.interrupt_flag;
  loop->lengths[0] = 1;
  for (int i = 0; i < count; i++) loop->lengths[i] = source->lengths[axes[i]];
  plan_access(source, source->ndim, axes, count, &loop->output);
  for (int i = 0; i < program->input_count; i++)
    plan_access(program->inputs[i], source->ndim, axes, count, &loop->inputs[i]);
}

static void reverse_axis(tl_loop *loop, int axis) {
  for (int i = -1; i < loop->input_count; i++) {
    tl_access *access = access_at(loop, i);
    access->data += (loop->lengths[axis] - 1) * access->strides[axis] * access->width;
    access->strides[axis] = -access->strides[axis];
  }
}

static bool continues(tl_loop *loop, int inner, int outer) {
  for (int i = -1; i < loop->input_count; i++) {
    const int64_t *strides = access_at(loop, i)->strides;
    if (strides[outer] != strides[inner] * loop->lengths[inner]) return false;
  }
  return true;
}

static void swap(int64_t *values, int a, int b) {
  int64_t first = values[a];
  values[a] = values[b];
  values[b] = first;
}

void tl_swap_axes(tl_loop *loop, int a, int b) {
  swap(loop->lengths, a, b);
  for (int i = -1; i < loop->input_count; i++) swap(access_at(loop, i)->strides, a, b);
}

int tl_merge_axes(tl_loop *loop, int boundary) {
  int last = 0, before = boundary > 0;
  for (int axis = 1; axis < loop->ndim; axis++) {
    if (axis != boundary && continues(loop, last, axis))
      loop->lengths[last] *= loop->lengths[axis];
    else if (++last != axis)
      tl_swap_axes(loop, last, axis);
    if (axis < boundary) before = last + 1;
  }
  loop->ndim = last + 1;
  return before;
}

void tl_plan_map(const tl_program *program, const tl_tensor *output, tl_loop *loop) {
  int order[TL_MAX_AXES], axes[TL_MAX_AXES] = {0}, count = 0;
  tl_memory_order(&output, 1, output->ndim, order);
  for (int i = output->ndim - 1; i >= 0; i--)
    if (output->lengths[order[i]] != 1) axes[count++] = order[i];
  tl_plan_axes(program, output, axes, count, loop);
  for (int axis = 0; axis < count; axis++)
    if (loop->output.strides[axis] < 0) reverse_axis(loop, axis);
  tl_merge_axes(loop, 0);
}

int tl_transposed_axis(const tl_loop *loop, int *width) {
  for (int i = 0; i < loop->input_count; i++) {
    const int64_t *strides = loop->inputs[i].strides;
    int best = 0;
    for (int axis = 1; axis < loop->ndim; axis++)
      if (strides[axis] && tl_abs(strides[axis]) < tl_abs(strides[best])) best = axis;
    *width = loop->inputs[i].width;
    if (best) return best;
  }
  return 0;
}

tl_text tl_lengths_text(const int64_t *lengths, int count) {
  int64_t reversed[TL_MAX_AXES];
  for (int i = 0; i < count; i++) reversed[i] = lengths[count - 1 - i];
  return tl_list_text(reversed, count);
}
