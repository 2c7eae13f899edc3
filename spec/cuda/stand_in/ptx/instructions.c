// Parses one instruction's operands, and adds it to the program.
#include "ptx/parser.h"

void emit(Parser *parser, Instruction instruction) {
  APPEND(parser->program->code, parser->program->code_count) = instruction;
}

static Operand constant(Parser *parser, uint64_t value) {
  Program *program = parser->program;
  for (size_t index = 0; index < program->constant_count; index++)
    if (program->constants[index][0] == value) return ~(Operand)index;
  uint64_t *lanes = APPEND(program->constants, program->constant_count);
  for (int lane = 0; lane < WARP_SIZE; lane++) lanes[lane] = value;
  return ~(Operand)(program->constant_count - 1);
}

static const struct {
  const char *name;
  Operand operand;
} fixed_registers[] = {
    {"_", REGISTER_SINK},
    {"%tid.x", REGISTER_THREAD},
    {"%ntid.x", REGISTER_THREAD_COUNT},
    {"%ctaid.x", REGISTER_BLOCK},
    {"%nctaid.x", REGISTER_BLOCK_COUNT},
    {"%laneid", REGISTER_LANE},
    {"%warpid", REGISTER_WARP},
};

// Launches have one dimension.
static const struct {
  const char *name;
  uint64_t value;
} fixed_values[] = {
    {"%tid.y", 0},  {"%tid.z", 0},    {"%ctaid.y", 0},  {"%ctaid.z", 0},        {"%ntid.y", 1},
    {"%ntid.z", 1}, {"%nctaid.y", 1}, {"%nctaid.z", 1}, {"WARP_SZ", WARP_SIZE},
};

static Operand parse_value(Parser *parser, const Type *type) {
  if (at_number(parser)) return constant(parser, take_number(parser, type));
  Text name = take(parser);
  for (size_t index = 0; index < COUNT_OF(fixed_registers); index++)
    if (text_is(name, fixed_registers[index].name)) return fixed_registers[index].operand;
  for (size_t index = 0; index < COUNT_OF(fixed_values); index++)
    if (text_is(name, fixed_values[index].name)) return constant(parser, fixed_values[index].value);
  Symbol symbol = find_symbol(parser, name);
  if (symbol.first_register) return symbol.first_register;
  uint64_t offset = accept(parser, "+") ? take_number(parser, NULL) : 0;
  return constant(parser, symbol.variable.address + offset);
}

void parse_guard(Parser *parser, Instruction *instruction) {
  if (!accept(parser, "@")) return;
  instruction->guard_negated = accept(parser, "!");
  instruction->guard = parse_value(parser, NULL);
}

static void parse_scalar(Parser *parser, Instruction *instruction) {
  if (instruction->operand_count == MAX_OPERANDS) refuse(parser, "too many operands");
  if (accept(parser, "!")) instruction->negated |= 1 << instruction->operand_count;
  instruction->operands[instruction->operand_count++] =
      parse_value(parser, instruction->source_type);
  if (accept(parser, "|")) instruction->second_result = parse_value(parser, NULL);
}

// Returns whether the operand was an address. The parts of a vector become operands of their own.
static bool parse_operand(Parser *parser, Instruction *instruction) {
  if (accept(parser, "[")) {
    instruction->address = parse_value(parser, NULL);
    if (accept(parser, "+") || at_number(parser))
      instruction->offset = (int64_t)take_number(parser, NULL);
    expect(parser, "]");
    return true;
  }
  bool is_vector = accept(parser, "{");
  do parse_scalar(parser, instruction);
  while (is_vector && accept(parser, ","));
  if (is_vector) expect(parser, "}");
  return false;
}

static bool fits(const Opcode *opcode, const Instruction *instruction, bool has_address) {
  int count = instruction->operand_count;
  if (has_address != opcode->has_address) return false;
  if (opcode->operand_count != VECTOR_OPERANDS) return count == opcode->operand_count;
  int parts = has_address ? count : count - 1;
  return (parts == 1 || parts == 2 || parts == 4) && instruction->type->bits >= 8;
}

static void parse_operands(Parser *parser, const Opcode *opcode, Instruction *instruction) {
  bool has_address = false;
  if (!text_is(parser->token, ";")) {
    do has_address |= parse_operand(parser, instruction);
    while (accept(parser, ","));
  }
  if (!fits(opcode, instruction, has_address))
    refuse(parser, "unknown form of operands for '%s'", opcode->name);
}

static Variable take_argument(Parser *parser) {
  Variable variable = find_symbol(parser, take(parser)).variable;
  if (variable.address >> WINDOW_BITS != LOCAL_WINDOW >> WINDOW_BITS)
    refuse(parser, "an argument or result is not a .param variable");
  return variable;
}

static void emit_copy(Parser *parser, Instruction call, Variable to, Variable from) {
  call.flow = FLOW_NEXT;
  call.run = copy_argument;
  call.operands[0] = constant(parser, to.address);
  call.operands[1] = constant(parser, from.address);
  call.target = to.size < from.size ? to.size : from.size;
  emit(parser, call);
}

static void parse_arguments(Parser *parser, Instruction call, const Routine *callee) {
  if (!accept(parser, ",")) return;
  expect(parser, "(");
  for (size_t index = 0; index < callee->parameter_count; index++) {
    if (index) expect(parser, ",");
    emit_copy(parser, call, callee->parameters[index], take_argument(parser));
  }
  expect(parser, ")");
}

// The call's target is the index of its routine until the whole module has been read.
static void parse_call(Parser *parser, Instruction call) {
  Variable result = {0};
  if (accept(parser, "(")) {
    result = take_argument(parser);
    expect(parser, ")");
    expect(parser, ",");
  }
  Text name = take(parser);
  const Routine *callee = find_routine(parser->program, name);
  if (!callee || callee->is_kernel) refuse(parser, "unknown function '%.*s'", SPELLED(name));
  parse_arguments(parser, call, callee);
  call.target = (uint32_t)(callee - parser->program->routines);
  emit(parser, call);
  if (result.size && callee->result.size) emit_copy(parser, call, result, callee->result);
}

static const char *form_of_operands(const Parser *parser) {
  const char *start = parser->token.start;
  if (*start == '{') return "unpack";
  return start[strcspn(start, "{;")] == '{' ? "pack" : "";
}

void parse_instruction(Parser *parser, Text mnemonic, Instruction instruction) {
  const Opcode *opcode = decode_mnemonic(parser, mnemonic, form_of_operands(parser), &instruction);
  if (opcode->flow == FLOW_CALL) {
    parse_call(parser, instruction);
  } else if (opcode->flow == FLOW_BRANCH) {
    Label branch = {take(parser), (uint32_t)parser->program->code_count};
    APPEND(parser->branches, parser->branch_count) = branch;
    emit(parser, instruction);
  } else {
    parse_operands(parser, opcode, &instruction);
    emit(parser, instruction);
  }
  expect(parser, ";");
}
