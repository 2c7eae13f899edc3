/* Runs a reduction. How its work is shared out follows from its counts alone, and not from the
 * device or from how the inputs lie, so neither fusion nor the card can change a bit. */
#include "base/numbers.h"
#include "cuda/families.h"
#include "cuda/launch.h"

enum {
  READS_IN_FLIGHT = 8,
  PER_THREAD = 16,  /* elements that are worth a thread, */
  PER_SEGMENT = 32, /* and that each thread of a segment should have */
  ENOUGH_BLOCKS = 2048,
  SECTOR_SHIFT = 3, /* so many neighbouring threads fill a 32-byte sector */
  WARP_SHIFT = 5
};

/* `inner` is the number of neighbouring outputs whose elements are neighbours too; 0 along rows. */
static int64_t choose_team_shift(int64_t length, int64_t inner) {
  int64_t shift = tl_shift_for(length / PER_THREAD);
  if (inner) return tl_min(shift, TL_BLOCK_SHIFT - tl_min(tl_shift_for(inner), WARP_SHIFT));
  return tl_clamp(shift, tl_min(tl_shift_for(length / 2), SECTOR_SHIFT), TL_BLOCK_SHIFT);
}

static tl_fold_shape share_out(int64_t outputs, int64_t length, int64_t inner,
                               int64_t enough_blocks) {
  int64_t shift = choose_team_shift(length, inner), members = (int64_t)1 << shift;
  int64_t teams_shift = TL_BLOCK_SHIFT - shift, blocks = ((outputs - 1) >> teams_shift) + 1;
  int64_t segments = tl_max(tl_min(enough_blocks / blocks, length / (members * PER_SEGMENT)), 1);
  int64_t each = ((length - 1) / segments / members + 1) * members;
  return (tl_fold_shape){outputs, length, (length - 1) / each + 1, each, blocks, shift};
}

static void move_axes(tl_loop *loop, int first, int end, int to) {
  for (; first < end; first++, to++)
    for (int axis = first; axis > to; axis--) tl_swap_axes(loop, axis, axis - 1);
}

/* Brings the kept axes together and the reduced ones together, with the innermost still first. */
static void group_axes(tl_loop *loop, const tl_folding *folding, bool along_rows, tl_form *form) {
  int outer_kept = folding->kept_end - folding->reduced_end;
  if (along_rows)
    move_axes(loop, folding->kept_end, loop->ndim, folding->reduced_end);
  else
    move_axes(loop, folding->reduced_end, folding->kept_end, folding->inner_end);
  int kept = folding->inner_end + outer_kept;
  int boundary = tl_merge_axes(loop, along_rows ? loop->ndim - kept : kept);
  form->reduced_first = (uint8_t)(along_rows ? 0 : boundary);
  form->reduced_end = (uint8_t)(along_rows ? boundary : loop->ndim);
}

/* The fields that follow the loop in the parameter. */
static tl_status queue_pass(tl_launch *launch, tl_parameter *parameter, tl_fold_shape shape,
                            double divisor, const tl_storage *parts) {
  int loop_words = parameter->count;
  tl_append_struct(parameter, &shape, sizeof shape);
  tl_append_struct(parameter, &divisor, sizeof divisor);
  tl_append_word(parameter, parts ? (uintptr_t)parts->data : 0);
  parameter->count = loop_words;
  launch->blocks = (int64_t)(shape.blocks_in_segment * shape.segments);
  return tl_queue(launch, parameter);
}

static tl_status queue_two_passes(tl_launch *launch, tl_parameter *parameter, tl_fold_shape shape,
                                  double divisor) {
  tl_storage *parts;
  TL_TRY(tl_storage_new(shape.outputs * shape.segments * TL_TOTAL_BYTES, launch->writes->device,
                        &parts));
  tl_launch first = {launch->form, launch->program, .writes = parts};
  launch->finishes = true;
  launch->also_reads = parts;
  tl_status status = queue_pass(&first, parameter, shape, divisor, parts);
  shape = share_out((int64_t)shape.outputs, (int64_t)shape.segments, 0, 1);
  if (!status) status = queue_pass(launch, parameter, shape, divisor, parts);
  tl_storage_release(parts);
  return status;
}

tl_status tl_cuda_fold(const tl_program *program, tl_loop *loop, const tl_folding *folding,
                       const tl_tensor *output) {
  tl_form form = {TL_FAMILY_FOLD, folding->fold, program->values[program->count - 1].dtype,
                  output->dtype, .lanes = (uint8_t)tl_affordable_lanes(program, READS_IN_FLIGHT)};
  bool along_rows = folding->inner_end == 0 && folding->reduced_end > 0;
  int64_t inner = !along_rows;
  for (int axis = 0; axis < folding->inner_end; axis++) inner *= loop->lengths[axis];
  loop->output = (tl_access){tl_element_at(output, 0), tl_width(output->dtype), {0}};
  group_axes(loop, folding, along_rows, &form);
  tl_form_loop(loop, &form);

  tl_parameter parameter;
  tl_launch launch = {&form, program, .writes = output->storage};
  tl_fold_shape shape = share_out(output->size, loop->size / output->size, inner, ENOUGH_BLOCKS);
  tl_start_parameter(&form, program, loop, &parameter);
  if (shape.segments > 1) return queue_two_passes(&launch, &parameter, shape, folding->divisor);
  return queue_pass(&launch, &parameter, shape, folding->divisor, NULL);
}
