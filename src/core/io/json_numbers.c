/* Prints integers, and floats with few digits. */
#include "io/json_numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t print_integer(int64_t value, bool is_unsigned, char *text) {
  char digits[21], *first = digits + sizeof digits;
  bool is_negative = value < 0 && !is_unsigned;
  uint64_t left = is_negative ? -(uint64_t)value : (uint64_t)value;
  do *--first = (char)('0' + left % 10);
  while (left /= 10);
  if (is_negative) *--first = '-';
  size_t length = (size_t)(digits + sizeof digits - first);
  memcpy(text, first, length);
  return length;
}

/* digits / 10^places, with no zeros to spare. */
static size_t print_fixed(bool is_negative, uint64_t digits, int places, char *text) {
  char reversed[TL_JSON_NUMBER_BYTES];
  size_t count = 0, length = 0;
  for (; places && digits % 10 == 0; places--) digits /= 10;
  if (!places) reversed[count++] = '0';
  for (int place = places; place >= 0 || digits; place--, digits /= 10) {
    if (!place) reversed[count++] = '.';
    reversed[count++] = (char)('0' + digits % 10);
  }
  if (is_negative) reversed[count++] = '-';
  while (count) text[length++] = reversed[--count];
  return length;
}

/* Prints a value of everyday size in exact integer arithmetic, or returns 0. The value times
 * 10^places is significand * 5^places / 2^shift. Rounded, it reads back the same if it has moved by
 * less than half the gap between floats. That gap is 5^places / 2^shift, or half of it just below a
 * power of two. There are at most 22 places, so the product has at most 105 bits. */
static size_t print_plain(double value, bool is_double, char *text) {
  int exponent, bits = is_double ? DBL_MANT_DIG : FLT_MANT_DIG;
  double fraction = frexp(fabs(value), &exponent);
  if (exponent < -12) return 0;
  uint64_t significand = (uint64_t)(fraction * (double)((uint64_t)1 << bits)), fives = 1;
  int places = (is_double ? DBL_DIG : FLT_DIG) - 1 -
               (exponent > 0 ? exponent * 31 / 100 : exponent * 3 / 10);
  for (int i = 0; i < places; i++) fives *= 5;
  for (int shift; places >= 0 && (shift = bits - exponent - places) > 0; places++, fives *= 5) {
    __uint128_t exact = (__uint128_t)significand * fives;
    __uint128_t digits = ((exact >> (shift - 1)) + 1) >> 1, rounded = digits << shift;
    __uint128_t moved = rounded > exact ? rounded - exact : exact - rounded;
    if (moved * (fraction == 0.5 ? 4 : 2) < fives)
      return print_fixed(signbit(value), (uint64_t)digits, places, text);
  }
  return 0;
}

/* Tries more and more digits. Whatever the locale puts between them becomes a point. */
static size_t print_real(double value, bool is_double, char *text) {
  size_t length = print_plain(value, is_double, text);
  if (length) return length;
  char local[TL_JSON_NUMBER_BYTES];
  for (int digits = is_double ? DBL_DIG : FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    snprintf(local, sizeof local, "%.*g", digits, value);
    double back = strtod(local, NULL);
    if (is_double ? back == value : (float)back == (float)value) break;
  }
  int whole = (int)strspn(local, "-0123456789");
  const char *rest = local + whole + strcspn(local + whole, "0123456789e");
  return (size_t)snprintf(text, TL_JSON_NUMBER_BYTES, "%.*s%s%s", whole, local,
                          *rest == 'e' ? "" : ".", *rest ? rest : "0");
}

size_t tl_json_number(tl_scalar number, tl_dtype dtype, char text[TL_JSON_NUMBER_BYTES]) {
  if (number.kind == TL_REAL) return print_real(number.real, dtype == TL_FLOAT64, text);
  if (number.kind == TL_INTEGER) return print_integer(number.integer, dtype == TL_UINT64, text);
  return (size_t)(stpcpy(text, number.integer ? "true" : "false") - text);
}
