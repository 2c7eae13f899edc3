// Moves, logic, shifts and bit fields.
#include "ptx/machine.h"

static inline uint64_t low_bits(uint64_t count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t shifted_right(uint64_t bits, uint32_t count, const Type *type) {
  uint64_t value = extend(bits, type);
  if (type->sign) return (uint64_t)((int64_t)value >> (count < 64 ? count : 63));
  return count < 64 ? value >> count : 0;
}

static inline uint64_t joined(uint64_t low, uint64_t high) { return high << 32 | (uint32_t)low; }
static inline uint32_t at_most_32(uint32_t count) { return count < 32 ? count : 32; }
static inline int bit_length(uint64_t bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }

static uint64_t reversed(uint64_t bits, int count) {
  uint64_t result = 0;
  for (int bit = 0; bit < count; bit++) result = result << 1 | (bits >> bit & 1);
  return result;
}

// The position of the highest bit that differs from the sign, or -1.
static int top_bit(uint64_t bits, const Type *type) {
  return bit_length((bits & type->sign ? ~bits : bits) & type->mask) - 1;
}

static uint64_t field_of(uint64_t bits, uint8_t start, uint8_t length, const Type *type) {
  if (length == 0) return 0;
  uint64_t field = shifted_right(bits, start, type) & low_bits(length);
  bool negative = type->sign && length < 64 && field >> (length - 1);
  return negative ? field | ~low_bits(length) : field;
}

static uint64_t with_field(uint64_t field, uint64_t bits, uint8_t start, uint8_t length) {
  if (start >= 64) return bits;
  uint64_t place = low_bits(length) << start;
  return (bits & ~place) | (field << start & place);
}

static uint64_t permuted(uint64_t bytes, uint64_t selectors) {
  uint64_t result = 0;
  for (int index = 0; index < 4; index++, selectors >>= 4) {
    uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
    if (selectors & 8) byte = byte & 0x80 ? 0xff : 0;
    result |= byte << 8 * index;
  }
  return result;
}

static uint64_t looked_up(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
  uint64_t result = 0;
  for (int row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

LANEWISE(move, a)
LANEWISE(choose, c & 1 ? a : b)
LANEWISE(bit_and, (a & b))
LANEWISE(bit_or, a | b)
LANEWISE(bit_xor, a ^ b)
LANEWISE(bit_not, ~a)
LANEWISE(logical_not, !(a & type.mask))
LANEWISE(look_up, looked_up(a, b, c, d))
LANEWISE(shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
LANEWISE(shift_right, shifted_right(a, b, &type))
LANEWISE(funnel_left_wrap, joined(a, b) << (c & 31) >> 32)
LANEWISE(funnel_left_clamp, joined(a, b) << at_most_32(c) >> 32)
LANEWISE(funnel_right_wrap, joined(a, b) >> (c & 31))
LANEWISE(funnel_right_clamp, joined(a, b) >> at_most_32(c))
LANEWISE(count_ones, __builtin_popcountll(a &type.mask))
LANEWISE(count_leading_zeros, type.bits - bit_length(a & type.mask))
LANEWISE(find_top_bit, top_bit(a, &type))
LANEWISE(find_shift, top_bit(a, &type) < 0 ? -1 : type.bits - 1 - top_bit(a, &type))
LANEWISE(reverse, reversed(a, type.bits))
LANEWISE(extract_field, field_of(a, b, c, &type))
LANEWISE(insert_field, with_field(a, b, c, d))
LANEWISE(permute, permuted(joined(a, b), c))

static void pack(Warp *warp, const Instruction *instruction, Mask mask) {
  int parts = instruction->operand_count - 1, width = instruction->type->bits / parts;
  FOR_LANES(lane, mask) {
    uint64_t whole = 0;
    for (int part = 0; part < parts; part++)
      whole |= (operand_lanes(warp, instruction, part + 1)[lane] & low_bits(width)) << part * width;
    operand_lanes(warp, instruction, 0)[lane] = whole;
  }
}

static void unpack(Warp *warp, const Instruction *instruction, Mask mask) {
  int parts = instruction->operand_count - 1, width = instruction->type->bits / parts;
  FOR_LANES(lane, mask) {
    uint64_t whole = operand_lanes(warp, instruction, parts)[lane];
    for (int part = 0; part < parts; part++)
      operand_lanes(warp, instruction, part)[lane] = whole >> part * width;
  }
}

const Opcode bit_opcodes[] = {
    {"mov", 2, .run = {move, move, move}},
    {"mov.pack", VECTOR_OPERANDS, .run = {pack, pack, pack}},
    {"mov.unpack", VECTOR_OPERANDS, .run = {unpack, unpack, unpack}},
    {"cvta", 2, .run = {move}},
    {"cvta.to", 2, .run = {move}},
    {"selp", 4, .run = {choose, choose, choose}},
    {"and", 3, .run = {bit_and}},
    {"or", 3, .run = {bit_or}},
    {"xor", 3, .run = {bit_xor}},
    {"not", 2, .run = {bit_not}},
    {"cnot", 2, .run = {logical_not}},
    {"lop3", 5, .run = {look_up}},
    {"shl", 3, .run = {shift_left}},
    {"shr", 3, .run = {shift_right}},
    {"shf.l.wrap", 4, .run = {funnel_left_wrap}},
    {"shf.l.clamp", 4, .run = {funnel_left_clamp}},
    {"shf.r.wrap", 4, .run = {funnel_right_wrap}},
    {"shf.r.clamp", 4, .run = {funnel_right_clamp}},
    {"popc", 2, .run = {count_ones}},
    {"clz", 2, .run = {count_leading_zeros}},
    {"bfind", 2, .run = {find_top_bit}},
    {"bfind.shiftamt", 2, .run = {find_shift}},
    {"brev", 2, .run = {reverse}},
    {"bfe", 4, .run = {extract_field}},
    {"bfi", 5, .run = {insert_field}},
    {"prmt", 4, .run = {permute}},
    {0},
};
