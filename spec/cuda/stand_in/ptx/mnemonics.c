// Decodes a mnemonic such as "cvt.rn.f32.s64". Types and common modifiers become fields of the
// instruction, and the words left over must name an opcode, so nothing unknown gets through.
#include "ptx/parser.h"

#include <fenv.h>
#include <stdio.h>

#define ONES(bits) (UINT64_MAX >> (64 - (bits)))
#define INTEGERS(bits)                                                                            \
  {"b" #bits, KIND_INTEGER, bits, ONES(bits), 0}, {"u" #bits, KIND_INTEGER, bits, ONES(bits), 0}, \
  {                                                                                               \
    "s" #bits, KIND_INTEGER, bits, ONES(bits), UINT64_C(1) << ((bits)-1)                          \
  }

static const Type types[] = {
    INTEGERS(32),
    INTEGERS(64),
    {"f32", KIND_SINGLE, 32, ONES(32), 0},
    {"f64", KIND_DOUBLE, 64, ONES(64), 0},
    {"pred", KIND_INTEGER, 1, 1, 0},
    INTEGERS(16),
    INTEGERS(8),
    {"f16", KIND_HALF, 16, ONES(16), 0},
    {"bf16", KIND_BRAIN, 16, ONES(16), 0},
    {"f16x2", KIND_HALF, 32, ONES(32), 0},
    {"bf16x2", KIND_BRAIN, 32, ONES(32), 0},
};

typedef struct {
  const char *name;
  int value;
} Word;

static const Word roundings[] = {
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}, {0}};

static const Word integer_roundings[] = {
    {"rni", FE_TONEAREST}, {"rzi", FE_TOWARDZERO}, {"rmi", FE_DOWNWARD}, {"rpi", FE_UPWARD}, {0}};

static const Word spaces[] = {{"global", SPACE_GLOBAL},
                              {"const", SPACE_GLOBAL},
                              {"shared", SPACE_SHARED},
                              {"shared::cta", SPACE_SHARED},
                              {"local", SPACE_LOCAL},
                              {"param", SPACE_PARAMETER},
                              {0}};

enum { LESS = ORDER_LESS, EQUAL = ORDER_EQUAL, GREATER = ORDER_GREATER, NONE = ORDER_NONE };

static const Word comparisons[] = {{"eq", EQUAL},
                                   {"ne", LESS | GREATER},
                                   {"lt", LESS},
                                   {"le", LESS | EQUAL},
                                   {"gt", GREATER},
                                   {"ge", GREATER | EQUAL},
                                   {"lo", LESS},
                                   {"ls", LESS | EQUAL},
                                   {"hi", GREATER},
                                   {"hs", GREATER | EQUAL},
                                   {"equ", NONE | EQUAL},
                                   {"neu", NONE | LESS | GREATER},
                                   {"ltu", NONE | LESS},
                                   {"leu", NONE | LESS | EQUAL},
                                   {"gtu", NONE | GREATER},
                                   {"geu", NONE | GREATER | EQUAL},
                                   {"num", LESS | EQUAL | GREATER},
                                   {"nan", NONE},
                                   {0}};

// Caching, scope and memory order change nothing here. A vector's length shows in its operands.
static const char *const hints[] = {"v2",
                                    "v4",
                                    "nc",
                                    "ca",
                                    "cg",
                                    "cs",
                                    "lu",
                                    "cv",
                                    "wb",
                                    "wt",
                                    "volatile",
                                    "weak",
                                    "relaxed",
                                    "acquire",
                                    "release",
                                    "acq_rel",
                                    "sc",
                                    "cta",
                                    "gl",
                                    "gpu",
                                    "sys",
                                    "L1::evict_first",
                                    "L1::evict_last",
                                    "L1::evict_normal",
                                    "L1::no_allocate",
                                    "L2::64B",
                                    "L2::128B",
                                    "L2::256B"};

static const Opcode *const opcode_lists[] = {bit_opcodes,     real_opcodes,      integer_opcodes,
                                             compare_opcodes, convert_opcodes,   access_opcodes,
                                             flow_opcodes,    collective_opcodes};

const Type *type_named(Text name) {
  for (size_t index = 0; index < COUNT_OF(types); index++)
    if (text_is(name, types[index].name)) return &types[index];
  return NULL;
}

static const Word *find_word(const Word *words, Text name) {
  for (; words->name; words++)
    if (text_is(name, words->name)) return words;
  return NULL;
}

static bool is_hint(Text base, Text word) {
  if (text_is(word, "uni")) return !text_is(base, "vote");
  for (size_t index = 0; index < COUNT_OF(hints); index++)
    if (text_is(word, hints[index])) return true;
  return false;
}

// Returns false for a word that is part of the opcode's name.
static bool apply_modifier(Instruction *instruction, Text base, Text word) {
  const Type *type = type_named(word);
  const Word *rounding = find_word(roundings, word), *space = find_word(spaces, word);
  const Word *integer_rounding = find_word(integer_roundings, word);
  bool compares = text_is(base, "setp") || text_is(base, "set");
  const Word *comparison = compares ? find_word(comparisons, word) : NULL;
  if (type) {
    instruction->source_type = type;
    if (!instruction->type) instruction->type = type;
  } else if (rounding || integer_rounding) {
    instruction->rounding = (rounding ? rounding : integer_rounding)->value;
    instruction->rounds_to_integer = !rounding;
  } else if (space) {
    instruction->space = space->value;
  } else if (comparison) {
    instruction->comparison = comparison->value;
  } else if (text_is(word, "ftz")) {
    instruction->flushes = true;
  } else if (text_is(word, "sat")) {
    instruction->saturates = true;
  } else {
    return is_hint(base, word);
  }
  return true;
}

static Text next_word(Text *rest) {
  const char *dot = memchr(rest->start, '.', rest->length);
  Text word = {rest->start, dot ? (int)(dot - rest->start) : rest->length};
  int taken = word.length + (dot != NULL);
  *rest = (Text){rest->start + taken, rest->length - taken};
  return word;
}

enum { NAME_SIZE = 64 };

static void add_word(char name[NAME_SIZE], Text word) {
  size_t used = strlen(name);
  if (word.length)
    snprintf(name + used, NAME_SIZE - used, "%s%.*s", used ? "." : "", SPELLED(word));
}

static const Opcode *find_opcode(const char *name, Kind kind) {
  if (kind > KIND_DOUBLE) return NULL;
  for (size_t list = 0; list < COUNT_OF(opcode_lists); list++)
    for (const Opcode *row = opcode_lists[list]; row->name; row++)
      if (*row->name == *name && !strcmp(row->name, name) && (row->run[kind] || row->flow))
        return row;
  return NULL;
}

const Opcode *decode_mnemonic(Parser *parser, Text mnemonic, const char *form,
                              Instruction *instruction) {
  char name[NAME_SIZE] = "";
  Text rest = mnemonic, base = next_word(&rest);
  add_word(name, base);
  instruction->rounding = FE_TONEAREST;
  while (rest.length) {
    Text word = next_word(&rest);
    if (!apply_modifier(instruction, base, word)) add_word(name, word);
  }
  if (!instruction->type) instruction->type = instruction->source_type = &types[0];
  Kind kind = instruction->source_type->kind;
  if (text_is(base, "cvt")) {
    // Only conversions know the 16-bit floats.
    if (kind > KIND_DOUBLE) kind = KIND_SINGLE;
    form = instruction->type->kind > KIND_DOUBLE && instruction->type->bits == 32 ? "pair" : "";
  } else if (!text_is(base, "mov")) {
    form = instruction->saturates && kind == KIND_INTEGER ? "sat" : "";
    if (instruction->type->kind > KIND_DOUBLE) kind = instruction->type->kind;
  }
  add_word(name, (Text){form, (int)strlen(form)});
  const Opcode *opcode = find_opcode(name, kind);
  if (!opcode) refuse(parser, "unknown instruction '%.*s'", SPELLED(mnemonic));
  instruction->run = opcode->run[kind];
  instruction->variant = opcode->variant;
  instruction->flow = opcode->flow;
  return opcode;
}
