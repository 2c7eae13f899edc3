/* What each maths function should give, from the C library, and how far it may stray. */
#ifndef TL_SPEC_MATHS_REFERENCES_H
#define TL_SPEC_MATHS_REFERENCES_H

#include "spec/maths/format.h"

static long double exact_rsqrt(long double a) { return 1 / sqrtl(a); }
static long double exact_sigmoid(long double a) { return 1 / (1 + expl(-a)); }

static long double exact_gelu(long double a) {
  return a == -INFINITY ? -0.0L : a / 2 * erfcl(-a / sqrtl(2));
}

static long double gelu_tanh_argument(long double a) {
  return sqrtl(8 / acosl(-1)) * (a + 0.044715L * a * a * a);
}

static long double exact_gelu_tanh(long double a) {
  return a == -INFINITY ? -0.0L : a * exact_sigmoid(gelu_tanh_argument(a));
}

static long double exact_logaddexp(long double a, long double b) {
  return fmaxl(a, b) + log1pl(a == b ? 1 : expl(-fabsl(a - b)));
}

/* As in Lua's virtual machine. A float64 sum is rounded there, and must not be rounded twice. */
static long double lua_modulo(long double a, long double b) {
  double rest = (double)fmodl(a, b);
  return (rest > 0 && b < 0) || (rest < 0 && b > 0) ? rest + (double)b : rest;
}

typedef struct {
  const char *name;
  double bound; /* in ulp; 0 asks for the correctly rounded result */
  long double (*unary)(long double);
  long double (*binary)(long double, long double);
} reference;

static const reference references[] = {
    {"floor", 0, floorl, NULL},
    {"ceil", 0, ceill, NULL},
    {"trunc", 0, truncl, NULL},
    {"round", 0, rintl, NULL},
    {"mod", 0, NULL, lua_modulo},
    {"sqrt", 0.501, sqrtl, NULL},
    {"rsqrt", 4, exact_rsqrt, NULL},
    {"hypot", 4, NULL, hypotl},
    {"pow", 4, NULL, powl},
    {"exp", 4, expl, NULL},
    {"expm1", 4, expm1l, NULL},
    {"log", 4, logl, NULL},
    {"log1p", 4, log1pl, NULL},
    {"log2", 4, log2l, NULL},
    {"log10", 4, log10l, NULL},
    {"sin", 4, sinl, NULL},
    {"cos", 4, cosl, NULL},
    {"tan", 4, tanl, NULL},
    {"asin", 4, asinl, NULL},
    {"acos", 4, acosl, NULL},
    {"atan", 4, atanl, NULL},
    {"atan2", 4, NULL, atan2l},
    {"sinh", 4, sinhl, NULL},
    {"cosh", 4, coshl, NULL},
    {"tanh", 4, tanhl, NULL},
    {"asinh", 4, asinhl, NULL},
    {"acosh", 4, acoshl, NULL},
    {"atanh", 4, atanhl, NULL},
    {"erf", 4, erfl, NULL},
    {"sigmoid", 4, exact_sigmoid, NULL},
    {"gelu", 8, exact_gelu, NULL},
    {"gelu_tanh", 4, exact_gelu_tanh, NULL},
    {"logaddexp", 4, NULL, exact_logaddexp},
};

/* What an error is counted in: an ulp of the exact result, but for two composites. */
static long double error_unit(const reference *function, const float_format *format, double a,
                              long double exact) {
  if (function->binary == exact_logaddexp) return ulp_at(format, fmaxl(fabsl(exact), 1));
  if (function->unary == exact_gelu_tanh && a < 0)
    return ulp_at(format, exact) * (1 - gelu_tanh_argument(a));
  return ulp_at(format, exact);
}

/* Infinite if the sign is wrong, or if an overflow, a NaN or an exact zero is missed or made up. */
static double error_of(const reference *function, const float_format *format, double a, double b,
                       double result) {
  long double exact = function->unary ? function->unary(a) : function->binary(a, b);
  double nearest = rounded(format, exact);
  /* Two operands can put a result so near to overflow that a fraction of an ulp decides. */
  long double overflow = ldexpl(1, format->greatest_exponent + 1);
  if ((function->binary == hypotl || function->binary == powl) &&
      fabsl(exact / overflow - 1) < ldexpl(2, -format->digits) && result > 0)
    return (double)(fabsl(fminl(result, overflow) - exact) / ulp_at(format, overflow / 2));
  if (function->bound == 0 || exact == 0 || !isfinite(nearest) || !isfinite(result))
    return same_value(result, nearest) ? 0 : INFINITY;
  if (!signbit(result) != !signbit(nearest) && function->binary != exact_logaddexp) return INFINITY;
  return (double)(fabsl(result - exact) / error_unit(function, format, a, exact));
}

#endif
