/* Runs a schedule on one tile. Addresses are kept as integers, because a group's result is sent to
 * scratch by offsetting one to before the scratch starts. */
#include "cpu/schedule.h"

#include <string.h>

static char *address_of(const tl_worker *worker, int value) {
  return (char *)worker->addresses[value];
}

static inline void point_at(tl_worker *worker, int value, const void *data) {
  const tl_place *place = &worker->schedule->places[value];
  if (place->is_filled)
    tl_cpu->fill(address_of(worker, value), (size_t)worker->schedule->group * place->width, data,
                 place->width);
  else
    worker->addresses[value] = (uintptr_t)data;
}

void tl_start_worker(tl_worker *worker, const tl_schedule *schedule, char *scratch) {
  const tl_program *program = schedule->program;
  worker->schedule = schedule;
  worker->scratch = scratch;
  for (int value = 0; value <= schedule->spare; value++) {
    worker->addresses[value] = (uintptr_t)scratch + schedule->places[value].offset;
    if (schedule->places[value].kind == TL_PLACE_CONSTANT)
      point_at(worker, value, &program->values[value].constant);
  }
  for (int input = 0; input < program->input_count; input++) worker->gathered[input].from = NULL;
}

static void run_step(const tl_worker *worker, const tl_step *step, int64_t count) {
  const void *operands[TL_MAX_OPERANDS];
  for (int i = 0; i < TL_MAX_OPERANDS; i++) operands[i] = address_of(worker, step->operands[i]);
  tl_cpu->apply(step->kernel, address_of(worker, step->result), operands,
                step->repeated | step->kernel->tag, (size_t)count);
}

static void run_groups(const tl_worker *worker, size_t begin, size_t end, bool streams) {
  const tl_schedule *schedule = worker->schedule;
  schedule->chain->run(schedule->stages, worker->addresses, begin, end, (size_t)schedule->group,
                       streams);
}

/* Computes one group into the second or third part of the spare place, and returns where it is. */
static const char *run_aside(tl_worker *worker, size_t begin, size_t part) {
  const tl_schedule *schedule = worker->schedule;
  size_t width = schedule->places[schedule->result].width;
  uintptr_t *result = &worker->addresses[schedule->result], output = *result;
  char *aside = address_of(worker, schedule->spare) + part * (size_t)schedule->group * width;
  *result = (uintptr_t)aside - begin * width;
  run_groups(worker, begin, begin + (size_t)schedule->group, false);
  *result = output;
  return aside;
}

/* For an output that must not be written twice. What does not fill a group, at either end, comes
 * from a whole group that overlaps the body, before the body can overwrite its own input. */
static void run_exactly(tl_worker *worker, size_t length) {
  const tl_schedule *schedule = worker->schedule;
  bool streams = schedule->sink == TL_SINK_STREAM;
  char *output = address_of(worker, schedule->result);
  size_t group = (size_t)schedule->group, width = schedule->places[schedule->result].width;
  size_t head = streams ? -(uintptr_t)output % 64 / width : 0, tail = (length - head) & (group - 1);
  const char *first = head ? run_aside(worker, 0, 1) : NULL;
  const char *last = tail ? run_aside(worker, length - group, 2) + (group - tail) * width : NULL;
  if (first) memcpy(output, first, head * width);
  run_groups(worker, head, length - tail, streams);
  if (last && streams) tl_cpu->stream(output + (length - tail) * width, last, tail * width);
  if (last && !streams) memcpy(output + (length - tail) * width, last, tail * width);
}

static void compute_run(tl_worker *worker, int64_t length) {
  const tl_schedule *schedule = worker->schedule;
  for (int i = 0; i < schedule->uniform_count; i++) {
    const tl_step *step = &schedule->uniforms[i];
    run_step(worker, step, 1);
    point_at(worker, step->result, address_of(worker, step->result));
  }
  if (!schedule->chain || length < schedule->group)
    for (int i = 0; i < schedule->step_count; i++) run_step(worker, &schedule->steps[i], length);
  else if (schedule->in_place || schedule->sink == TL_SINK_STREAM)
    run_exactly(worker, (size_t)length);
  else
    run_groups(worker, 0, (size_t)length, false);
}

/* A tile that differs from the one held only in being shorter along its last axis is part of it. */
static bool is_held(const tl_gathered *held, const char *data, const tl_tile *tile, int depth) {
  if (held->from != data) return false;
  for (int axis = 0; axis < depth - 1; axis++)
    if (held->lengths[axis] != tile->lengths[axis]) return false;
  return held->lengths[depth - 1] >= tile->lengths[depth - 1];
}

static tl_cursor cursor_of(const tl_worker *worker, int value, const tl_access *access, char *data,
                           int64_t length) {
  const tl_place *place = &worker->schedule->places[value];
  if (place->kind == TL_PLACE_TILE)
    return (tl_cursor){worker->scratch + place->offset, length * place->width};
  return (tl_cursor){data, access->strides[worker->schedule->tiling.depth - 1] * place->width};
}

static void fetch_input(tl_worker *worker, int input, const tl_tile *tile, int64_t length) {
  const tl_schedule *schedule = worker->schedule;
  const tl_access *access = &schedule->loop->inputs[input];
  int value = schedule->input_values[input], depth = schedule->tiling.depth;
  char *data = tl_tile_data(schedule->loop, access, tile);
  tl_gathered *held = &worker->gathered[input];
  worker->inputs[input] = cursor_of(worker, value, access, data, length);
  if (schedule->places[value].kind != TL_PLACE_TILE || is_held(held, data, tile, depth)) return;
  tl_gather(worker->inputs[input].data, data, access, depth, tile);
  held->from = data;
  memcpy(held->lengths, tile->lengths, sizeof held->lengths);
}

static void compute_runs(tl_worker *worker, tl_cursor result, int64_t size, int64_t length) {
  const tl_schedule *schedule = worker->schedule;
  int input_count = schedule->loop->input_count;
  for (; size; size -= length, result.data += result.step) {
    for (int input = 0; input < input_count; input++) {
      point_at(worker, schedule->input_values[input], worker->inputs[input].data);
      worker->inputs[input].data += worker->inputs[input].step;
    }
    worker->addresses[schedule->result] = (uintptr_t)result.data;
    compute_run(worker, length);
  }
}

tl_cursor tl_compute_tile(tl_worker *worker, const tl_tile *tile) {
  const tl_schedule *schedule = worker->schedule;
  const tl_loop *loop = schedule->loop;
  int64_t length = 1;
  for (int axis = 0; axis < schedule->tiling.depth - schedule->by_rows; axis++)
    length *= tile->lengths[axis];
  for (int input = 0; input < loop->input_count; input++) fetch_input(worker, input, tile, length);
  if (!schedule->step_count) return worker->inputs[0];
  char *output = schedule->sink == TL_SINK_DENSE ? NULL : tl_tile_data(loop, &loop->output, tile);
  tl_cursor result = cursor_of(worker, schedule->result, &loop->output, output, length);
  compute_runs(worker, result, tile->size, length);
  if (output && result.data != output)
    tl_scatter(output, result.data, &loop->output, schedule->tiling.depth, tile);
  return result;
}
