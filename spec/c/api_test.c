/* Checks the contract of <tlua/tensor.h> without Lua: ownership, failures, and counting from 0. */
#include "support.h"

static tl_tensor *matrix; /* int32 {{1, 2, 3}, {4, 5, 6}} */
static tl_tensor *made;

static int make_matrix(void **state) {
  (void)state;
  made = NULL;
  return tl_copy_from((int32_t[]){1, 2, 3, 4, 5, 6}, &(tl_shape){2, {2, 3}},
                      (tl_type){TL_INT32, TL_CPU}, &matrix);
}

static int release_matrix(void **state) {
  tl_release(matrix);
  return count_leaks(state);
}

#define MATRIX_TEST(name) cmocka_unit_test_setup_teardown(name, make_matrix, release_matrix)

/* The call stores a tensor of these values in `made`. */
#define assert_makes(call, ...) \
  (assert_ok(call), assert_holds(made, __VA_ARGS__), tl_release(made), made = NULL)

/* The call fails with the text in its message, and stores nothing in `made`. */
#define assert_fails(call, status, text)                                           \
  (assert_int_equal(call, status), assert_non_null(strstr(tl_last_error(), text)), \
   assert_null(made))

#define assert_invalid(call, text) assert_fails(call, TL_INVALID, text)

static void properties_describe_the_tensor(void **state) {
  (void)state;
  assert_int_equal(tl_ndim(matrix), 2);
  assert_int_equal(tl_size(matrix), 6);
  assert_memory_equal(tl_lengths(matrix), ((int64_t[]){2, 3}), 2 * sizeof(int64_t));
  assert_memory_equal(tl_strides(matrix), ((int64_t[]){3, 1}), 2 * sizeof(int64_t));
  assert_string_equal(tl_dtype_name(tl_dtype_of(matrix)), "int32");
  assert_string_equal(tl_device_name(tl_device_of(matrix)), "cpu");
  assert_true(tl_is_contiguous(matrix) && !tl_is_readonly(matrix));
}

static void memory_lasts_until_its_last_reference(void **state) {
  (void)state;
  tl_tensor *vector = ramp(1000), *tail;
  assert_ptr_equal(tl_retain(vector), vector);
  tl_release(vector);
  assert_ok(tl_narrow(vector, 0, 998, 2, &tail));
  tl_release(vector);
  assert_int_equal(tl_memory().live, 8000);
  assert_holds(tail, 998, 999);
  tl_release(tail);
  tl_release(NULL);
}

static void copies_need_no_alignment_and_share_nothing(void **state) {
  (void)state;
  _Alignas(8) char bytes[1 + 4 * sizeof(double)];
  tl_tensor *square, *turned;
  memcpy(bytes + 1, (double[]){1, 2, 3, 4}, sizeof bytes - 1);
  assert_ok(tl_copy_from(bytes + 1, &(tl_shape){2, {2, 2}}, FLOAT64, &square));
  memset(bytes, 0, sizeof bytes);
  assert_ok(tl_transpose(square, 0, 1, &turned));
  assert_ok(tl_copy_to(turned, bytes + 1));
  assert_memory_equal(bytes + 1, ((double[]){1, 3, 2, 4}), sizeof bytes - 1);
  tl_release(square), tl_release(turned);
}

static void positions_count_from_zero(void **state) {
  (void)state;
  tl_scalar value;
  assert_ok(tl_get(matrix, (int64_t[]){1, 0}, &value));
  assert_true(value.kind == TL_INTEGER && value.integer == 4);
  assert_ok(tl_set(matrix, (int64_t[]){0, 0}, tl_integer(7)));
  assert_ok(tl_store(matrix, 2, 2, (tl_scalar[]){tl_real(8), tl_integer(9)}));
  assert_holds(matrix, 7, 2, 8, 9, 5, 6);
  assert_invalid(tl_get(matrix, (int64_t[]){2, 0}, &value), "position 2");
  assert_invalid(tl_set(matrix, (int64_t[]){0, -1}, value), "position -1");
  assert_int_equal(tl_read(matrix, 6, 1, &value), TL_INVALID);
  assert_int_equal(tl_item(matrix, &value), TL_INVALID);
  assert_int_equal(value.integer, 4);
}

static void ranges_leave_out_their_end(void **state) {
  (void)state;
  const tl_key rows = {TL_KEY_RANGE, 0, 2, 1}, last_row = {TL_KEY_POSITION, 1, 0, 0};
  const tl_key backwards = {TL_KEY_RANGE, 2, -1, -1}, new_axis = {TL_KEY_NEW_AXIS, 0, 0, 0};
  assert_makes(tl_slice(matrix, &last_row, 1, &made), 4, 5, 6);
  assert_makes(tl_slice(matrix, (tl_key[]){rows, rows}, 2, &made), 1, 2, 4, 5);
  assert_makes(tl_slice(matrix, (tl_key[]){rows, {TL_KEY_RANGE, 0, 3, 2}}, 2, &made), 1, 3, 4, 6);
  assert_makes(tl_slice(matrix, (tl_key[]){last_row, new_axis, backwards}, 3, &made), 6, 5, 4);
  assert_makes(tl_narrow(matrix, 1, 1, 2, &made), 2, 3, 5, 6);
  assert_invalid(tl_slice(matrix, &backwards, 1, &made), "axis 0 of length 2");
  assert_invalid(tl_slice(matrix, &(tl_key){TL_KEY_RANGE, 0, 1, 0}, 1, &made), "step");
  assert_invalid(tl_slice(matrix, (tl_key[]){rows, rows, rows}, 3, &made), "axis 2");
  assert_invalid(tl_narrow(matrix, 1, 2, 2, &made), "axis 1 of length 3");
}

static void views_count_axes_from_zero(void **state) {
  (void)state;
  assert_makes(tl_select(matrix, 1, 0, &made), 1, 4);
  assert_makes(tl_permute(matrix, (int[]){1, 0}, &made), 1, 4, 2, 5, 3, 6);
  assert_makes(tl_flip(matrix, 1 << 0, &made), 4, 5, 6, 1, 2, 3);
  assert_makes(tl_diagonal(matrix, 1, 0, 1, &made), 2, 6);
  assert_makes(tl_windows(matrix, 2, 1, 1, &made), 1, 2, 2, 3, 4, 5, 5, 6);
  assert_makes(tl_as_strided(matrix, &(tl_shape){1, {3}}, (int64_t[]){-2}, 5, &made), 6, 4, 2);
  assert_invalid(tl_select(matrix, -1, 0, &made), "axis -1");
  assert_invalid(tl_transpose(matrix, 0, 2, &made), "axis 2");
  assert_invalid(tl_flip(matrix, 1 << 2, &made), "axis 2");
  assert_invalid(tl_as_strided(matrix, &(tl_shape){1, {3}}, (int64_t[]){3}, 0, &made), "outside");
}

static void reductions_take_a_set_of_axes(void **state) {
  (void)state;
  const tl_over down = {1 << 0, false}, across = {1 << 1, true}, all = {TL_ALL_AXES, false};
  assert_makes(tl_reduce(TL_SUM, matrix, down, &made), 5, 7, 9);
  assert_makes(tl_reduce(TL_PROD, matrix, all, &made), 720);
  assert_makes(tl_reduce(TL_ARGMIN, matrix, across, &made), 0, 0);
  assert_makes(tl_reduce(TL_ARGMAX, matrix, all, &made), 5);
  assert_makes(tl_var(matrix, across, 1, &made), 1, 1);
  assert_makes(tl_std(matrix, down, 0, &made), 1.5, 1.5, 1.5);
  assert_makes(tl_norm(matrix, across, 1, &made), 6, 15);
  assert_invalid(tl_reduce(TL_SUM, matrix, (tl_over){1 << 2, false}, &made), "axis 2");
  assert_ok(tl_reduce(TL_MEAN, matrix, across, &made));
  assert_true(tl_ndim(made) == 2 && tl_lengths(made)[1] == 1 && tl_dtype_of(made) == TL_FLOAT64);
  assert_holds(made, 2, 5);
  tl_release(made);
}

static void a_weak_operand_takes_the_dtype_beside_it(void **state) {
  (void)state;
  tl_tensor *ten;
  assert_ok(tl_full(&(tl_shape){0}, tl_integer(10), (tl_type){TL_INT64, TL_CPU}, &ten));
  for (int weak = 0; weak < 2; weak++) {
    made = mapped("add", tl_of(matrix), (tl_operand){.tensor = ten, .weak = weak});
    assert_int_equal(tl_dtype_of(made), weak ? TL_INT32 : TL_INT64);
    assert_holds(made, 11, 12, 13, 14, 15, 16);
    tl_release(made);
  }
  tl_release(ten);
}

static void a_failure_names_its_values_and_stores_nothing(void **state) {
  (void)state;
  tl_tensor *five = ramp(5);
  tl_dtype dtype = TL_BOOL;
  tl_operand zero = tl_number(tl_integer(0));
  assert_invalid(tl_map(tl_op_named("add"), OPERANDS(tl_of(matrix), tl_of(five)), &made),
                 "{2, 3} with {5}");
  assert_invalid(tl_map(tl_op_named("idiv"), OPERANDS(tl_of(matrix), zero), &made), "zero");
  assert_invalid(tl_empty(&(tl_shape){2, {2, -1}}, FLOAT64, &made), "{2, -1}");
  assert_invalid(tl_empty(&(tl_shape){TL_MAX_AXES + 1, {0}}, FLOAT64, &made), "17 axes");
  assert_invalid(tl_full(&(tl_shape){0}, tl_integer(300), (tl_type){TL_UINT8, TL_CPU}, &made),
                 "300");
  assert_invalid(tl_reshape(matrix, &(tl_shape){1, {7}}, &made), "{7}");
  assert_invalid(tl_set_threads(0), "0");
  assert_invalid(tl_dtype_named("int7", &dtype), "int7");
  assert_invalid(tl_promote(TL_UINT64, TL_INT8, &dtype), "uint64");
  assert_int_equal(dtype, TL_BOOL);
  assert_null(tl_op_named("no such op"));
  tl_release(five);
}

static void a_refused_write_changes_no_value(void **state) {
  (void)state;
  tl_scalar last_is_a_fraction[] = {tl_integer(0), tl_integer(0), tl_real(0.5)};
  assert_invalid(tl_store(matrix, 0, 3, last_is_a_fraction), "0.5");
  assert_int_equal(tl_store(matrix, 5, 2, last_is_a_fraction), TL_INVALID);
  assert_invalid(tl_assign(matrix, tl_number(tl_integer(1LL << 31))), "2147483648");
  assert_invalid(tl_map_into(matrix, tl_op_named("div"), OPERANDS(tl_of(matrix), REAL(2))),
                 "int32");
  assert_holds(matrix, 1, 2, 3, 4, 5, 6);
}

static void a_call_without_memory_succeeds_after_a_release(void **state) {
  (void)state;
  tl_tensor *first = ramp(100000);
  tl_set_memory_limit(1200000);
  assert_fails(tl_empty(&(tl_shape){1, {100000}}, FLOAT64, &made), TL_NO_MEMORY, "limit");
  assert_fails(tl_clone(first, &made), TL_NO_MEMORY, "limit");
  tl_release(first);
  tl_release(ramp(100000));
  tl_set_memory_limit(0);
}

static void text_belongs_to_the_caller(void **state) {
  (void)state;
  char *text;
  assert_ok(tl_format(matrix, &text));
  assert_string_equal(text, "{{1, 2, 3},\n {4, 5, 6}}  int32 {2, 3}");
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MATRIX_TEST(properties_describe_the_tensor),
      TEST(memory_lasts_until_its_last_reference),
      TEST(copies_need_no_alignment_and_share_nothing),
      MATRIX_TEST(positions_count_from_zero),
      MATRIX_TEST(ranges_leave_out_their_end),
      MATRIX_TEST(views_count_axes_from_zero),
      MATRIX_TEST(reductions_take_a_set_of_axes),
      MATRIX_TEST(a_weak_operand_takes_the_dtype_beside_it),
      MATRIX_TEST(a_failure_names_its_values_and_stores_nothing),
      MATRIX_TEST(a_refused_write_changes_no_value),
      MATRIX_TEST(a_call_without_memory_succeeds_after_a_release),
      MATRIX_TEST(text_belongs_to_the_caller),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
