/* Runs a program into a tensor: by squares if an input is transposed, and else in order. */
#include "base/numbers.h"
#include "cuda/families.h"
#include "cuda/launch.h"

enum {
  BUNDLE_BYTES = 16, /* the widest access that a thread has */
  MOST_LANES = 8,
  REGISTER_BYTES = 128, /* for the inputs of all a thread's lanes */
  MOST_COST = 256,      /* of all a thread's lanes, which bounds the time to compile */
  SHORTEST_SIDE = 16,   /* that is worth a square */
  SHARED_BYTES = 44 << 10
};

int tl_affordable_lanes(const tl_program *program, int wanted) {
  int bytes = 0, cost = 0;
  for (const tl_value *value = program->values; value < program->values + program->count; value++) {
    bytes += value->kind == TL_VALUE_INPUT ? (int)tl_max(tl_width(value->dtype), 4) : 0;
    cost += value->kind == TL_VALUE_OP ? tl_ops[value->opcode].cost : 0;
  }
  while (wanted > 1 && (wanted * bytes > REGISTER_BYTES || wanted * cost > MOST_COST)) wanted /= 2;
  return wanted;
}

static void stage_transposed(const tl_loop *loop, tl_form *form) {
  int room = SHARED_BYTES / (TL_TILE_SIDE * (TL_TILE_SIDE + 1));
  for (int i = 0; i < loop->input_count; i++) {
    const tl_access *input = &loop->inputs[i];
    if (!input->strides[1] || tl_abs(input->strides[1]) >= tl_abs(input->strides[0]) ||
        input->width > room)
      continue;
    form->lies[i] = TL_LIES_TRANSPOSED;
    room -= input->width;
  }
}

static void choose_form(const tl_program *program, tl_loop *loop, tl_form *form) {
  int widest, across = tl_transposed_axis(loop, &widest);
  bool by_tiles = across && tl_min(loop->lengths[0], loop->lengths[across]) >= SHORTEST_SIDE;
  tl_dtype dtype = program->values[program->count - 1].dtype;
  *form = (tl_form){by_tiles ? TL_FAMILY_TILES : TL_FAMILY_MAP, .source = dtype, .output = dtype,
                    .lanes = 1};
  if (by_tiles) tl_swap_axes(loop, 1, across);
  tl_form_loop(loop, form);
  if (by_tiles) {
    stage_transposed(loop, form);
    form->lanes =
        (uint8_t)tl_affordable_lanes(program, TL_TILE_SIDE * TL_TILE_SIDE / TL_BLOCK_THREADS);
    return;
  }
  widest = loop->output.width;
  for (int i = 0; i < loop->input_count; i++) widest = (int)tl_max(widest, loop->inputs[i].width);
  form->lanes =
      (uint8_t)tl_affordable_lanes(program, (int)tl_min(BUNDLE_BYTES / widest, MOST_LANES));
}

/* A misaligned access would end the context. */
static bool allows_bundles(const tl_loop *loop, const tl_access *access, int lie, int lanes) {
  if (lie != TL_LIES_DENSE) return lie == TL_LIES_REPEATED;
  for (int axis = 1; axis < loop->ndim; axis++)
    if (access->strides[axis] % lanes) return false;
  return (uintptr_t)access->data % (uintptr_t)(lanes * access->width) == 0;
}

static bool can_bundle(const tl_form *form, const tl_loop *loop) {
  for (int i = 0; i < loop->input_count; i++)
    if (!allows_bundles(loop, &loop->inputs[i], form->lies[i], form->lanes)) return false;
  return (loop->ndim == 1 || loop->lengths[0] % form->lanes == 0) &&
         allows_bundles(loop, &loop->output, form->output_lie, form->lanes);
}

/* Both of these return the number of blocks. */
static int64_t prepare_in_order(const tl_launch *launch, const tl_loop *loop,
                                tl_parameter *parameter) {
  int64_t block = (int64_t)TL_BLOCK_THREADS * launch->form->lanes;
  tl_start_parameter(launch->form, launch->program, loop, parameter);
  tl_append_word(parameter, (uint64_t)loop->size);
  tl_append_word(parameter, can_bundle(launch->form, loop) ? (uint64_t)(loop->size / block) : 0);
  return tl_divide_up(loop->size, block);
}

static int64_t prepare_tiles(const tl_launch *launch, tl_loop *loop, tl_parameter *parameter) {
  int64_t columns = loop->lengths[0], rows = loop->lengths[1];
  loop->lengths[0] = tl_divide_up(columns, TL_TILE_SIDE);
  loop->lengths[1] = tl_divide_up(rows, TL_TILE_SIDE);
  tl_start_parameter(launch->form, launch->program, loop, parameter);
  tl_append_word(parameter, (uint64_t)columns);
  tl_append_word(parameter, (uint64_t)rows);
  return loop->size / (columns * rows) * loop->lengths[0] * loop->lengths[1];
}

tl_status tl_cuda_map(const tl_program *program, tl_loop *loop, const tl_tensor *output) {
  tl_form form;
  tl_parameter parameter;
  tl_launch launch = {&form, program, .writes = output->storage};
  choose_form(program, loop, &form);
  launch.blocks = form.family == TL_FAMILY_TILES ? prepare_tiles(&launch, loop, &parameter)
                                                 : prepare_in_order(&launch, loop, &parameter);
  return tl_queue(&launch, &parameter);
}

void tl_cuda_describe(const tl_program *program, tl_loop *loop, FILE *text) {
  tl_form form;
  choose_form(program, loop, &form);
  fprintf(text, "loop: %s in one %s kernel, with %d-bit indices",
          tl_lengths_text(loop->lengths, loop->ndim).text,
          form.family == TL_FAMILY_TILES ? "tiled"
          : form.rank == 1               ? "flat"
                                         : "strided",
          form.is_wide ? 64 : 32);
}
