// Integer arithmetic. Operands are extended to 64 bits, so one handler serves every type.
#include "ptx/machine.h"

typedef unsigned __int128 Wide;

static inline bool is_less(uint64_t a, uint64_t b, const Type *type) {
  return type->sign ? (int64_t)a < (int64_t)b : a < b;
}

static inline uint64_t high_product(uint64_t a, uint64_t b, const Type *type) {
  if (type->bits < 64) return a * b >> type->bits;
  return (type->sign ? (Wide)((__int128)(int64_t)a * (int64_t)b) : (Wide)a * b) >> 64;
}

// PTX leaves division by zero unspecified. All ones is unlikely to be right by luck.
static inline uint64_t quotient(uint64_t a, uint64_t b, const Type *type) {
  if (b == 0) return UINT64_MAX;
  if (!type->sign) return a / b;
  return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static inline uint64_t remainder_of(uint64_t a, uint64_t b, const Type *type) {
  return b == 0 ? UINT64_MAX : a - quotient(a, b, type) * b;
}

static inline uint64_t clamp_to_32_bits(uint64_t bits) {
  int64_t value = (int64_t)bits;
  return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value;
}

static inline uint64_t low_24_bits(uint64_t bits, const Type *type) {
  return extend(bits, &(Type){.mask = 0xffffff, .sign = type->sign >> 8});
}

#define A extend(a, &type)
#define B extend(b, &type)

LANEWISE(add, a + b)
LANEWISE(subtract, a - b)
LANEWISE(add_saturating, clamp_to_32_bits(A + B))
LANEWISE(subtract_saturating, clamp_to_32_bits(A - B))
LANEWISE(negate, -a)
LANEWISE(absolute, (int64_t)A < 0 ? -a : a)
LANEWISE(minimum, is_less(A, B, &type) ? a : b)
LANEWISE(maximum, is_less(A, B, &type) ? b : a)
LANEWISE(add_distance, c + (is_less(A, B, &type) ? b - a : a - b))
LANEWISE(multiply_low, (a * b))
LANEWISE(multiply_wide, (A * B))
LANEWISE(multiply_high, high_product(A, B, &type))
LANEWISE(multiply_24, low_24_bits(a, &type) * low_24_bits(b, &type))
LANEWISE(multiply_add_low, (a * b) + c)
LANEWISE(multiply_add_wide, (A * B) + c)
LANEWISE(multiply_add_high, high_product(A, B, &type) + c)
LANEWISE(divide, quotient(A, B, &type))
LANEWISE(take_remainder, remainder_of(A, B, &type))

enum { CARRY_IN = 1, CARRY_OUT = 2, SUBTRACTS = 4, LOW_PRODUCT = 8, HIGH_PRODUCT = 16 };

// One link of a chain of additions, subtractions or multiply-adds.
static void chain(Warp *warp, const Instruction *instruction, Mask mask) {
  const Type *type = instruction->type;
  int variant = instruction->variant;
  uint64_t *carries = warp->registers[REGISTER_CARRY];
  FOR_LANES(lane, mask) {
    uint64_t a = extend(operand_lanes(warp, instruction, 1)[lane], type);
    uint64_t b = extend(operand_lanes(warp, instruction, 2)[lane], type);
    if (variant & (LOW_PRODUCT | HIGH_PRODUCT)) {
      a = variant & LOW_PRODUCT ? a * b : high_product(a, b, type);
      b = operand_lanes(warp, instruction, 3)[lane];
    }
    Wide left = a & type->mask;
    Wide right = (Wide)(b & type->mask) + (variant & CARRY_IN ? carries[lane] & 1 : 0);
    Wide result = variant & SUBTRACTS ? left - right : left + right;
    if (variant & CARRY_OUT) carries[lane] = (uint64_t)(result >> type->bits);
    operand_lanes(warp, instruction, 0)[lane] = (uint64_t)result;
  }
}

const Opcode integer_opcodes[] = {
    {"add", 3, .run = {add}},
    {"sub", 3, .run = {subtract}},
    {"add.sat", 3, .run = {add_saturating}},
    {"sub.sat", 3, .run = {subtract_saturating}},
    {"neg", 2, .run = {negate}},
    {"abs", 2, .run = {absolute}},
    {"min", 3, .run = {minimum}},
    {"max", 3, .run = {maximum}},
    {"sad", 4, .run = {add_distance}},
    {"mul.lo", 3, .run = {multiply_low}},
    {"mul.wide", 3, .run = {multiply_wide}},
    {"mul.hi", 3, .run = {multiply_high}},
    {"mul24.lo", 3, .run = {multiply_24}},
    {"mad.lo", 4, .run = {multiply_add_low}},
    {"mad.wide", 4, .run = {multiply_add_wide}},
    {"mad.hi", 4, .run = {multiply_add_high}},
    {"div", 3, .run = {divide}},
    {"rem", 3, .run = {take_remainder}},
    {"add.cc", 3, {chain}, .variant = CARRY_OUT},
    {"addc", 3, {chain}, .variant = CARRY_IN},
    {"addc.cc", 3, {chain}, .variant = CARRY_IN | CARRY_OUT},
    {"sub.cc", 3, {chain}, .variant = SUBTRACTS | CARRY_OUT},
    {"subc", 3, {chain}, .variant = SUBTRACTS | CARRY_IN},
    {"subc.cc", 3, {chain}, .variant = SUBTRACTS | CARRY_IN | CARRY_OUT},
    {"mad.lo.cc", 4, {chain}, .variant = LOW_PRODUCT | CARRY_OUT},
    {"mad.hi.cc", 4, {chain}, .variant = HIGH_PRODUCT | CARRY_OUT},
    {"madc.lo", 4, {chain}, .variant = LOW_PRODUCT | CARRY_IN},
    {"madc.hi", 4, {chain}, .variant = HIGH_PRODUCT | CARRY_IN},
    {"madc.lo.cc", 4, {chain}, .variant = LOW_PRODUCT | CARRY_IN | CARRY_OUT},
    {"madc.hi.cc", 4, {chain}, .variant = HIGH_PRODUCT | CARRY_IN | CARRY_OUT},
    {0},
};
