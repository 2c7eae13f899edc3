/* Turns a schedule's steps into the stages of a chain. A value stays in the accumulator for as long
 * as the next step can take it from there, and is stored only if a later one needs it too. */
#include "cpu/schedule.h"

enum { NOTHING = -1 };

typedef struct {
  tl_schedule *schedule;
  tl_stage *next;
  int held;      /* the value in the accumulator */
  bool is_saved; /* and whether it is in its place too */
} builder;

static tl_port port_of(const tl_schedule *schedule, int value) {
  const tl_place *place = &schedule->places[value];
  return (tl_port){value, place->kind <= TL_PLACE_TILE ? place->width : 0};
}

static void add(builder *b, tl_stage_code *code, int value) {
  *b->next++ = (tl_stage){code, {port_of(b->schedule, value)}, NULL, 0, 0};
}

static void add_reading(builder *b, tl_stage_forms forms, int value) {
  add(b, tl_is_one_element(&b->schedule->places[value]) ? forms.of_element : forms.of_group, value);
}

static void save(builder *b) {
  if (b->held != NOTHING && !b->is_saved) add(b, b->schedule->chain->store, b->held);
  b->is_saved = true;
}

/* x * x is the square, which needs no second copy of x. */
static int inline_opcode(const tl_schedule *schedule, const tl_step *step) {
  if (step->result >= schedule->program->count) return NOTHING;
  const tl_value *value = &schedule->program->values[step->result];
  if (value->kind != TL_VALUE_OP || value->opcode >= TL_OP_COUNT ||
      value->works_in != schedule->accumulator)
    return NOTHING;
  if (value->opcode == TL_OP_mul && step->operands[0] == step->operands[1]) return TL_OP_square;
  return schedule->chain->as_first[value->opcode].of_group ? value->opcode : NOTHING;
}

static void add_inline(builder *b, const tl_step *step, int opcode) {
  const tl_chain_kernels *chain = b->schedule->chain;
  int first = step->operands[0], second = step->operands[1];
  bool is_taken = b->held == first || b->held == second;
  bool reads_twice = first == second && tl_ops[opcode].arity == 2;
  if (!is_taken || reads_twice || b->schedule->last_reader[b->held] > step->result) save(b);
  if (!is_taken) add_reading(b, chain->load, first);
  if (is_taken && b->held != first)
    add_reading(b, chain->as_second[opcode], first);
  else
    add_reading(b, chain->as_first[opcode], second);
  b->held = step->result;
  b->is_saved = false;
}

static void add_call(builder *b, const tl_step *step, int result) {
  tl_schedule *schedule = b->schedule;
  save(b);
  tl_stage *stage = b->next;
  add(b, schedule->chain->call, result);
  for (int i = 0; i < TL_MAX_OPERANDS; i++) {
    stage->ports[1 + i] = port_of(schedule, step->operands[i]);
    schedule->places[step->operands[i]].is_filled = step->repeated >> i & 1;
  }
  stage->repeated = step->repeated | step->kernel->tag;
  stage->loop = step->kernel->loop;
  stage->count = (uint32_t)schedule->group >> step->kernel->chunk_shift;
  b->held = NOTHING;
}

/* A kernel cannot stream its result, so it leaves it in the spare group for a copy that can. */
static void add_last_call(builder *b, const tl_step *step) {
  const tl_schedule *schedule = b->schedule;
  bool streams = schedule->sink == TL_SINK_STREAM;
  add_call(b, step, streams ? schedule->spare : schedule->result);
  tl_stage *stage = b->next;
  add(b, streams ? schedule->chain->finish_copy : schedule->chain->stop, schedule->result);
  stage->ports[1] = port_of(schedule, schedule->spare);
  stage->count = (uint32_t)schedule->group * step->kernel->result_size;
}

static void add_prefetches(builder *b) {
  const tl_schedule *schedule = b->schedule;
  for (int input = 0; input < schedule->loop->input_count; input++) {
    int value = schedule->input_values[input];
    if (schedule->places[value].kind != TL_PLACE_DIRECT) continue;
    add(b, schedule->chain->prefetch, value);
    b->next[-1].count = (uint32_t)schedule->group * schedule->places[value].width;
  }
}

void tl_build_chain(tl_schedule *schedule) {
  builder b = {schedule, schedule->stages, NOTHING, true};
  schedule->chain = tl_cpu->dtypes[schedule->accumulator]->chain;
  if (schedule->outgrows_cache) add_prefetches(&b);
  for (int i = 0; i < schedule->step_count; i++) {
    const tl_step *step = &schedule->steps[i];
    int opcode = inline_opcode(schedule, step);
    if (opcode != NOTHING)
      add_inline(&b, step, opcode);
    else if (step->result != schedule->result)
      add_call(&b, step, step->result);
    else
      add_last_call(&b, step);
  }
  if (b.held != NOTHING) add(&b, schedule->chain->finish, schedule->result);
}
