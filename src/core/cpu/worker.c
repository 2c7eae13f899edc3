/* Runs a schedule on one tile. */
#include "base/numbers.h"
#include "cpu/schedule.h"

void tl_start_worker(tl_worker *worker, const tl_schedule *schedule, char *scratch) {
  const tl_program *program = schedule->program;
  worker->schedule = schedule;
  for (int index = 0; index <= schedule->result; index++) {
    const tl_place *place = &schedule->places[index];
    worker->data[index] = place->kind == TL_PLACE_CONSTANT
                              ? (char *)&program->values[index].constant
                              : scratch + place->offset;
  }
  for (int input = 0; input < program->input_count; input++) worker->gathered[input].from = NULL;
}

static void fetch_input(tl_worker *worker, int index, int input, const tl_tile *tile) {
  const tl_schedule *schedule = worker->schedule;
  const tl_access *access = &schedule->loop->inputs[input];
  char *data = tl_tile_data(schedule->loop, access, tile);
  if (schedule->places[index].kind != TL_PLACE_TILE) {
    worker->data[index] = data;
    return;
  }
  __typeof__(*worker->gathered) *held = &worker->gathered[input];
  bool same_columns = schedule->tiling.depth == 1 || held->columns == tile->lengths[0];
  if (held->from == data && held->size >= tile->size && same_columns) return;
  tl_gather(worker->data[index], data, access, schedule->tiling.depth, tile);
  *held = (__typeof__(*held)){data, tile->size, tile->lengths[0]};
}

/* A block of one run of a tile. */
typedef struct {
  int64_t row, start, count;
  int64_t row_start; /* elements of the tile before this run */
} block;

static inline char *address(const tl_worker *worker, int index, const block *at) {
  const tl_place *place = &worker->schedule->places[index];
  int64_t start = at->start + (place->kind == TL_PLACE_TILE ? at->row_start : 0);
  return worker->data[index] + at->row * place->row_step + start * place->step;
}

static void compute_block(const tl_worker *worker, const block *at) {
  const tl_schedule *schedule = worker->schedule;
  for (const tl_step *step = schedule->steps; step < schedule->steps + schedule->step_count;
       step++) {
    const void *operands[TL_MAX_OPERANDS];
    for (int i = 0; i < step->kernel->arity; i++)
      operands[i] = address(worker, step->operands[i], at);
    bool single = schedule->places[step->result].kind == TL_PLACE_SINGLE;
    tl_cpu->apply(step->kernel, address(worker, step->result, at), operands, step->repeated,
                  single ? 1 : (size_t)at->count);
  }
}

static void stream_block(const tl_worker *worker, char *output, const block *at) {
  const tl_access *access = &worker->schedule->loop->output;
  int64_t offset = (at->row ? at->row * access->strides[1] : 0) + at->start;
  tl_cpu->stream(output + offset * access->width, worker->data[worker->schedule->result],
                 (size_t)(at->count * access->width));
}

static void compute_runs(const tl_worker *worker, const tl_tile *tile, char *output) {
  const tl_schedule *schedule = worker->schedule;
  int64_t length = schedule->by_rows ? tile->lengths[0] : tile->size;
  for (block at = {0}; at.row_start < tile->size; at.row++, at.row_start += length) {
    for (at.start = 0; at.start < length; at.start += schedule->block) {
      at.count = tl_min(schedule->block, length - at.start);
      compute_block(worker, &at);
      if (schedule->sink == TL_SINK_STREAM) stream_block(worker, output, &at);
    }
  }
}

const char *tl_compute_tile(tl_worker *worker, const tl_tile *tile) {
  const tl_schedule *schedule = worker->schedule;
  const tl_program *program = schedule->program;
  const tl_loop *loop = schedule->loop;
  for (int index = 0; index < program->count; index++)
    if (program->values[index].kind == TL_VALUE_INPUT)
      fetch_input(worker, index, program->values[index].input, tile);
  char **result = &worker->data[schedule->result];
  if (schedule->sink == TL_SINK_DENSE) {
    if (schedule->step_count) compute_runs(worker, tile, NULL);
    return *result;
  }
  char *output = tl_tile_data(loop, &loop->output, tile);
  tl_place_kind kind = schedule->places[schedule->result].kind;
  if (kind == TL_PLACE_DIRECT) *result = output;
  compute_runs(worker, tile, output);
  if (kind == TL_PLACE_TILE)
    tl_scatter(output, *result, &loop->output, schedule->tiling.depth, tile);
  return output;
}
