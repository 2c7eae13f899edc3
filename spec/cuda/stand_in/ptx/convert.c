// Conversions between types, each rounded once, in the mode that the warp has set.
#include "ptx/real.h"

#include <fenv.h>

// The layout of a 16-bit float.
typedef struct {
  int fraction_bits;
  int least_exponent; // Of a normal number.
  uint32_t infinity;
} Format;

static const Format *format_of(const Type *type) {
  static const Format half = {10, -14, 0x7c00}, brain = {7, -126, 0x7f80};
  return type->kind == KIND_HALF ? &half : &brain;
}

static double widened(uint64_t bits, const Format *format) {
  uint32_t magnitude = bits & 0x7fff, unit = 1U << format->fraction_bits;
  double sign = bits & 0x8000 ? -1 : 1;
  if (magnitude >= format->infinity) return magnitude == format->infinity ? sign * INFINITY : NAN;
  int binade = magnitude < unit ? 0 : (int)(magnitude / unit) - 1;
  return sign *
         ldexp(magnitude - binade * unit, binade + format->least_exponent - format->fraction_bits);
}

static bool overflows_to_infinity(bool negative, int rounding) {
  return rounding == FE_TONEAREST || rounding == (negative ? FE_DOWNWARD : FE_UPWARD);
}

// A long double holds every 64-bit integer exactly. A carry out of the fraction lands in the
// exponent, as it should.
static uint64_t narrowed(long double value, const Format *format, int rounding) {
  if (isnan(value)) return 0x7fff;
  uint64_t sign = signbit(value) ? 0x8000 : 0;
  if (isinf(value)) return sign | format->infinity;
  if (value == 0) return sign;
  int exponent = ilogbl(value) < format->least_exponent ? format->least_exponent : ilogbl(value);
  uint64_t magnitude = (uint64_t)fabsl(rintl(ldexpl(value, format->fraction_bits - exponent)));
  magnitude += (uint64_t)(exponent - format->least_exponent) << format->fraction_bits;
  if (magnitude < format->infinity) return sign | magnitude;
  return sign | (format->infinity - !overflows_to_infinity(sign, rounding));
}

static double real_source(uint64_t bits, const Instruction *instruction) {
  const Type *type = instruction->source_type;
  if (type->kind == KIND_SINGLE) return single_of(bits, instruction);
  return type->kind == KIND_DOUBLE ? double_of(bits) : widened(bits, format_of(type));
}

static uint64_t largest(const Type *type) { return type->sign ? type->sign - 1 : type->mask; }

static uint64_t real_to_integer(double value, const Instruction *instruction) {
  const Type *type = instruction->type;
  if (isnan(value)) {
    bool is_wide = type->bits == 64 || instruction->source_type->bits == 64;
    return is_wide ? extend(UINT64_C(1) << (type->bits - 1), type) : 0;
  }
  if (value >= (double)((largest(type) >> 1) + 1) * 2) return largest(type);
  if (value <= -(double)type->sign) return -type->sign;
  return type->sign ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t from_real(uint64_t bits, const Instruction *instruction) {
  const Type *type = instruction->type;
  double value = real_source(bits, instruction);
  if (instruction->rounds_to_integer) value = rint(value);
  if (type->kind == KIND_INTEGER) return real_to_integer(value, instruction);
  if (instruction->saturates) value = saturated(value);
  if (type->kind == KIND_SINGLE) return single_bits((float)value, instruction);
  if (type->kind == KIND_DOUBLE) return double_bits(value);
  return narrowed(value, format_of(type), instruction->rounding);
}

static uint64_t clamped(uint64_t value, bool negative, const Type *type) {
  if (negative) return (int64_t)value < (int64_t)-type->sign ? -type->sign : value;
  return value > largest(type) ? largest(type) : value;
}

static inline uint64_t from_integer(uint64_t bits, const Instruction *instruction) {
  const Type *type = instruction->type;
  uint64_t value = extend(bits, instruction->source_type);
  bool negative = bits & instruction->source_type->sign;
  if (type->kind == KIND_INTEGER)
    return extend(instruction->saturates ? clamped(value, negative, type) : value, type);
  long double exact = negative ? (long double)(int64_t)value : (long double)value;
  if (instruction->saturates) exact = exact > 0;
  if (type->kind == KIND_SINGLE) return single_bits((float)exact, instruction);
  if (type->kind == KIND_DOUBLE) return double_bits((double)exact);
  return narrowed(exact, format_of(type), instruction->rounding);
}

LANEWISE(convert_integer, from_integer(a, instruction))
LANEWISE(convert_real, from_real(a, instruction))
LANEWISE(convert_pair, from_real(a, instruction) << 16 | from_real(b, instruction))

const Opcode convert_opcodes[] = {
    {"cvt", 2, .run = {convert_integer, convert_real, convert_real}},
    {"cvt.pair", 3, .run = {NULL, convert_pair}},
    {0},
};
