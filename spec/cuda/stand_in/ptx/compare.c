// Comparisons and tests of a number's class.
#include "ptx/real.h"

static inline Order integer_order(uint64_t a, uint64_t b, const Type *type) {
  a = (a & type->mask) ^ type->sign;
  b = (b & type->mask) ^ type->sign;
  return 1 << ((a >= b) + (a > b));
}

static inline Order real_order(double a, double b) {
  return isunordered(a, b) ? ORDER_NONE : 1 << ((a >= b) + (a > b));
}

static inline bool holds(uint64_t a, uint64_t b, const Instruction *instruction) {
  const Type *type = instruction->source_type;
  if (type->kind == KIND_INTEGER) return instruction->comparison & integer_order(a, b, type);
  if (type->kind == KIND_DOUBLE)
    return instruction->comparison & real_order(double_of(a), double_of(b));
  return instruction->comparison & real_order(single_of(a, instruction), single_of(b, instruction));
}

// Truth tables, indexed by twice the comparison plus the last operand.
enum { ALONE = 0xc, WITH_AND = 0x8, WITH_OR = 0xe, WITH_XOR = 0x6 };

static bool combined(bool outcome, const Warp *warp, const Instruction *instruction, Mask lane) {
  return instruction->variant >> (2 * outcome + predicate(warp, instruction, 3, lane)) & 1;
}

static uint64_t truth(const Type *type) {
  return type->kind == KIND_SINGLE ? 0x3f800000 : UINT64_MAX;
}

LANEWISE(compare, holds(a, b, instruction))
LANEWISE(set, combined(holds(a, b, instruction), warp, instruction, lane) ? truth(&type) : 0)

static void set_predicates(Warp *warp, const Instruction *instruction, Mask mask) {
  if (instruction->variant == ALONE && instruction->second_result == REGISTER_SINK) {
    compare(warp, instruction, mask);
    return;
  }
  FOR_LANES(lane, mask) {
    bool outcome = holds(operand_lanes(warp, instruction, 1)[lane],
                         operand_lanes(warp, instruction, 2)[lane], instruction);
    bool opposite = combined(!outcome, warp, instruction, lane);
    operand_lanes(warp, instruction, 0)[lane] = combined(outcome, warp, instruction, lane);
    lanes_of(warp, instruction->second_result)[lane] = opposite;
  }
}

// PTX counts zero as normal.
enum { IS_NORMAL = 1, IS_SUBNORMAL = 2, IS_INFINITE = 4, IS_NAN = 8 };

#define CLASS_OF(value) \
  __builtin_fpclassify(IS_NAN, IS_INFINITE, IS_NORMAL, IS_SUBNORMAL, IS_NORMAL, value)

LANEWISE(test_single, (instruction->variant & CLASS_OF(single_of(a, instruction))) != 0)
LANEWISE(test_double, (instruction->variant & CLASS_OF(double_of(a))) != 0)

const Opcode compare_opcodes[] = {
    {"setp", 3, {set_predicates, set_predicates, set_predicates}, .variant = ALONE},
    {"setp.and", 4, {set_predicates, set_predicates, set_predicates}, .variant = WITH_AND},
    {"setp.or", 4, {set_predicates, set_predicates, set_predicates}, .variant = WITH_OR},
    {"setp.xor", 4, {set_predicates, set_predicates, set_predicates}, .variant = WITH_XOR},
    {"set", 3, {set, set, set}, .variant = ALONE},
    {"set.and", 4, {set, set, set}, .variant = WITH_AND},
    {"set.or", 4, {set, set, set}, .variant = WITH_OR},
    {"set.xor", 4, {set, set, set}, .variant = WITH_XOR},
    {"testp.finite", 2, {NULL, test_single, test_double}, .variant = IS_NORMAL | IS_SUBNORMAL},
    {"testp.infinite", 2, {NULL, test_single, test_double}, .variant = IS_INFINITE},
    {"testp.number", 2, {NULL, test_single, test_double}, .variant = IS_NAN - 1},
    {"testp.notanumber", 2, {NULL, test_single, test_double}, .variant = IS_NAN},
    {"testp.normal", 2, {NULL, test_single, test_double}, .variant = IS_NORMAL},
    {"testp.subnormal", 2, {NULL, test_single, test_double}, .variant = IS_SUBNORMAL},
    {0},
};
