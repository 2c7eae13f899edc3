/* Turns a graph of calls into a program. Each call's result is rounded to its own dtype, as it
 * would be if it were stored, so that fusing changes no bit. */
#include "expr/program.h"
#include "tensor/geometry.h"

typedef struct {
  tl_program *program;
  const tl_graph *graph;
  uint16_t node_values[TL_MAX_NODES];
} compiler;

static int append(tl_program *program, tl_value value) {
  program->values[program->count] = value;
  return program->count++;
}

static int cast(tl_program *program, int source, tl_dtype dtype) {
  tl_dtype from = program->values[source].dtype;
  if (from == dtype) return source;
  for (int i = source + 1; i < program->count; i++) {
    const tl_value *value = &program->values[i];
    if (value->kind == TL_VALUE_CAST && value->operands[0] == source && value->dtype == dtype)
      return i;
  }
  return append(program, (tl_value){TL_VALUE_CAST, dtype, 1, from, .operands = {source}});
}

static int input(tl_program *program, const tl_tensor *tensor) {
  for (int i = 0; i < program->count; i++) {
    const tl_value *value = &program->values[i];
    if (value->kind == TL_VALUE_INPUT && tl_same_view(program->inputs[value->input], tensor))
      return i;
  }
  int place = program->input_count++;
  program->inputs[place] = tensor;
  return append(program, (tl_value){TL_VALUE_INPUT, tensor->dtype, .input = place});
}

static int computed(const compiler *state, const tl_node *node) {
  int place = 0;
  while (state->graph->nodes[place] != node) place++;
  return state->node_values[place];
}

static int argument(compiler *state, const tl_argument *given) {
  if (!given->tensor)
    return append(state->program,
                  (tl_value){TL_VALUE_CONSTANT, given->dtype, .constant = given->constant});
  const tl_node *node = tl_node_of(given->tensor);
  int value = node ? computed(state, node) : input(state->program, given->tensor);
  return cast(state->program, value, given->dtype);
}

static int product(tl_program *program, int a, int b) {
  tl_dtype dtype = program->values[a].dtype;
  return append(program,
                (tl_value){TL_VALUE_OP, dtype, 2, dtype, .opcode = TL_OP_mul, .operands = {a, b}});
}

/* The products that the kernel of pow would make, without its tests of the exponent. */
static int small_power(tl_program *program, int base, int exponent) {
  int square = product(program, base, base);
  return exponent == 2 ? square : product(program, square, exponent == 3 ? base : square);
}

static int compile_call(compiler *state, const tl_call *call) {
  if (!call->op) return argument(state, &call->arguments[0]);
  tl_dtype works_in = call->op->on_bits ? call->dtype : tl_working_dtype(call->dtype);
  int exponent = tl_small_exponent(call);
  if (exponent) {
    int base = cast(state->program, argument(state, &call->arguments[0]), works_in);
    return cast(state->program, small_power(state->program, base, exponent), call->result);
  }
  tl_dtype gives = call->op->rule == TL_RULE_TEST ? TL_BOOL : works_in;
  tl_value op = {TL_VALUE_OP, gives, call->arity, works_in, .opcode = tl_opcode_of(call->op)};
  for (int i = 0; i < call->arity; i++) {
    int operand = argument(state, &call->arguments[i]);
    bool widens = call->arguments[i].dtype == call->dtype;
    op.operands[i] = widens ? cast(state->program, operand, works_in) : operand;
  }
  return cast(state->program, append(state->program, op), call->result);
}

void tl_compile(const tl_call *call, const tl_graph *graph, tl_dtype dtype, tl_program *program) {
  compiler state = {program, graph, {0}};
  program->count = program->input_count = 0;
  for (int i = 0; i < graph->count; i++)
    state.node_values[i] = compile_call(&state, &graph->nodes[i]->call);
  program->count = cast(program, compile_call(&state, call), dtype) + 1;
}
