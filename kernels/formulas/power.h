/* a ^ b, with the special cases of C's pow. */
#ifndef TL_FORMULAS_POWER_H
#define TL_FORMULAS_POWER_H

#include "kernels/formulas/exponential.h"

/* ---- Any exponent ---- */

/* A sum left unrounded. */
typedef struct {
  real high, low;
} long_real;

#define TWO_THIRDS_HIGH ((element)(2.0 / 3))
#define TWO_THIRDS_LOW CONSTANT(-0x1p-24 / 3, 0x1p-53 / 3)

/* log((1 + s) / (1 - s)) = 2s + 2s^3 / 3 + s^5 P(s^2) for |s| <= 0.2, to 2^-34 or 2^-69. */
static const element long_log_terms[] = {
#if ELEMENT_BITS == 32
    0.40000388, 0.28525853, 0.23868695
#else
    0.39999999999999725, 0.28571428571577223, 0.22222222191275184,
    0.18181821523021938, 0.15384406814125198, 0.1334113969899284,
    0.11592429442653894, 0.12571006056911277
#endif
};

/* log(a) with some ten bits to spare, as b may magnify its error by EXP_LIMIT. NaN unless a is
 * positive and finite. */
ALWAYS_INLINE long_real long_log(real a) {
  real_parts parts = real_split(a);
  real f = parts.fraction - 1, inverse = 1 / (2 + f), s = f * inverse, twice = s + s;
  real square = s * s, cube = square * s, cubic = cube * TWO_THIRDS_HIGH;

  /* The first two terms' rounding errors, and the terms after them. */
  real s_excess = product_less(s, f, f - twice) * inverse;
  real slope = real_fma(real_fma(square, square, square), splat(-2), splat(-2));
  real cube_low = real_fma(product_less(s, s, square), s, product_less(square, s, cube));
  real low = product_less(cube, splat(TWO_THIRDS_HIGH), cubic);
  low = real_fma(s_excess, slope, real_fma(cube_low, splat(TWO_THIRDS_HIGH), low));
  real later = real_fma(square, POLYNOMIAL(square, long_log_terms), splat(TWO_THIRDS_LOW));
  low = real_fma(cube, later, real_fma(parts.exponent, splat(LN2_LOW), low));

  real whole = parts.exponent * LN2_HIGH, linear = whole + twice, high = linear + cubic;
  low += lost_in_sum(whole, twice) + lost_in_sum(linear, cubic);
  long_real sum = {high + low, lost_in_sum(high, low)};
  return sum;
}

/* e^(b log a), or NaN if a or b is special or the result far out of range. Only the last sum rounds
 * by much, so a power that is a float comes out exactly. Within 3 ulp. */
ALWAYS_INLINE real positive_power(real a, real b) {
  long_real logarithm = long_log(a);
  real exponent = b * logarithm.high, n = exp_doublings(exponent);
  real lost = real_fma(b, logarithm.low, product_less(b, logarithm.high, exponent));
  real high = real_fma(n, splat(-LN2_HIGH), exponent), low = real_fma(n, splat(-LN2_LOW), lost);
  real r = high + low;
  real rest = real_fma(r * r, POLYNOMIAL(r, exp_terms), lost_in_sum(splat(1), high) + low);
  return choose(real_abs(exponent) < EXP_LIMIT, real_scale(1 + high + rest, n), splat(NAN));
}

ALWAYS_INLINE real general_power(real a, real b) {
  real size = real_abs(a), power = positive_power(size, b);
  if (!RARELY(any_lane(IS_NAN(power) | (a < 0)))) return power;

  real trend = (size - 1) * b; /* has the sign of b log |a| */
  real extreme = choose(trend > 0, splat(INFINITE), choose(trend < 0, splat(0), trend));
  power = choose(IS_NAN(power), choose((size == 1) & (b == b), splat(1), extreme), power);

  mask whole = real_round(b) == b, even = 2 * real_round(b * splat(0.5)) == b;
  power = choose(whole & ~even, real_flip_sign(power, a), power);
  power = choose(~whole & (a < 0) & (a > -INFINITE), splat(NAN), power);
  return choose((a == 1) | (b == 0), splat(1), power);
}

/* ---- Common exponents ---- */

/* They are the multiples of a half from -2 to 4. */
enum { FEWEST_HALVES = -4, MOST_HALVES = 8 };

ALWAYS_INLINE bool is_common(element halves) {
  return halves >= FEWEST_HALVES && halves <= MOST_HALVES && halves == (element)(int)halves;
}

ALWAYS_INLINE bool any_common(real halves) {
  real bounded = real_at_least(real_at_most(halves, MOST_HALVES), FEWEST_HALVES);
  return any_lane(real_round(bounded) == halves);
}

/* Unlike a square root, a ^ 0.5 is 0.0 at -0.0 and inf at -inf. */
ALWAYS_INLINE real half_power(real a) {
  return real_sqrt(choose(a == -INFINITE, splat(INFINITE), a + 0));
}

/* a ^ (halves / 2). No step leaves the range unless the result does. Within 3.5 ulp. */
ALWAYS_INLINE real common_power(real a, int halves) {
  switch (halves) {
  case -4: return 1 / a / a;
  case -3: return 1 / half_power(a) / real_abs(a);
  case -2: return 1 / a;
  case -1: return 1 / half_power(a);
  case 0: return splat(1);
  case 1: return half_power(a);
  case 2: return a;
  case 3: return half_power(a) * real_abs(a);
  case 4: return a * a;
  case 5: return half_power(a) * (a * a);
  case 6: return a * a * a;
  case 7: return half_power(a) * real_abs(a) * (a * a);
  default: return a * a * (a * a);
  }
}

/* A lane's method depends on its own exponent alone. */
ALWAYS_INLINE real real_pow(real a, real b) {
  if (!any_differs(b, splat(2))) return a * a;
  element first = first_lane(b);
  bool alike = !any_differs(b, splat(first));
  if (alike && is_common(2 * first)) return common_power(a, (int)(2 * first));
  real power = general_power(a, b);
  if (alike || !RARELY(any_common(b + b))) return power;
  UNROLLED for (int halves = FEWEST_HALVES; halves <= MOST_HALVES; halves++) {
    power = choose(b + b == (element)halves, common_power(a, halves), power);
  }
  return power;
}

#endif
