/* The two float formats under test. Values of either are held in doubles. */
#ifndef TL_SPEC_MATHS_FORMAT_H
#define TL_SPEC_MATHS_FORMAT_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  int bits, digits;
  int least_exponent, greatest_exponent; /* of the powers of two that it holds */
} float_format;

static const float_format float32_format = {32, 24, -149, 127};
static const float_format float64_format = {64, 53, -1074, 1023};

static inline double rounded(const float_format *format, long double value) {
  return format->bits == 32 ? (float)value : (double)value;
}

/* The gap between floats of this size. */
static inline long double ulp_at(const float_format *format, long double value) {
  int exponent = value == 0 ? format->least_exponent : ilogbl(value) - format->digits + 1;
  return ldexpl(1, exponent > format->least_exponent ? exponent : format->least_exponent);
}

/* Tells zeros apart, but not NaNs. */
static inline bool same_value(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#endif
