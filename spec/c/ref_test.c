/* The inline helpers of tl_ref. */
#include "support.h"

static double numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

/* Every way to reach the elements gives these values. */
static void check_values(tl_ref ref, const double *values, size_t count) {
  size_t index = 0;
  tl_tensor *tensor;
  for (tl_iterator at = tl_ref_begin(&ref); at.element; tl_ref_next(&ref, &at), index++) {
    assert_true(index < count && *(double *)at.element == values[index]);
    assert_ptr_equal(tl_ref_at(&ref, at.positions), at.element);
    assert_ptr_equal(tl_ref_nth(&ref, (int64_t)index), at.element);
  }
  assert_true(index == count && tl_ref_size(&ref) == (int64_t)count);
  assert_ok(tl_wrap(&ref, NULL, NULL, &tensor));
  assert_true(holds(tensor, values, count));
  tl_release(tensor);
}

#define assert_visits(ref, ...) \
  check_values(ref, (const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__})))

static void layouts_follow_their_leading_dimension(void **state) {
  (void)state;
  assert_visits(tl_ref_row_major(numbers, 2, 3, 5, FLOAT64), 0, 1, 2, 5, 6, 7);
  assert_visits(tl_ref_column_major(numbers, 2, 3, 4, FLOAT64), 0, 4, 8, 1, 5, 9);
  assert_visits(tl_ref_interleaved(numbers, 2, 2, 2, 6, FLOAT64), 0, 1, 2, 3, 6, 7, 8, 9);
  assert_visits(tl_ref_of(numbers + 4, &(tl_shape){0, {0}}, FLOAT64), 4);
  check_values(tl_ref_row_major(numbers, 0, 3, 3, FLOAT64), NULL, 0);
}

static void parts_are_refs_too(void **state) {
  (void)state;
  tl_ref whole = tl_ref_of(numbers, &(tl_shape){3, {2, 3, 2}}, FLOAT64);
  assert_visits(tl_ref_select(whole, 1, 2), 4, 5, 10, 11);
  assert_visits(tl_ref_slice(tl_ref_select(whole, 2, 1), 1, 2, 2, -2), 5, 1, 11, 7);
}

static void addresses_step_by_each_dtypes_size(void **state) {
  (void)state;
  for (tl_dtype dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    tl_ref ref = tl_ref_row_major(numbers, 2, 2, 2, (tl_type){dtype, TL_CPU});
    assert_ptr_equal(tl_ref_nth(&ref, 3), (char *)numbers + 3 * tl_dtype_size(dtype));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(layouts_follow_their_leading_dimension),
                                     TEST(parts_are_refs_too),
                                     TEST(addresses_step_by_each_dtypes_size)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
