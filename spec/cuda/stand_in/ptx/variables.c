// Declarations of registers, variables and parameters: their places, and their names in scope.
#include "ptx/parser.h"

typedef struct {
  Text name;
  const Type *type;
  uint32_t alignment;
  uint32_t size; // 0 for an array with no length.
} Declarator;

// The number that follows the symbol's name, or -1 if the name is not one of its registers.
static long register_number(const Symbol *symbol, Text name) {
  int length = symbol->name.length;
  if (name.length <= length || memcmp(name.start, symbol->name.start, length) != 0) return -1;
  long number = 0;
  for (; length < name.length && number < symbol->numbered; length++) {
    if (name.start[length] < '0' || name.start[length] > '9') return -1;
    number = number * 10 + (name.start[length] - '0');
  }
  return number < symbol->numbered ? number : -1;
}

Symbol find_symbol(Parser *parser, Text name) {
  for (size_t index = parser->symbol_count; index-- > 0;) {
    Symbol symbol = parser->symbols[index];
    if (!symbol.numbered && text_equal(symbol.name, name)) return symbol;
    long number = symbol.numbered ? register_number(&symbol, name) : -1;
    if (number >= 0) return (Symbol){.first_register = symbol.first_register + (Operand)number};
  }
  refuse(parser, "unknown name '%.*s'", SPELLED(name));
}

static void declare_variable(Parser *parser, Text name, Variable variable) {
  APPEND(parser->symbols, parser->symbol_count) = (Symbol){.name = name, .variable = variable};
}

static const Type *accept_type(Parser *parser) {
  Text token = parser->token;
  const Type *type =
      *token.start == '.' ? type_named((Text){token.start + 1, token.length - 1}) : NULL;
  if (type) take(parser);
  return type;
}

static const Type *take_type(Parser *parser) {
  const Type *type = accept_type(parser);
  if (!type) refuse(parser, "unknown type '%.*s'", SPELLED(parser->token));
  return type;
}

static void parse_registers(Parser *parser) {
  take_type(parser);
  do {
    Symbol symbol = {take(parser), .first_register = (Operand)parser->program->register_count};
    if (accept(parser, "<")) {
      symbol.numbered = take_count(parser);
      expect(parser, ">");
    }
    parser->program->register_count += symbol.numbered ? symbol.numbered : 1;
    APPEND(parser->symbols, parser->symbol_count) = symbol;
  } while (accept(parser, ","));
}

static Declarator parse_declarator(Parser *parser) {
  Declarator declarator = {.alignment = accept(parser, ".align") ? take_count(parser) : 0};
  declarator.type = take_type(parser);
  declarator.size = (declarator.type->bits + 7) / 8;
  if (!declarator.alignment) declarator.alignment = declarator.size;
  if (accept(parser, ".ptr")) {
    accept(parser, ".global");
    if (accept(parser, ".align")) take_count(parser);
  }
  declarator.name = take(parser);
  if (accept(parser, "[")) {
    declarator.size *= at_number(parser) ? take_count(parser) : 0;
    expect(parser, "]");
  }
  return declarator;
}

static Variable place_in(uint32_t window, uint32_t *used, const Declarator *declarator) {
  uint32_t alignment = declarator->alignment;
  uint32_t offset = (*used + alignment - 1) / alignment * alignment;
  *used = offset + declarator->size;
  return (Variable){window + offset, declarator->size};
}

static Variable place_local(Parser *parser, const Declarator *declarator) {
  return place_in(LOCAL_WINDOW, &parser->program->local_bytes, declarator);
}

// The array gets no more alignment than it asks for.
static Variable place_shared(Parser *parser, Routine *routine, const Declarator *declarator) {
  Program *program = parser->program;
  uint64_t slot = SHARED_WINDOW + (program->shared_count << SHARED_SLOT_BITS);
  if (declarator->size > MAX_SHARED_BYTES || slot >= LOCAL_WINDOW)
    refuse(parser, "too much shared memory");
  if (routine) routine->shared_bytes += declarator->size;
  Variable variable = {slot + (1 << (SHARED_SLOT_BITS - 1)) + declarator->alignment,
                       declarator->size};
  SharedArray array = {variable, .is_dynamic = declarator->size == 0};
  shared_array_create(&array);
  APPEND(program->shared, program->shared_count) = array;
  return variable;
}

static uint64_t parse_initial_value(Parser *parser, const Type *type) {
  if (at_number(parser)) return take_number(parser, type);
  bool is_wrapped = accept(parser, "generic");
  if (is_wrapped) expect(parser, "(");
  uint64_t address = find_symbol(parser, take(parser)).variable.address;
  if (is_wrapped) expect(parser, ")");
  return address + (accept(parser, "+") ? take_number(parser, NULL) : 0);
}

static void parse_initialiser(Parser *parser, const Declarator *declarator, uint8_t *bytes) {
  bool is_list = accept(parser, "{");
  uint32_t offset = 0, size = (declarator->type->bits + 7) / 8;
  do {
    uint64_t value = parse_initial_value(parser, declarator->type);
    if (offset + size > declarator->size) refuse(parser, "too many initial values");
    memcpy(bytes + offset, &value, size);
    offset += size;
  } while (is_list && accept(parser, ","));
  if (is_list) expect(parser, "}");
}

static Variable place_global(Parser *parser, const Declarator *declarator) {
  Allocation *allocation = allocation_create(parser->device, declarator->size, FROM_MODULE);
  APPEND(parser->program->globals, parser->program->global_count) = allocation;
  uint8_t *bytes = allocation_initialise(allocation);
  if (accept(parser, "=")) parse_initialiser(parser, declarator, bytes);
  return (Variable){allocation->address, declarator->size};
}

bool parse_declaration(Parser *parser, Routine *routine) {
  bool is_global = accept(parser, ".global") || accept(parser, ".const");
  bool is_shared = !is_global && accept(parser, ".shared");
  if (is_global || is_shared || accept(parser, ".local") || accept(parser, ".param")) {
    Declarator declarator = parse_declarator(parser);
    Variable variable = is_global   ? place_global(parser, &declarator)
                        : is_shared ? place_shared(parser, routine, &declarator)
                                    : place_local(parser, &declarator);
    declare_variable(parser, declarator.name, variable);
  } else if (accept(parser, ".reg")) {
    parse_registers(parser);
  } else {
    return false;
  }
  expect(parser, ";");
  return true;
}

Variable parse_parameter(Parser *parser, Routine *routine, const Variable *known) {
  expect(parser, ".param");
  Declarator declarator = parse_declarator(parser);
  Variable variable = known ? *known
                      : routine->is_kernel
                          ? place_in(PARAMETER_WINDOW, &routine->parameter_bytes, &declarator)
                          : place_local(parser, &declarator);
  if (routine->parameter_bytes > MAX_PARAMETER_BYTES) refuse(parser, "too many parameter bytes");
  declare_variable(parser, declarator.name, variable);
  return variable;
}
