/* Reads decimal numbers. A float comes from one product of its first 19 digits with a power of ten,
 * after Eisel and Lemire; the C library rounds the few that this leaves too close to call. */
#include "base/numbers.h"
#include "io/decimal.h"
#include "tensor/scalar.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  SURE_DIGITS = 19,     /* that always fit 64 bits */
  TELLING_DIGITS = 770, /* more than any point halfway between two doubles has */
  EXACT_POWERS = 22     /* of ten, in a double */
};

#define HUGE_EXPONENT ((int64_t)1 << 50)

/* The value is the digits, taken as one integer, times 10^exponent. */
typedef struct {
  const char *first, *end; /* of the digits, which may have the mark among them */
  int64_t count, exponent;
  uint64_t digits; /* wrapped if there are more than SURE_DIGITS */
  bool is_negative;
} numeral;

static inline bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }

static inline const char *add_digits(const char *at, uint64_t *digits) {
  uint64_t sum = *digits;
  for (; is_digit(*at); at++) sum = sum * 10 + (uint64_t)(*at - '0');
  *digits = sum;
  return at;
}

/* The same, for up to eight at a time and with no branch on their number. */
static inline const char *add_many_digits(const char *at, uint64_t *digits) {
  static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  const uint64_t each = 0x0101010101010101;
  if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) return add_digits(at, digits);
  for (int count = 8; count == 8; at += count) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word ^= '0' * each;
    uint64_t others = ((word + (128 - 10) * each) | word) & 128 * each;
    count = others ? __builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *digits = *digits * scales[count] + (uint32_t)(word * 10000 + (word >> 32));
  }
  return at;
}

/* Fortran's D counts only before a sign, as in 1.5D+03. */
static inline const char *add_exponent(const char *at, int64_t *exponent) {
  int letter = *at | ('a' - 'A');
  if (letter != 'e' && letter != 'd') return at;
  bool has_sign = at[1] == '-' || at[1] == '+';
  const char *digit = at + 1 + has_sign;
  if (!is_digit(*digit) || (letter == 'd' && !has_sign)) return at;
  int64_t size = 0;
  for (; is_digit(*digit); digit++) size = tl_min(size * 10 + (*digit - '0'), HUGE_EXPONENT);
  *exponent += at[1] == '-' ? -size : size;
  return digit;
}

static inline const char *scan(const char *at, char mark, numeral *n) {
  n->is_negative = *at == '-';
  n->first = at + (n->is_negative | (*at == '+'));
  n->digits = 0;
  n->end = add_many_digits(n->first, &n->digits);
  n->count = n->end - n->first;
  n->exponent = 0;
  if (*n->end == mark) {
    const char *fraction = n->end + 1;
    n->end = add_many_digits(fraction, &n->digits);
    n->count += n->end - fraction;
    n->exponent = fraction - n->end;
  }
  return add_exponent(n->end, &n->exponent);
}

/* Leaves out the zeros at both ends. */
static numeral trimmed(numeral n) {
  for (; n.count && (*n.first == '0' || !is_digit(*n.first)); n.first++) n.count -= *n.first == '0';
  for (; n.count && (n.end[-1] == '0' || !is_digit(n.end[-1])); n.end--) {
    n.count -= n.end[-1] == '0';
    n.exponent += n.end[-1] == '0';
  }
  return n;
}

static tl_wide leading_digits(const numeral *n, int64_t count) {
  tl_wide digits = 0;
  for (const char *at = n->first; count; at++) {
    if (!is_digit(*at)) continue;
    digits = digits * 10 + (unsigned)(*at - '0');
    count--;
  }
  return digits;
}

/* Digits with no mark read the same in any locale. One last digit stands for all that are cut. */
__attribute__((noinline)) static double round_by_library(numeral n, bool to_float) {
  char text[TELLING_DIGITS + 32] = "0";
  n = trimmed(n);
  int64_t kept = tl_min(n.count, TELLING_DIGITS), used = 1;
  for (const char *at = n.first; used <= kept; at++)
    if (is_digit(*at)) text[used++] = *at;
  if (kept < n.count) text[kept] = '1';
  snprintf(text + used, sizeof text - (size_t)used, "e%" PRId64, n.exponent + n.count - kept);
  return to_float ? strtof(text, NULL) : strtod(text, NULL);
}

/* The product is short of the truth by less than two in its last place, so it rounds the same way
 * unless it is that close below a half. Gives NaN then, and outside the normal doubles. */
static inline double round_product(uint64_t digits, int64_t exponent) {
  if (!digits) return 0;
  if (exponent < TL_LEAST_POWER || exponent > TL_MOST_POWER) return NAN;
  int spare = __builtin_clzll(digits);
  digits <<= spare;
  tl_wide power = tl_power_of_ten((int)exponent);
  tl_wide product =
      (tl_wide)(uint64_t)(power >> 64) * digits + ((tl_wide)(uint64_t)power * digits >> 64);
  uint64_t high = (uint64_t)(product >> 64);
  int top = (int)(high >> 63), cut = 10 + top;
  uint64_t half = (uint64_t)1 << (cut - 1), raised = (uint64_t)((product + 2) >> 64);
  bool is_close = (uint64_t)product + 2 <= 2 && (raised & (2 * half - 1)) == half;
  int64_t biased = tl_power_bits((int)exponent) - spare + top + 63 + 1023;
  if (is_close || biased < 1 || biased > 2045) return NAN;
  uint64_t bits = ((uint64_t)(biased - 1) << 52) + (((high >> (cut - 1)) + 1) >> 1);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* The value lies between its first digits and the next such number, which mostly round alike. */
__attribute__((noinline)) static double round_long(numeral n) {
  n = trimmed(n);
  int64_t kept = tl_min(n.count, SURE_DIGITS), exponent = n.exponent + n.count - kept;
  uint64_t digits = (uint64_t)leading_digits(&n, kept);
  double value = round_product(digits, exponent);
  return kept == n.count || value == round_product(digits + 1, exponent) ? value : NAN;
}

static inline double nearest_double(const numeral *n) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (n->count <= DBL_DIG && n->exponent <= 0 && n->exponent >= -EXACT_POWERS)
    return (double)(int64_t)n->digits / powers[-n->exponent]; /* both exact, so rounded once */
  double value = n->count <= SURE_DIGITS ? round_product(n->digits, n->exponent) : round_long(*n);
  return isnan(value) ? round_by_library(*n, false) : value;
}

/* Rounding twice goes wrong only by way of a double that is halfway between two floats. */
static inline bool may_round_twice(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (bits & 0x1fffffff) == 0x10000000 || (value < FLT_MIN && value > 0);
}

static inline tl_reading store_real(const numeral *n, tl_dtype dtype, void *element) {
  static const double signs[] = {1, -1};
  double value = nearest_double(n);
  if (dtype == TL_FLOAT32 && may_round_twice(value)) value = round_by_library(*n, true);
  value *= signs[n->is_negative];
  if (dtype == TL_FLOAT64) {
    *(double *)element = value;
  } else if (dtype == TL_FLOAT32) {
    value = *(float *)element = (float)value;
  } else {
    tl_store_scalar(dtype, tl_real(value), element);
    value = tl_load_scalar(dtype, element).real;
  }
  return isinf(value) ? TL_READ_NO_FIT : TL_READ_OK;
}

/* Gives more than any dtype holds for a number that is not whole. */
__attribute__((noinline)) static tl_wide whole_size(numeral n) {
  n = trimmed(n);
  if (!n.count) return 0;
  if (n.exponent < 0 || n.count + n.exponent > SURE_DIGITS + 1) return ~(tl_wide)0;
  tl_wide size = leading_digits(&n, n.count);
  for (int64_t i = 0; i < n.exponent; i++) size *= 10;
  return size;
}

static inline tl_reading store_integer(const numeral *n, tl_dtype dtype, void *element) {
  tl_wide size = n->count <= SURE_DIGITS && !n->exponent ? n->digits : whole_size(*n);
  uint64_t sign = -(uint64_t)n->is_negative;
  if (dtype == TL_INT64 && size <= INT64_MAX) {
    *(uint64_t *)element = ((uint64_t)size ^ sign) - sign;
    return TL_READ_OK;
  }
  if (size > (sign ? -(uint64_t)tl_lowest(dtype) : tl_highest(dtype))) return TL_READ_NO_FIT;
  tl_store_scalar(dtype, tl_integer((int64_t)(((uint64_t)size ^ sign) - sign)), element);
  return TL_READ_OK;
}

tl_reading tl_read_decimal(const char **text, char mark, tl_dtype dtype, void *element) {
  numeral n;
  const char *end = scan(*text, mark, &n);
  if (!n.count) return TL_READ_NO_NUMBER;
  *text = end;
  return tl_is_float(dtype) ? store_real(&n, dtype, element) : store_integer(&n, dtype, element);
}
