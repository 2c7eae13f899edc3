/* Checks the float32 and float64 maths functions against the C library's long double ones, through
 * the public interface. Given a number, it draws that many batches and prints the worst errors. */
#include "spec/maths/inputs.h"
#include "spec/maths/references.h"

#include <tlua/tensor.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { BATCH = 4096 };

static const tl_dtype dtypes[] = {TL_FLOAT32, TL_FLOAT64};
static long batches = 8;
static bool reporting;

static const float_format *format_of(tl_dtype dtype) {
  return dtype == TL_FLOAT32 ? &float32_format : &float64_format;
}

static tl_tensor *tensor_of(const double *values, int count, tl_dtype dtype) {
  tl_tensor *wide, *tensor;
  tl_shape shape = {1, {count}};
  assert_int_equal(tl_copy_from(values, &shape, (tl_type){TL_FLOAT64, TL_CPU}, &wide), TL_OK);
  assert_int_equal(tl_astype(wide, dtype, &tensor), TL_OK);
  tl_release(wide);
  return tensor;
}

/* A function of one operand ignores b. */
static void compute(const char *name, tl_dtype dtype, const double *a, const double *b, int count,
                    double *results) {
  tl_tensor *first = tensor_of(a, count, dtype), *second = tensor_of(b, count, dtype), *made, *wide;
  tl_operand operands[] = {tl_of(first), tl_of(second)};
  assert_int_equal(tl_map(tl_op_named(name), operands, &made), TL_OK);
  assert_int_equal(tl_astype(made, TL_FLOAT64, &wide), TL_OK);
  assert_int_equal(tl_copy_to(wide, results), TL_OK);
  tl_release(first), tl_release(second), tl_release(made), tl_release(wide);
}

static double compute_one(const char *name, tl_dtype dtype, double a, double b) {
  double result;
  compute(name, dtype, &a, &b, 1, &result);
  return result;
}

static void expect(const char *name, tl_dtype dtype, double a, double b, double wanted) {
  double result = compute_one(name, dtype, a, b);
  if (!same_value(result, wanted))
    fail_msg("float%d %s(%a, %a) is %a, not %a", format_of(dtype)->bits, name, a, b, result,
             wanted);
}

/* Returns the worst error. */
static double check(const reference *function, tl_dtype dtype, const double *a, const double *b,
                    int count) {
  double results[BATCH], worst = 0;
  compute(function->name, dtype, a, b, count, results);
  for (int i = 0; i < count; i++) {
    double error = error_of(function, format_of(dtype), a[i], b[i], results[i]);
    if (error > function->bound)
      fail_msg("float%d %s(%a, %a) is %a, off by %g ulp", format_of(dtype)->bits, function->name,
               a[i], b[i], results[i], error);
    worst = fmax(worst, error);
  }
  return worst;
}

static void draw(const reference *function, tl_dtype dtype, double *a, double *b) {
  for (int i = 0; i < BATCH; i++) draw_operands(function->name, format_of(dtype), &a[i], &b[i]);
}

#define FOR_EACH(item, array)                    \
  for (__typeof__ (&(array)[0])(item) = (array); \
       (item) < (array) + sizeof(array) / sizeof *(array); (item)++)

static void random_inputs_are_within_bounds(void **state) {
  (void)state;
  FOR_EACH(function, references) FOR_EACH(dtype, dtypes) {
    double a[BATCH], b[BATCH], worst = 0;
    for (long batch = 0; batch < batches; batch++) {
      draw(function, *dtype, a, b);
      worst = fmax(worst, check(function, *dtype, a, b, BATCH));
    }
    if (reporting) printf("%-10s float%d %5.2f\n", function->name, format_of(*dtype)->bits, worst);
  }
}

static void landmarks_are_within_bounds(void **state) {
  (void)state;
  FOR_EACH(function, references) FOR_EACH(dtype, dtypes) {
    double a[LANDMARKS], b[LANDMARKS];
    for (int row = 0; row < (function->binary ? LANDMARKS : 1); row++) {
      for (int i = 0; i < LANDMARKS; i++)
        a[i] = landmark(format_of(*dtype), i), b[i] = landmark(format_of(*dtype), row);
      check(function, *dtype, a, b, LANDMARKS);
    }
  }
}

/* Among copies of itself a value takes any shortcut there is, and among strangers it takes none. */
static void neighbours_change_no_bit(void **state) {
  (void)state;
  enum { COPIES = 16 };
  FOR_EACH(function, references) FOR_EACH(dtype, dtypes) {
    double a[BATCH], b[BATCH], mixed[BATCH], copies_a[BATCH], copies_b[BATCH], alone[BATCH];
    draw(function, *dtype, a, b);
    compute(function->name, *dtype, a, b, BATCH, mixed);
    for (int first = 0; first < BATCH; first += BATCH / COPIES) {
      for (int i = 0; i < BATCH; i++)
        copies_a[i] = a[first + i / COPIES], copies_b[i] = b[first + i / COPIES];
      compute(function->name, *dtype, copies_a, copies_b, BATCH, alone);
      for (int i = 0; i < BATCH; i++)
        if (!same_value(alone[i], mixed[first + i / COPIES]))
          fail_msg("%s(%a, %a) depends on its neighbours", function->name, copies_a[i],
                   copies_b[i]);
    }
  }
}

static void exact_powers_are_exact(void **state) {
  (void)state;
  FOR_EACH(dtype, dtypes) {
    const float_format *format = format_of(*dtype);
    for (int k = format->least_exponent; k <= format->greatest_exponent; k++) {
      expect("pow", *dtype, 2, k, ldexp(1, k));
      expect("log2", *dtype, ldexp(1, k), 0, k);
    }
    for (int k = 0; k <= (*dtype == TL_FLOAT32 ? 10 : 22); k++) {
      expect("pow", *dtype, 10, k, pow(10, k));
      expect("log10", *dtype, pow(10, k), 0, k);
    }
    for (int base = -1000; base <= 1000; base++) {
      double power = base;
      for (int k = 1; k < 60 && fabs(power) < ldexp(1, format->digits); k++, power *= base) {
        expect("pow", *dtype, base, k, power);
        if (base > 0) expect("pow", *dtype, base * base, k / 2.0, power);
      }
    }
  }
}

static void squares_are_products(void **state) {
  (void)state;
  FOR_EACH(dtype, dtypes) for (int i = 0; i < 1000; i++) {
    double a = draw_number(format_of(*dtype));
    expect("pow", *dtype, a, 2, rounded(format_of(*dtype), a * a));
  }
}

static void familiar_values_are_exact(void **state) {
  (void)state;
  FOR_EACH(dtype, dtypes) {
    expect("exp", *dtype, 0, 0, 1);
    expect("cos", *dtype, 0, 0, 1);
    expect("cos", *dtype, M_PI, 0, -1);
    expect("sin", *dtype, M_PI / 2, 0, 1);
    expect("cosh", *dtype, 0, 0, 1);
    expect("sigmoid", *dtype, 0, 0, 0.5);
    expect("hypot", *dtype, 3, 4, 5);
    expect("hypot", *dtype, 5, 12, 13);
    expect("log", *dtype, M_E, 0, 1);
    expect("logaddexp", *dtype, 0, -50, compute_one("exp", *dtype, -50, 0));
  }
}

static void bounded_functions_stay_in_range(void **state) {
  (void)state;
  static const char *const names[] = {"sin", "cos", "tanh", "erf", "sigmoid"};
  FOR_EACH(name, names) FOR_EACH(dtype, dtypes) {
    double a[BATCH], results[BATCH];
    for (int i = 0; i < BATCH; i++)
      a[i] = i % 32 * M_PI / 2 + ldexp(draw_between(-1, 1), -format_of(*dtype)->digits / 2);
    compute(*name, *dtype, a, a, BATCH, results);
    for (int i = 0; i < BATCH; i++) assert_true(fabs(results[i]) <= 1);
  }
}

int main(int count, char **arguments) {
  if (count > 1) batches = atol(arguments[1]), reporting = true;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_inputs_are_within_bounds),
      cmocka_unit_test(landmarks_are_within_bounds),
      cmocka_unit_test(neighbours_change_no_bit),
      cmocka_unit_test(exact_powers_are_exact),
      cmocka_unit_test(squares_are_products),
      cmocka_unit_test(familiar_values_are_exact),
      cmocka_unit_test(bounded_functions_stay_in_range),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
