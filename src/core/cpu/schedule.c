/* Gives each value of a program its place, and each computed one its kernel. */
#include "cpu/schedule.h"
#include "base/numbers.h"

/* Just past a cache's size, it still keeps enough that plain stores beat streaming ones. */
enum { LINE = 64, CACHE_BYTES = 24 << 20, STREAMED_BYTES = 38 << 20 };

bool tl_is_run(const tl_loop *loop, const tl_access *access, int depth, int64_t stride) {
  for (int axis = 0; axis < depth; stride *= loop->lengths[axis++])
    if (access->strides[axis] != stride && loop->lengths[axis] > 1) return false;
  return true;
}

static tl_place in_scratch(tl_schedule *schedule, tl_place_kind kind, int width, int64_t count) {
  tl_place place = {kind, width, false, (uint32_t)schedule->scratch_bytes};
  schedule->scratch_bytes += (size_t)(count * width + LINE - 1) & -(size_t)LINE;
  return place;
}

/* A tile that leaves out part of an inner axis has gaps, whatever the strides are. */
static bool has_gaps(const tl_schedule *schedule, int depth) {
  for (int axis = 0; axis < depth - 1; axis++)
    if (schedule->tiling.counts[axis] > 1) return true;
  return false;
}

static tl_place tensor_place(tl_schedule *schedule, const tl_access *access, bool may_repeat) {
  int depth = schedule->tiling.depth - schedule->by_rows;
  if (tl_is_run(schedule->loop, access, depth, 1) && !has_gaps(schedule, depth))
    return (tl_place){TL_PLACE_DIRECT, access->width, false, 0};
  if (may_repeat && tl_is_run(schedule->loop, access, depth, 0))
    return in_scratch(schedule, TL_PLACE_REPEATED, access->width, schedule->group);
  return in_scratch(schedule, TL_PLACE_TILE, access->width, schedule->tiling.size);
}

/* Groups of scratch whose values have been read for the last time. */
typedef struct {
  int count;
  tl_place places[TL_MAX_VALUES];
} free_groups;

/* A result may take the place of one of its operands, as it then has the same width. */
static tl_place group_place(tl_schedule *schedule, free_groups *free, const tl_step *step) {
  int width = step->kernel->result_size;
  for (int i = 0; i < step->kernel->arity; i++) {
    int operand = step->operands[i];
    bool again = (i > 0 && operand == step->operands[0]) || (i > 1 && operand == step->operands[1]);
    if (schedule->places[operand].kind == TL_PLACE_GROUP && !again &&
        schedule->last_reader[operand] == step->result)
      free->places[free->count++] = schedule->places[operand];
  }
  for (int i = free->count - 1; i >= 0; i--) {
    tl_place place = free->places[i];
    if (place.width != width) continue;
    free->places[i] = free->places[--free->count];
    return place;
  }
  return in_scratch(schedule, TL_PLACE_GROUP, width, schedule->group);
}

/* Streaming spares reading the output's old contents, unless they are an input anyway. It needs
 * whole cache lines of the output itself. */
static tl_place result_place(tl_schedule *schedule, int width) {
  if (schedule->sink == TL_SINK_DENSE)
    return in_scratch(schedule, TL_PLACE_TILE, width, schedule->tiling.size);
  tl_place place = tensor_place(schedule, &schedule->loop->output, false);
  if (schedule->may_stream && !schedule->in_place && place.kind == TL_PLACE_DIRECT &&
      schedule->group * width >= LINE && schedule->loop->size * width >= CACHE_BYTES / 4)
    schedule->sink = TL_SINK_STREAM;
  return place;
}

static void add_step(tl_schedule *schedule, free_groups *free, const tl_value *value, int index) {
  tl_step step = {.result = index};
  int width = tl_width(value->dtype);
  step.kernel = value->kind == TL_VALUE_OP ? tl_map_kernel(value->opcode, value->works_in)
                                           : tl_cast_kernel(value->works_in, value->dtype);
  for (int i = 0; i < TL_MAX_OPERANDS; i++) {
    step.operands[i] = value->operands[i < value->arity ? i : 0];
    step.repeated |= tl_is_one_element(&schedule->places[step.operands[i]]) << i;
  }
  if (index != schedule->result && step.repeated == (1 << TL_MAX_OPERANDS) - 1) {
    schedule->places[index] = in_scratch(schedule, TL_PLACE_UNIFORM, width, schedule->group);
    schedule->uniforms[schedule->uniform_count++] = step;
    return;
  }
  schedule->places[index] = index == schedule->result ? result_place(schedule, width)
                                                      : group_place(schedule, free, &step);
  schedule->steps[schedule->step_count++] = step;
}

/* A group is the accumulator's worth of the widest floats, or else of the widest values. Either
 * way it is a whole number of every kernel's chunks. */
static void survey(tl_schedule *schedule) {
  const tl_program *program = schedule->program;
  int widest = 1, widest_float = 0;
  for (int index = 0; index < program->count; index++) {
    const tl_value *value = &program->values[index];
    int width = tl_width(value->dtype);
    widest = (int)tl_max(widest, width);
    if (value->kind == TL_VALUE_OP && value->dtype >= TL_FLOAT32)
      widest_float = (int)tl_max(widest_float, width);
    for (int i = 0; i < value->arity; i++) schedule->last_reader[value->operands[i]] = index;
  }
  int width = widest_float ? widest_float : widest;
  schedule->accumulator = width == 8 ? TL_FLOAT64 : TL_FLOAT32;
  schedule->group = TL_GROUP_VECTORS * tl_cpu->vector_bytes >> __builtin_ctz(width);
}

/* Neighbouring views of one storage, as in a stencil, are counted once. */
static void survey_memory(tl_schedule *schedule) {
  const tl_tensor *const *inputs = schedule->program->inputs;
  const tl_loop *loop = schedule->loop;
  bool writes = schedule->sink != TL_SINK_DENSE;
  double bytes = 0;
  schedule->in_place = false;
  for (int i = 0; i < loop->input_count; i++) {
    schedule->in_place |= writes && loop->inputs[i].data == loop->output.data;
    if (i == 0 || inputs[i]->storage != inputs[i - 1]->storage)
      bytes += (double)tl_bytes_of(inputs[i]);
  }
  if (writes && !schedule->in_place) bytes += (double)loop->size * loop->output.width;
  schedule->outgrows_cache = bytes >= CACHE_BYTES;
  schedule->may_stream = bytes >= STREAMED_BYTES;
}

static void place_leaf(tl_schedule *schedule, const tl_value *value, int index, bool may_repeat) {
  if (value->kind == TL_VALUE_CONSTANT) {
    schedule->places[index] =
        in_scratch(schedule, TL_PLACE_CONSTANT, tl_width(value->dtype), schedule->group);
    return;
  }
  const tl_access *input = &schedule->loop->inputs[value->input];
  schedule->input_values[value->input] = index;
  schedule->places[index] = tensor_place(schedule, input, may_repeat);
}

void tl_complete_schedule(tl_schedule *schedule) {
  const tl_program *program = schedule->program;
  const tl_value *last = &program->values[program->count - 1];
  /* A program that computes nothing needs a step to copy, unless a dense input is all it is for. */
  bool is_read = last->kind == TL_VALUE_INPUT && schedule->sink == TL_SINK_DENSE;
  bool needs_copy = last->arity == 0 && !is_read;
  free_groups free;
  free.count = schedule->step_count = schedule->uniform_count = 0;
  schedule->result = program->count - 1 + needs_copy;
  schedule->spare = schedule->result + 1;
  schedule->scratch_bytes = 0;
  schedule->chain = NULL;
  survey(schedule);
  survey_memory(schedule);
  for (int index = 0; index < program->count; index++) {
    const tl_value *value = &program->values[index];
    if (value->arity)
      add_step(schedule, &free, value, index);
    else
      place_leaf(schedule, value, index, !is_read);
  }
  tl_value copy = {TL_VALUE_CAST, last->dtype, 1, last->dtype, .operands = {program->count - 1}};
  if (needs_copy) add_step(schedule, &free, &copy, schedule->result);
  schedule->places[schedule->spare] =
      in_scratch(schedule, TL_PLACE_GROUP, tl_width(last->dtype), 3 * schedule->group);
  bool has_groups = schedule->tiling.size >= schedule->group;
  bool is_one_call = schedule->step_count == 1 && !schedule->by_rows &&
                     (schedule->in_place || !schedule->may_stream);
  if (has_groups && !is_read && !is_one_call) tl_build_chain(schedule);
}

/* Counted in nanoseconds for each 64 bytes that a step makes or an input supplies. */
double tl_nanoseconds(const tl_schedule *schedule) {
  const tl_program *program = schedule->program;
  double cost = 0;
  for (int index = 0; index < program->count; index++) {
    const tl_value *value = &program->values[index];
    double each = value->kind == TL_VALUE_OP ? 0.3 * tl_ops[value->opcode].cost : 0.6;
    if (value->kind == TL_VALUE_INPUT && schedule->places[index].kind == TL_PLACE_TILE) each = 1.5;
    if (value->kind != TL_VALUE_CONSTANT || program->count == 1)
      cost += each * tl_width(value->dtype);
  }
  return cost / LINE * (double)schedule->loop->size;
}
