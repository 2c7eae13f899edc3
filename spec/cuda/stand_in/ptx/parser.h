// The state of loading one PTX module. It all hangs off Parser, so a refusal can jump straight out.
#ifndef STAND_IN_PARSER_H
#define STAND_IN_PARSER_H

#include "ptx/machine.h"

#include <setjmp.h>

// A piece of the source. The token at the end is empty.
typedef struct {
  const char *start;
  int length;
} Text;

// The arguments for "%.*s".
#define SPELLED(text) (text).length, (text).start

// A variable, a register, or the numbered registers of a declaration such as %r<9>.
typedef struct {
  Text name;
  Variable variable;
  Operand first_register; // 0 for a variable.
  uint32_t numbered;
} Symbol;

// A label, or an instruction that names one.
typedef struct {
  Text name;
  uint32_t position;
} Label;

typedef struct {
  Program *program;
  int device;
  Text token;
  uint32_t line;
  Symbol *symbols; // Those in scope, innermost last.
  size_t symbol_count;
  Label *labels;
  size_t label_count;
  Label *branches; // Those whose label has not been found yet.
  size_t branch_count;
  jmp_buf refusal;
} Parser;

// tokens.c
PRINTF_LIKE(2) _Noreturn void refuse(Parser *parser, const char *format, ...);
bool text_is(Text text, const char *word);
bool text_equal(Text left, Text right);
Text take(Parser *parser);
bool accept(Parser *parser, const char *word);
void expect(Parser *parser, const char *word);
void skip_line(Parser *parser);
bool at_number(const Parser *parser);
uint64_t take_number(Parser *parser, const Type *type);
uint32_t take_count(Parser *parser);

// mnemonics.c
const Type *type_named(Text name);

// Sets the fields that the mnemonic decides, and returns its row. For mov, `form` tells which
// operand is in braces.
const Opcode *decode_mnemonic(Parser *parser, Text mnemonic, const char *form,
                              Instruction *instruction);

// variables.c
Symbol find_symbol(Parser *parser, Text name);

// Parses one declaration of registers or variables, if one comes next. `routine` may be NULL.
bool parse_declaration(Parser *parser, Routine *routine);

// Parses a parameter and brings it into scope, at `known` if that is not NULL.
Variable parse_parameter(Parser *parser, Routine *routine, const Variable *known);

// instructions.c
void parse_instruction(Parser *parser, Text mnemonic, Instruction instruction);
void parse_guard(Parser *parser, Instruction *instruction);
void emit(Parser *parser, Instruction instruction);

// module.c
Routine *find_routine(const Program *program, Text name);

#endif
