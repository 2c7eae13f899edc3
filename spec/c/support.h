/* What the C tests of the public interface share: cmocka, and tensors of known values. */
#ifndef SPEC_C_SUPPORT_H
#define SPEC_C_SUPPORT_H

#include <tlua/tensor.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FLOAT64 ((tl_type){TL_FLOAT64, TL_CPU})
#define OPERANDS(...) ((const tl_operand[]){__VA_ARGS__})
#define REAL(value) tl_number(tl_real(value))

#define assert_ok(call) assert_int_equal(call, TL_OK)

/* The tensor holds exactly these numbers, in row-major order. */
#define assert_holds(tensor, ...) \
  assert_true(holds(tensor, (const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__}))))

/* Every test ends by checking that it has released all that it made. */
#define TEST(name) cmocka_unit_test_teardown(name, count_leaks)

static inline int count_leaks(void **state) {
  (void)state;
  return tl_memory().live != 0;
}

static inline double number_at(const tl_tensor *tensor, int64_t index) {
  tl_scalar value;
  assert_ok(tl_read(tensor, index, 1, &value));
  return value.kind == TL_REAL ? value.real : (double)value.integer;
}

static inline bool holds(const tl_tensor *tensor, const double *values, size_t count) {
  bool same = tl_size(tensor) == (int64_t)count;
  for (size_t i = 0; same && i < count; i++) same = number_at(tensor, (int64_t)i) == values[i];
  return same;
}

/* An evaluated float64 vector of 0, 1, 2 and so on. */
static inline tl_tensor *ramp(int64_t length) {
  tl_tensor *tensor;
  assert_ok(tl_sequence(tl_integer(0), tl_integer(1), length, FLOAT64, &tensor));
  assert_ok(tl_eval(tensor));
  return tensor;
}

static inline tl_tensor *mapped(const char *name, tl_operand a, tl_operand b) {
  tl_tensor *result;
  assert_ok(tl_map(tl_op_named(name), OPERANDS(a, b), &result));
  return result;
}

#endif
