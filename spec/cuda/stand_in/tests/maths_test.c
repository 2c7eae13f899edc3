// NVIDIA's maths functions, as the interpreter runs them, against the host's libm.
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

// The function, its arguments, and its largest error in units in the last place. The bounds allow
// for the errors of both libraries.
// clang-format off
#define FUNCTIONS(X) \
  X(sin, (x), 2) X(cos, (x), 2) X(tan, (x), 4) X(asin, (x), 2) X(acos, (x), 2) X(atan, (x), 2) \
  X(sinh, (x), 3) X(cosh, (x), 2) X(tanh, (x), 3) X(asinh, (x), 3) X(acosh, (x), 4) \
  X(atanh, (x), 3) X(erf, (x), 2) X(erfc, (x), 6) X(exp, (x), 2) X(exp2, (x), 2) X(expm1, (x), 2) \
  X(log, (x), 1) X(log2, (x), 1) X(log10, (x), 2) X(log1p, (x), 2) X(cbrt, (x), 4) \
  X(sqrt, (x), 0) X(floor, (x), 0) X(ceil, (x), 0) X(trunc, (x), 0) X(rint, (x), 0) \
  X(round, (x), 0) X(fabs, (x), 0) X(logb, (x), 0) X(atan2, (x, y), 3) X(pow, (x, y), 4) \
  X(hypot, (x, y), 3) X(fmod, (x, y), 0) X(remainder, (x, y), 0) X(copysign, (x, y), 0) \
  X(fmin, (x, y), 0) X(fmax, (x, y), 0) X(fma, (x, y, x), 0) X(ldexp, (x, -130), 0) \
  X(frexp, (x, &exponent), 0)
// clang-format on

#define NAME(function, arguments, bound) #function,
#define BOUND(function, arguments, bound) bound,
#define ON_HOST(function, arguments, bound) *results++ = function arguments;
#define AS_DOUBLE(function, arguments, bound) "*results++ = " #function #arguments ";"
#define AS_SINGLE(function, arguments, bound) "*results++ = " #function "f" #arguments ";"

static const char *const names[] = {FUNCTIONS(NAME)};
static const int bounds[] = {FUNCTIONS(BOUND)};

enum { THREADS = 128, BLOCKS = 16, CASES = THREADS * BLOCKS, RESULTS = COUNT_OF(names) };

static void evaluate(double x, double y, double *results) {
  int exponent;
  FUNCTIONS(ON_HOST)
}

static const double specials[] = {0,      -0.0,   1,    -1,    0.5,      2,         -3,  1e-40,
                                  1e-310, 105616, 3e38, 1e300, INFINITY, -INFINITY, NAN, 88.5};

// Every pair of special values, then numbers near 1 and of every size, side by side in each warp.
static double operand(size_t index, bool is_second, bool is_single) {
  size_t count = COUNT_OF(specials);
  double fraction = (double)(int64_t)random_bits() * 0x1p-63;
  int range = index % 4 ? 4 : is_single ? 128 : 1024;
  double value = ldexp(fraction, (int)((random_bits() >> 32) % (2 * range)) - range + 1);
  if (index < count * count) value = specials[is_second ? index % count : index / count];
  return is_single ? (float)value : value;
}

static bool is_close(double actual, double expected, int bound, bool is_single) {
  if (is_single) expected = (float)expected;
  if (isnan(expected) || isinf(expected))
    return isnan(expected) ? isnan(actual) : actual == expected;
  double unit = is_single ? fmax(fabs(expected) * FLT_EPSILON, FLT_TRUE_MIN)
                          : fmax(fabs(expected) * DBL_EPSILON, DBL_TRUE_MIN);
  return fabs(actual - expected) <= bound * unit;
}

static CUfunction build(const char *type, const char *statements) {
  char source[4096];
  snprintf(source, sizeof source,
           "KERNEL maths(double *results, const double *operands) {"
           "  int index = blockIdx.x * blockDim.x + threadIdx.x, exponent;"
           "  %s x = operands[2 * index], y = operands[2 * index + 1];"
           "  results += index * %d; %s }",
           type, RESULTS, statements);
  return kernel_of(load(source), "maths");
}

static void compare(CUfunction kernel, bool is_single) {
  static double operands[CASES][2], actual[CASES][RESULTS];
  for (size_t index = 0; index < CASES; index++)
    for (int side = 0; side < 2; side++) operands[index][side] = operand(index, side, is_single);
  CUdeviceptr results = allocate(sizeof actual);
  launch(kernel, BLOCKS, THREADS, NULL, results, upload(operands, sizeof operands));
  download(actual, results, sizeof actual);
  for (size_t index = 0; index < CASES; index++) {
    double x = operands[index][0], y = operands[index][1], expected[RESULTS];
    evaluate(x, y, expected);
    for (int row = 0; row < RESULTS; row++)
      if (!is_close(actual[index][row], expected[row], bounds[row], is_single))
        fail_msg("%s of %a and %a gave %a, not %a", names[row], x, y, actual[index][row],
                 expected[row]);
  }
}

static void floats_agree_with_libm(void **state) {
  (void)state;
  compare(build("float", FUNCTIONS(AS_SINGLE)), true);
}

static void doubles_agree_with_libm(void **state) {
  (void)state;
  compare(build("double", FUNCTIONS(AS_DOUBLE)), false);
}

int main(int count, char **arguments) {
  choose_device(count > 1 && strcmp(arguments[1], "sm_90") == 0);
  const struct CMUnitTest tests[] = {ON_DEVICE(floats_agree_with_libm),
                                     ON_DEVICE(doubles_agree_with_libm)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
