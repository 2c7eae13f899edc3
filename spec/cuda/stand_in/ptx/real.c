// Floating-point arithmetic, in the rounding mode that the warp has set for the instruction.
// The .approx forms are rounded from the host's double result, so they err less than a GPU's.
#include "ptx/real.h"

static inline double lesser(double a, double b) {
  return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static inline double greater(double a, double b) {
  return isnan(b) || a > b || (a == b && !signbit(a)) ? a : b;
}

// The coarse double approximations see and give only the upper 32 bits.
static inline double upper_half(double value) {
  if (isnan(value)) return double_of(UINT64_C(0x7fffffff) << 32);
  if (fpclassify(value) == FP_SUBNORMAL) return copysign(0, value);
  return double_of(double_bits(value) >> 32 << 32);
}

static inline double reciprocal_root(double value) { return 1 / sqrt(value); }

// Past 2^126 the reciprocal that div.approx multiplies by is zero.
static inline float quick_quotient(float a, float b) {
  return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

#define SINGLE(name, expression) LANEWISE(name##_single, single_bits(expression, instruction))
#define A single_of(a, instruction)
#define B single_of(b, instruction)
#define C single_of(c, instruction)

SINGLE(add, A + B)
SINGLE(subtract, A - B)
SINGLE(multiply, (A * B))
SINGLE(fuse, fmaf(A, B, C))
SINGLE(divide, A / B)
SINGLE(divide_quickly, quick_quotient(A, B))
SINGLE(reciprocal, 1 / A)
SINGLE(root, sqrtf(A))
SINGLE(reciprocal_root, reciprocal_root(A))
SINGLE(minimum, lesser(A, B))
SINGLE(maximum, greater(A, B))
SINGLE(minimum_or_nan, isunordered(A, B) ? NAN : lesser(A, B))
SINGLE(maximum_or_nan, isunordered(A, B) ? NAN : greater(A, B))
SINGLE(power_of_two, exp2((double)A))
SINGLE(logarithm, log2((double)A))
SINGLE(sine, sin((double)A))
SINGLE(cosine, cos((double)A))
SINGLE(hyperbolic_tangent, tanh((double)A))
LANEWISE(negate_single, flushed(a, instruction) ^ 0x80000000)
LANEWISE(absolute_single, flushed(a, instruction) & 0x7fffffff)
LANEWISE(copy_sign_single, (a & 0x80000000) | (b & 0x7fffffff))

#undef A
#undef B
#undef C
#define DOUBLE(name, expression) LANEWISE(name##_double, double_bits(expression))
#define A double_of(a)
#define B double_of(b)
#define C double_of(c)

DOUBLE(add, A + B)
DOUBLE(subtract, A - B)
DOUBLE(multiply, (A * B))
DOUBLE(fuse, fma(A, B, C))
DOUBLE(divide, A / B)
DOUBLE(reciprocal, 1 / A)
DOUBLE(coarse_reciprocal, upper_half(1 / upper_half(A)))
DOUBLE(root, sqrt(A))
DOUBLE(reciprocal_root,
       instruction->flushes ? upper_half(reciprocal_root(upper_half(A))) : reciprocal_root(A))
DOUBLE(minimum, lesser(A, B))
DOUBLE(maximum, greater(A, B))
DOUBLE(negate, -A)
DOUBLE(absolute, fabs(A))
DOUBLE(copy_sign, copysign(B, A))

#define BOTH(name) .run = {NULL, name##_single, name##_double}

const Opcode real_opcodes[] = {
    {"add", 3, BOTH(add)},
    {"sub", 3, BOTH(subtract)},
    {"mul", 3, BOTH(multiply)},
    {"fma", 4, BOTH(fuse)},
    {"mad", 4, BOTH(fuse)},
    {"div", 3, BOTH(divide)},
    {"rcp", 2, BOTH(reciprocal)},
    {"sqrt", 2, BOTH(root)},
    {"min", 3, BOTH(minimum)},
    {"max", 3, BOTH(maximum)},
    {"neg", 2, BOTH(negate)},
    {"abs", 2, BOTH(absolute)},
    {"copysign", 3, BOTH(copy_sign)},
    {"rsqrt.approx", 2, BOTH(reciprocal_root)},
    {"rcp.approx", 2, .run = {NULL, reciprocal_single, coarse_reciprocal_double}},
    {"min.NaN", 3, .run = {NULL, minimum_or_nan_single}},
    {"max.NaN", 3, .run = {NULL, maximum_or_nan_single}},
    {"div.full", 3, .run = {NULL, divide_single}},
    {"div.approx", 3, .run = {NULL, divide_quickly_single}},
    {"sqrt.approx", 2, .run = {NULL, root_single}},
    {"ex2.approx", 2, .run = {NULL, power_of_two_single}},
    {"lg2.approx", 2, .run = {NULL, logarithm_single}},
    {"sin.approx", 2, .run = {NULL, sine_single}},
    {"cos.approx", 2, .run = {NULL, cosine_single}},
    {"tanh.approx", 2, .run = {NULL, hyperbolic_tangent_single}},
    {0},
};
