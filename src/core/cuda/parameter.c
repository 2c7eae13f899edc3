/* Describes a loop to a kernel. */
#include "base/numbers.h"
#include "cuda/launch.h"

#include <string.h>

void tl_append_struct(tl_parameter *parameter, const void *data, size_t bytes) {
  memcpy(&parameter->words[parameter->count], data, bytes);
  parameter->count += (int)(bytes / sizeof(uint64_t));
}

static uint8_t lie_of(const tl_loop *loop, const tl_access *access) {
  if (access->strides[0] == 1 || loop->lengths[0] == 1) return TL_LIES_DENSE;
  return access->strides[0] == 0 ? TL_LIES_REPEATED : TL_LIES_STRIDED;
}

static bool reaches_far(const tl_loop *loop, const tl_access *access) {
  int64_t reach = 0;
  for (int axis = 0; axis < loop->ndim; axis++)
    reach += tl_abs(access->strides[axis]) * (loop->lengths[axis] - 1);
  return reach > INT32_MAX;
}

void tl_form_loop(const tl_loop *loop, tl_form *form) {
  form->rank = (uint8_t)loop->ndim;
  form->output_lie = lie_of(loop, &loop->output);
  form->is_wide = loop->size > INT32_MAX || reaches_far(loop, &loop->output);
  for (int i = 0; i < loop->input_count; i++) {
    form->lies[i] = lie_of(loop, &loop->inputs[i]);
    form->is_wide |= reaches_far(loop, &loop->inputs[i]);
  }
}

static tl_divisor divisor_for(uint64_t length, int bits) {
  int shift = tl_shift_for((int64_t)length);
  unsigned __int128 excess = ((uint64_t)1 << shift) - length;
  uint64_t multiplier =
      bits == 32 ? ((uint64_t)excess << 32) / length : (uint64_t)((excess << 64) / length);
  return (tl_divisor){length, multiplier + 1, (uint64_t)shift};
}

static void append_access(tl_parameter *parameter, const tl_access *access, int rank) {
  tl_append_word(parameter, (uintptr_t)access->data);
  tl_append_struct(parameter, access->strides, (size_t)rank * sizeof(int64_t));
}

void tl_start_parameter(const tl_form *form, const tl_program *program, const tl_loop *loop,
                        tl_parameter *parameter) {
  parameter->count = 0;
  for (int axis = 0; axis < loop->ndim; axis++) {
    tl_divisor divisor = divisor_for((uint64_t)loop->lengths[axis], form->is_wide ? 64 : 32);
    tl_append_struct(parameter, &divisor, sizeof divisor);
  }
  for (int i = 0; i < loop->input_count; i++)
    append_access(parameter, &loop->inputs[i], loop->ndim);
  append_access(parameter, &loop->output, loop->ndim);
  for (const tl_value *value = program->values; value < program->values + program->count; value++)
    if (value->kind == TL_VALUE_CONSTANT)
      tl_append_struct(parameter, &value->constant, sizeof value->constant);
  tl_append_word(parameter, 0);
}
