/* Conversions of one number at a time. They round as the cast kernels do. */
#include "tensor/scalar.h"
#include "kernels/formulas/half.h"

#include <math.h>
#include <stdio.h>

enum { FLOAT16_OVERFLOW = 65520 }; /* the first integer that rounds to infinity */

tl_scalar tl_load_scalar(tl_dtype dtype, const void *element) {
#define LOAD_BOOLEAN(name, value) tl_boolean(value)
#define LOAD_SIGNED(name, value) tl_integer(value)
#define LOAD_UNSIGNED(name, value) tl_integer((int64_t)(value))
#define LOAD_HALF(name, value) tl_real(widen_##name(value))
#define LOAD_REAL(name, value) tl_real(value)
  switch (dtype) {
#define DTYPE(name, constant, type, class, bits) \
  case TL_##constant:                            \
    return LOAD_##class(name, *(const type *)element);
#include "kernels/dtypes.def"
#undef DTYPE
  default: __builtin_unreachable();
  }
}

static uint64_t whole_bits(tl_scalar value) {
  if (value.kind != TL_REAL) return (uint64_t)value.integer;
  return value.real < 0 ? (uint64_t)(int64_t)value.real : (uint64_t)value.real;
}

static float odd_float(tl_scalar value) {
  return value.kind == TL_REAL ? odd_float_of_double(value.real)
                               : odd_float_of_int64(value.integer);
}

void tl_store_scalar(tl_dtype dtype, tl_scalar value, void *element) {
#define STORED_BOOLEAN(name, type) (tl_as_double(value) != 0)
#define STORED_SIGNED(name, type) (type) whole_bits(value)
#define STORED_UNSIGNED STORED_SIGNED
#define STORED_HALF(name, type) narrow_to_##name(odd_float(value))
#define STORED_REAL(name, type) (value.kind == TL_REAL ? (type)value.real : (type)value.integer)
  switch (dtype) {
#define DTYPE(name, constant, type, class, bits)   \
  case TL_##constant:                              \
    *(type *)element = STORED_##class(name, type); \
    break;
#include "kernels/dtypes.def"
#undef DTYPE
  default: __builtin_unreachable();
  }
}

bool tl_integer_fits(tl_dtype dtype, int64_t value) {
  if (dtype == TL_FLOAT16) return value > -FLOAT16_OVERFLOW && value < FLOAT16_OVERFLOW;
  if (tl_is_float(dtype) || tl_width(dtype) == 8) return true;
  return value >= tl_lowest(dtype) && value <= (int64_t)tl_highest(dtype);
}

/* One more than the highest value is a power of two, so a double holds it exactly. */
static bool real_fits(tl_dtype dtype, double value) {
  if (tl_is_float(dtype)) return true;
  double beyond = (double)tl_highest(dtype) + 1;
  return value >= (double)tl_lowest(dtype) && value < beyond && value == floor(value);
}

tl_status tl_check_scalar(tl_dtype dtype, tl_scalar value) {
  if (value.kind == TL_REAL ? real_fits(dtype, value.real) : tl_integer_fits(dtype, value.integer))
    return TL_OK;
  return tl_invalid("%s does not fit %s; use astype to convert", tl_scalar_text(value).text,
                    tl_dtype_name(dtype));
}

tl_text tl_scalar_text(tl_scalar value) {
  tl_text number;
  if (value.kind == TL_REAL)
    snprintf(number.text, sizeof number.text, "%.15g", value.real);
  else
    snprintf(number.text, sizeof number.text, "%" PRId64, value.integer);
  return number;
}
