/* Seeded inputs for the maths functions, aimed at where they are likeliest to go wrong. */
#ifndef TL_SPEC_MATHS_INPUTS_H
#define TL_SPEC_MATHS_INPUTS_H

#include "spec/maths/format.h"

#include <stdlib.h>
#include <string.h>

static double draw_between(double low, double high) {
  static unsigned short seed[3] = {1, 2, 3};
  return low + (high - low) * (erand48(seed) + erand48(seed) * 0x1p-48);
}

static int draw_whole(int low, int high) { return (int)floor(draw_between(low, high + 1)); }
static double draw_sign(void) { return draw_whole(0, 1) ? 1 : -1; }

enum { LANDMARK_SIZES = 29, LANDMARKS = LANDMARK_SIZES * 6 };

/* Special values and thresholds, with either sign, and the float on each side of them. */
static double landmark(const float_format *format, int index) {
  double least = ldexp(1, format->least_exponent), whole = ldexp(1, format->digits - 1);
  double normal = least * whole, most = ldexp(2 - 1 / whole, format->greatest_exponent);
  double hardest_angle = format->bits == 32 ? 16367173 * 0x1p72 : 6381956970095103 * 0x1p797;
  // clang-format off
  const double sizes[LANDMARK_SIZES] = {
      0, INFINITY, NAN, least, normal, most, whole / 2, whole, 2 * whole,
      0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 10, M_PI / 2, M_PI, hardest_angle,
      sqrt(normal), sqrt(most), -log(least), -log(normal), log(most), log(most) + M_LN2};
  // clang-format on
  double size = rounded(format, sizes[index / 6]);
  if (index % 3) {
    float toward = index % 3 == 1 ? 0 : INFINITY;
    size = format->bits == 32 ? nextafterf((float)size, toward) : nextafter(size, toward);
  }
  return index % 2 ? -size : size;
}

static double draw_size(const float_format *format) {
  double nudge = ldexp(draw_between(-1, 1), -draw_whole(0, format->digits));
  switch (draw_whole(0, 8)) {
  case 0: return exp2(draw_between(format->least_exponent, format->greatest_exponent + 1));
  case 1: return exp2(draw_between(-format->digits, format->digits));
  case 2: return draw_between(0, 1);
  case 3: return draw_between(0, 8);
  case 4: return draw_between(0, 40);
  case 5: return draw_between(0, -format->least_exponent);
  case 6: return draw_whole(0, 24) / 2.0;
  case 7: return (double)(floor(exp2(draw_between(0, 40))) * acosl(0));
  default: return landmark(format, draw_whole(0, LANDMARKS - 1)) * (1 + nudge);
  }
}

static double draw_number(const float_format *format) {
  return rounded(format, draw_sign() * draw_size(format));
}

/* Unrelated operands would mostly make a power overflow, and never make a remainder small. */
static void draw_operands(const char *name, const float_format *format, double *a, double *b) {
  *a = draw_number(format), *b = draw_number(format);
  if (draw_whole(0, 1)) return;
  if (strcmp(name, "pow") == 0) {
    *a = fabs(*a);
    *b =
        rounded(format, draw_between(format->least_exponent, format->greatest_exponent) / log2(*a));
  } else {
    *a = rounded(format, *b * draw_number(format));
  }
}

#endif
