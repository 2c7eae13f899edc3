// Parses the outline of a PTX module: its directives, routines, blocks and labels.
#include "ptx/parser.h"

Routine *find_routine(const Program *program, Text name) {
  for (size_t index = 0; index < program->routine_count; index++)
    if (text_is(name, program->routines[index].name)) return &program->routines[index];
  return NULL;
}

static bool skip_annotation(Parser *parser) {
  static const char *const whole_lines[] = {".version", ".address_size", ".file", ".loc"};
  for (size_t index = 0; index < COUNT_OF(whole_lines); index++) {
    if (!text_is(parser->token, whole_lines[index])) continue;
    skip_line(parser);
    return true;
  }
  const char *end = accept(parser, ".pragma") ? ";" : accept(parser, ".section") ? "}" : NULL;
  while (end && !accept(parser, end)) take(parser);
  return end != NULL;
}

// Points branches at the labels of the block that is closing. The rest wait for an outer block.
static void resolve_branches(Parser *parser, size_t first_branch, size_t first_label) {
  size_t kept = first_branch;
  for (size_t index = first_branch; index < parser->branch_count; index++) {
    Label branch = parser->branches[index];
    size_t label = first_label;
    while (label < parser->label_count && !text_equal(parser->labels[label].name, branch.name))
      label++;
    if (label == parser->label_count)
      parser->branches[kept++] = branch;
    else
      parser->program->code[branch.position].target = parser->labels[label].position;
  }
  parser->branch_count = kept;
  parser->label_count = first_label;
}

static void parse_statement(Parser *parser) {
  Instruction instruction = {.line = parser->line};
  parse_guard(parser, &instruction);
  Text word = take(parser);
  if (accept(parser, ":")) {
    Label label = {word, (uint32_t)parser->program->code_count};
    APPEND(parser->labels, parser->label_count) = label;
  } else {
    parse_instruction(parser, word, instruction);
  }
}

static void parse_block(Parser *parser, Routine *routine) {
  size_t symbols = parser->symbol_count, labels = parser->label_count;
  size_t branches = parser->branch_count;
  expect(parser, "{");
  while (!accept(parser, "}")) {
    if (text_is(parser->token, "{"))
      parse_block(parser, routine);
    else if (!accept(parser, ";") && !skip_annotation(parser) &&
             !parse_declaration(parser, routine))
      parse_statement(parser);
  }
  resolve_branches(parser, branches, labels);
  parser->symbol_count = symbols;
}

static uint32_t take_product(Parser *parser) {
  uint32_t product = take_count(parser);
  while (accept(parser, ",")) product *= take_count(parser);
  return product;
}

static void parse_tuning(Parser *parser, Routine *routine) {
  for (;;) {
    if (accept(parser, ".maxntid"))
      routine->max_threads = take_product(parser);
    else if (accept(parser, ".reqntid"))
      routine->required_threads = take_product(parser);
    else if (accept(parser, ".minnctapersm") || accept(parser, ".maxnreg"))
      take_count(parser);
    else if (!accept(parser, ".noreturn") && !skip_annotation(parser))
      return;
  }
}

// A definition keeps the places that an earlier declaration gave its parameters.
static void parse_parameters(Parser *parser, Routine *routine) {
  if (!accept(parser, "(")) return;
  for (size_t index = 0; !accept(parser, ")"); index++) {
    if (index) expect(parser, ",");
    const Variable *known = index < routine->parameter_count ? &routine->parameters[index] : NULL;
    Variable parameter = parse_parameter(parser, routine, known);
    if (!known) APPEND(routine->parameters, routine->parameter_count) = parameter;
  }
}

static Routine *add_routine(Program *program, Text name, bool is_kernel, Variable result) {
  char *copy = memcpy(zeroed(name.length + 1), name.start, name.length);
  Routine *routine = &APPEND(program->routines, program->routine_count);
  *routine = (Routine){.name = copy, .is_kernel = is_kernel, .result = result};
  return routine;
}

static void parse_body(Parser *parser, Routine *routine) {
  routine->is_defined = true;
  routine->entry = (uint32_t)parser->program->code_count;
  parse_block(parser, routine);
  emit(parser, (Instruction){.flow = FLOW_RETURN, .line = parser->line});
  if (parser->branch_count) refuse(parser, "unknown label '%.*s'", SPELLED(parser->branches->name));
}

static void parse_routine(Parser *parser, bool is_kernel) {
  size_t symbols = parser->symbol_count;
  Variable result = {0};
  if (accept(parser, "(")) {
    result = parse_parameter(parser, &(Routine){0}, NULL);
    expect(parser, ")");
  }
  Text name = take(parser);
  Routine *routine = find_routine(parser->program, name);
  if (!routine) routine = add_routine(parser->program, name, is_kernel, result);
  if (result.size) parser->symbols[symbols].variable = routine->result;
  parse_parameters(parser, routine);
  parse_tuning(parser, routine);
  if (!accept(parser, ";")) parse_body(parser, routine);
  parser->symbol_count = symbols;
}

static void parse_target(Parser *parser) {
  if (strncmp(parser->token.start, "sm_", 3) != 0) refuse(parser, "unknown target");
  parser->program->architecture = (int)strtol(parser->token.start + 3, NULL, 10);
  skip_line(parser);
}

static void parse_directive(Parser *parser) {
  if (accept(parser, ".visible") || accept(parser, ".weak") || accept(parser, ".extern")) return;
  if (accept(parser, ".target"))
    parse_target(parser);
  else if (accept(parser, ".entry"))
    parse_routine(parser, true);
  else if (accept(parser, ".func"))
    parse_routine(parser, false);
  else if (!skip_annotation(parser) && !parse_declaration(parser, NULL))
    refuse(parser, "unknown directive '%.*s'", SPELLED(parser->token));
}

static void resolve_calls(Parser *parser) {
  Program *program = parser->program;
  for (size_t index = 0; index < program->code_count; index++) {
    Instruction *call = &program->code[index];
    if (call->flow != FLOW_CALL) continue;
    const Routine *callee = &program->routines[call->target];
    parser->line = call->line;
    if (!callee->is_defined) refuse(parser, "unknown function '%s'", callee->name);
    call->target = callee->entry;
  }
}

static bool parse_module(Parser *parser) {
  if (setjmp(parser->refusal)) return false;
  take(parser);
  while (parser->token.length) parse_directive(parser);
  if (!parser->program->architecture) refuse(parser, "there is no .target");
  resolve_calls(parser);
  return true;
}

Program *program_load(const char *text, int device) {
  Program *program = zeroed(sizeof *program);
  program->register_count = FIXED_REGISTERS;
  Parser parser = {.program = program, .device = device, .token = {text, 0}, .line = 1};
  bool is_loaded = parse_module(&parser);
  free(parser.symbols);
  free(parser.labels);
  free(parser.branches);
  if (is_loaded) return program;
  program_destroy(program);
  return NULL;
}

void program_destroy(Program *program) {
  for (size_t index = 0; index < program->routine_count; index++) {
    free(program->routines[index].name);
    free(program->routines[index].parameters);
  }
  for (size_t index = 0; index < program->shared_count; index++) {
    free(program->shared[index].bytes);
    free(program->shared[index].shadow);
  }
  for (size_t index = 0; index < program->global_count; index++)
    allocation_destroy(program->globals[index]);
  free(program->code);
  free(program->constants);
  free(program->routines);
  free(program->shared);
  free(program->globals);
  free(program);
}
