/* Gives each value of a program its place, and each computed one its kernel. */
#include "cpu/schedule.h"
#include "base/numbers.h"

enum {
  BLOCK_BYTES = 2048, /* of the widest value */
  LINE = 64
};

bool tl_is_run(const tl_loop *loop, const tl_access *access, int depth, int64_t stride) {
  for (int axis = 0; axis < depth; stride *= loop->lengths[axis++])
    if (access->strides[axis] != stride && loop->lengths[axis] > 1) return false;
  return true;
}

/* The extra line keeps buffers of round sizes from falling on the same cache sets. */
static uint32_t reserve(tl_schedule *schedule, int64_t bytes) {
  size_t offset = schedule->scratch_bytes;
  schedule->scratch_bytes += (size_t)(bytes + 2 * LINE - 1) & -(size_t)LINE;
  return (uint32_t)offset;
}

static tl_place tile_place(tl_schedule *schedule, int width) {
  uint32_t offset = reserve(schedule, schedule->tiling.size * width);
  return (tl_place){TL_PLACE_TILE, width, offset, 0};
}

static tl_place tensor_place(tl_schedule *schedule, const tl_access *access, bool may_repeat) {
  int depth = schedule->by_rows ? 1 : schedule->tiling.depth;
  ptrdiff_t row_step = schedule->by_rows ? access->strides[1] * access->width : 0;
  if (tl_is_run(schedule->loop, access, depth, 1))
    return (tl_place){TL_PLACE_DIRECT, access->width, 0, row_step};
  if (may_repeat && tl_is_run(schedule->loop, access, depth, 0))
    return (tl_place){TL_PLACE_REPEATED, 0, 0, row_step};
  return tile_place(schedule, access->width);
}

static bool is_one_element(const tl_place *place) {
  return place->kind == TL_PLACE_CONSTANT || place->kind == TL_PLACE_REPEATED ||
         place->kind == TL_PLACE_SINGLE;
}

/* Scratch blocks, all of one size, each reused once its value has been read for the last time. */
typedef struct {
  int64_t bytes;
  int free_count;
  uint32_t free[TL_MAX_VALUES];
  uint16_t last_reader[TL_MAX_VALUES];
} block_pool;

static void free_operands(const tl_schedule *schedule, block_pool *pool, const tl_step *step,
                          int width) {
  for (int i = 0; i < step->kernel->arity; i++) {
    int operand = step->operands[i];
    const tl_place *place = &schedule->places[operand];
    bool fits = width == 0 || step->kernel->operand_size[i] == width;
    if (place->kind != TL_PLACE_BLOCK || pool->last_reader[operand] != step->result || !fits)
      continue;
    pool->free[pool->free_count++] = place->offset;
    pool->last_reader[operand] = 0;
  }
}

/* A result may overwrite an operand of its own width. */
static tl_place block_place(tl_schedule *schedule, block_pool *pool, const tl_step *step) {
  free_operands(schedule, pool, step, step->kernel->result_size);
  uint32_t offset =
      pool->free_count ? pool->free[--pool->free_count] : reserve(schedule, pool->bytes);
  free_operands(schedule, pool, step, 0);
  return (tl_place){TL_PLACE_BLOCK, 0, offset, 0};
}

static tl_place result_place(tl_schedule *schedule, block_pool *pool, const tl_step *step) {
  if (schedule->sink == TL_SINK_DENSE) return tile_place(schedule, step->kernel->result_size);
  tl_place place = tensor_place(schedule, &schedule->loop->output, false);
  if (place.kind != TL_PLACE_DIRECT) schedule->sink = TL_SINK_STORE;
  return schedule->sink == TL_SINK_STREAM ? block_place(schedule, pool, step) : place;
}

static void add_step(tl_schedule *schedule, block_pool *pool, const tl_value *value, int index) {
  tl_step *step = &schedule->steps[schedule->step_count++];
  step->kernel = value->kind == TL_VALUE_OP ? tl_map_kernel(value->opcode, value->works_in)
                                            : tl_cast_kernel(value->works_in, value->dtype);
  step->result = index;
  step->repeated = 0;
  for (int i = 0; i < TL_MAX_OPERANDS; i++) {
    step->operands[i] = value->operands[i < value->arity ? i : 0];
    step->repeated |= is_one_element(&schedule->places[step->operands[i]]) << i;
  }
  if (index == schedule->result)
    schedule->places[index] = result_place(schedule, pool, step);
  else if (step->repeated == (1 << TL_MAX_OPERANDS) - 1)
    schedule->places[index] = (tl_place){TL_PLACE_SINGLE, 0, reserve(schedule, 1), 0};
  else
    schedule->places[index] = block_place(schedule, pool, step);
}

static void prepare_blocks(tl_schedule *schedule, block_pool *pool) {
  const tl_program *program = schedule->program;
  int widest = 1;
  for (int index = 0; index < program->count; index++) {
    const tl_value *value = &program->values[index];
    widest = (int)tl_max(widest, tl_width(value->dtype));
    for (int i = 0; i < value->arity; i++) pool->last_reader[value->operands[i]] = index;
  }
  schedule->block = BLOCK_BYTES >> __builtin_ctz(widest);
  pool->bytes = BLOCK_BYTES;
  pool->free_count = 0;
}

void tl_complete_schedule(tl_schedule *schedule) {
  const tl_program *program = schedule->program;
  const tl_value *last = &program->values[program->count - 1];
  /* A program that computes nothing needs a step to copy, unless a dense input is all it is for. */
  bool is_read = last->kind == TL_VALUE_INPUT && schedule->sink == TL_SINK_DENSE;
  bool needs_copy = last->arity == 0 && !is_read;
  block_pool pool;
  schedule->by_rows &= !is_read;
  schedule->result = program->count - 1 + needs_copy;
  schedule->step_count = 0;
  schedule->scratch_bytes = 0;
  prepare_blocks(schedule, &pool);
  for (int index = 0; index < program->count; index++) {
    const tl_value *value = &program->values[index];
    if (value->kind == TL_VALUE_INPUT)
      schedule->places[index] =
          tensor_place(schedule, &schedule->loop->inputs[value->input], !is_read);
    else if (value->kind == TL_VALUE_CONSTANT)
      schedule->places[index] = (tl_place){.kind = TL_PLACE_CONSTANT};
    else
      add_step(schedule, &pool, value, index);
  }
  tl_value copy = {TL_VALUE_CAST, last->dtype, 1, last->dtype, .operands = {program->count - 1}};
  if (needs_copy) add_step(schedule, &pool, &copy, schedule->result);
  if (schedule->step_count == 1 && schedule->sink != TL_SINK_STREAM)
    schedule->block = INT64_MAX / 2;
}

/* Counted in nanoseconds for each 64 bytes that a step makes or an input supplies. */
double tl_nanoseconds(const tl_schedule *schedule) {
  const tl_program *program = schedule->program;
  double cost = 0;
  for (int index = 0; index < program->count; index++) {
    const tl_value *value = &program->values[index];
    double each = value->kind == TL_VALUE_OP ? 0.3 * tl_ops[value->opcode].cost : 0.4;
    if (value->kind == TL_VALUE_INPUT && schedule->places[index].kind == TL_PLACE_TILE) each = 1.5;
    if (value->kind != TL_VALUE_CONSTANT || program->count == 1)
      cost += each * tl_width(value->dtype);
  }
  return cost / LINE * (double)schedule->loop->size;
}
