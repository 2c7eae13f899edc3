/* Prints integers, and floats with few digits. */
#include "io/json_numbers.h"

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

static size_t print_real(double value, bool is_double, char *text) {
  char local[TL_JSON_NUMBER_BYTES];
  for (int digits = is_double ? 15 : 6; digits <= 17; digits++) {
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
