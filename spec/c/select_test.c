/* Selecting from C, where positions may count from 0. */
#include "support.h"

static tl_tensor *integers(const int64_t *values, int64_t count) {
  tl_tensor *tensor;
  assert_ok(tl_copy_from(values, &(tl_shape){1, {count}}, (tl_type){TL_INT64, TL_CPU}, &tensor));
  return tensor;
}

static void positions_count_from_their_origin(void **state) {
  (void)state;
  tl_tensor *source = ramp(4), *positions = integers((int64_t[]){3, 0, -2}, 3), *taken, *found;
  assert_ok(tl_take(source, (tl_positions){positions, 0}, 0, &taken));
  assert_holds(taken, 3, 0, 2);
  assert_ok(tl_nonzero(taken, 0, &found));
  assert_holds(found, 0, 2);
  assert_int_equal(tl_put(source, (tl_positions){positions, 1}, REAL(9), 0), TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "position 0 is out of range for axis 1"));
  assert_int_equal(tl_put(taken, (tl_positions){positions, 0}, REAL(9), 0), TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "position 3 is out of range for axis 0"));
  tl_index index = {(tl_key[1]){0}, (const tl_tensor *[]){found}, 1, 0, false};
  assert_ok(tl_write_index(source, &index, REAL(9)));
  assert_holds(source, 9, 1, 9, 3);
  tl_release(source), tl_release(positions), tl_release(taken), tl_release(found);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(positions_count_from_their_origin)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
