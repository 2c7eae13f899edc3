/* Prints numbers. A float gets the fewest digits that lie within its rounding interval, and of
 * those the nearest, by Giulietti's Schubfach method. */
#include "io/decimal.h"
#include "tensor/scalar.h"

#include <math.h>
#include <string.h>

enum { PLACES = 24, EXACT_POWERS = 55 /* of ten, in 128 bits */ };

/* digits * 10^exponent, or the same with powers of two. */
typedef struct {
  uint64_t digits;
  int exponent;
} scaled;

/* A float dtype's bits after the leading one, and the exponent of its smallest step. */
static const struct {
  int bits, least;
} formats[TL_DTYPE_COUNT] = {[TL_FLOAT16] = {10, -24},
                             [TL_BFLOAT16] = {7, -133},
                             [TL_FLOAT32] = {23, -149},
                             [TL_FLOAT64] = {52, -1074}};

/* A positive value, as a count of its dtype's steps there. */
static inline scaled steps_of(double value, tl_dtype dtype) {
  const uint64_t one = (uint64_t)1 << 52;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  scaled wide = {bits, formats[TL_FLOAT64].least};
  if (bits >= one) wide = (scaled){(bits & (one - 1)) | one, wide.exponent + (int)(bits >> 52) - 1};
  int exponent = wide.exponent + 52 - formats[dtype].bits;
  if (exponent < formats[dtype].least) exponent = formats[dtype].least;
  return (scaled){wide.digits >> (exponent - wide.exponent), exponent};
}

/* The top 64 bits of the product, made odd if it is not whole. */
static inline uint64_t odd_product(tl_wide power, uint64_t factor) {
  tl_wide product =
      (tl_wide)(uint64_t)(power >> 64) * factor + ((tl_wide)(uint64_t)power * factor >> 64);
  return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The interval is between one and ten units of 10^k wide, so it holds one of the two units around
 * the value, and at most one multiple of ten. All three points are in quarters of a unit. */
static inline scaled shortest(double value, tl_dtype dtype) {
  scaled steps = steps_of(value, dtype);
  bool is_lopsided =
      steps.digits == (uint64_t)1 << formats[dtype].bits && steps.exponent > formats[dtype].least;
  int k = (steps.exponent * 1262611 - (is_lopsided ? 524031 : 0)) >> 22; /* log10 of the width */
  int shift = steps.exponent + tl_power_bits(-k) + 1;
  tl_wide power = tl_power_of_ten(-k) + (k > 0 || -k > EXACT_POWERS);
  uint64_t quarters = 4 * steps.digits, is_open = steps.digits & 1;
  uint64_t low = odd_product(power, (quarters - 2 + is_lopsided) << shift) + is_open;
  uint64_t middle = odd_product(power, quarters << shift);
  uint64_t high = odd_product(power, (quarters + 2) << shift) - is_open;
  uint64_t units = middle / 4, tens = units / 10;
  bool ten_below = low <= 40 * tens, ten_above = 40 * tens + 40 <= high;
  bool below = low <= 4 * units, above = 4 * units + 4 <= high;
  bool is_past_half = middle + (units & 1) > 4 * units + 2;
  bool by_tens = (tens > 0) & (ten_below != ten_above);
  units += below != above ? above : is_past_half;
  return (scaled){by_tens ? tens + ten_above : units, k + by_tens};
}

/* Splits a number below 10^8 in halves three times over, within one word. */
static inline void put_eight(char *text, uint64_t number) {
  uint64_t word = number / 10000 | number % 10000 << 32;
  uint64_t upper = (word * 10486 >> 20) & 0x0000007f0000007f;
  word = upper | (word - 100 * upper) << 16;
  upper = (word * 103 >> 10) & 0x000f000f000f000f;
  word = (upper | (word - 10 * upper) << 8) + 0x3030303030303030;
  if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) word = __builtin_bswap64(word);
  memcpy(text, &word, sizeof word);
}

/* Right-aligns a number in the first PLACES bytes, and returns its length. */
static inline int put_digits(char *places, uint64_t number) {
  const uint64_t eight = 100000000;
  put_eight(places + 16, number % eight);
  if (number >= eight) put_eight(places + 8, number / eight % eight);
  if (number >= eight * eight) put_eight(places, number / (eight * eight));
  int length = (64 - __builtin_clzll(number | 1)) * 1233 >> 12; /* or one more */
  uint64_t power = (uint64_t)(tl_power_of_ten(length) >> 64) >> (63 - tl_power_bits(length));
  return length + ((number | 1) >= power);
}

/* Copies of a fixed size are the fastest, and what they write too much is overwritten. */
static inline char *put(char *text, const char *source, int length) {
  memcpy(text, source, PLACES);
  return text + length;
}

static inline char *put_word(char *text, const char *word) { return stpcpy(text, word); }

static char *print_size(char *text, uint64_t size) {
  char places[2 * PLACES] = {0};
  int length = put_digits(places, size);
  return put(text, places + PLACES - length, length);
}

static inline char *print_scientific(char *text, char mark, const char *digits, int length,
                                     int exponent) {
  *text++ = digits[0];
  *text = mark;
  if (length > 1) text = put(text + 1, digits + 1, length - 1);
  text = put_word(text, exponent < 0 ? "e-" : "e+");
  if (exponent > -10 && exponent < 10) *text++ = '0';
  return print_size(text, (uint64_t)(exponent < 0 ? -exponent : exponent));
}

static inline char *print_scaled(char *text, char mark, scaled number) {
  char places[3 * PLACES];
  memset(places, '0', sizeof places);
  int length = put_digits(places, number.digits), point = length + number.exponent;
  const char *digits = places + PLACES - length;
  while (digits[length - 1] == '0') length--;
  if (point < -3 || point > 16) return print_scientific(text, mark, digits, length, point - 1);
  int whole = point > 0 ? point : 1; /* the digits have zeros on both sides */
  text = put(text, digits + point - whole, whole);
  *text++ = mark;
  return put(text, digits + point, length > point ? length - point : 1);
}

static inline char *print_real(char *text, char mark, tl_dtype dtype, double value) {
  if (isnan(value)) return put_word(text, "nan");
  *text = '-';
  text += signbit(value) != 0;
  if (isinf(value)) return put_word(text, "inf");
  if (value == 0) return put_word(text, mark == '.' ? "0.0" : "0,0");
  return print_scaled(text, mark, shortest(fabs(value), dtype));
}

char *tl_print_decimal(char *text, char mark, tl_dtype dtype, const void *element) {
  tl_scalar value = tl_load_scalar(dtype, element);
  if (value.kind == TL_REAL) return print_real(text, mark, dtype, value.real);
  bool is_negative = value.integer < 0 && dtype != TL_UINT64;
  uint64_t bits = (uint64_t)value.integer;
  *text = '-';
  return print_size(text + is_negative, is_negative ? -bits : bits);
}
