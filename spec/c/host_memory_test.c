/* Tensors on a host's memory, and a host's access to a tensor's, on the CPU. */
#include "support.h"

#include <tlua/ref.h>

enum { LARGE = 10000 }; /* enough for results to be deferred */

static double memory[LARGE];

static void count_release(void *count) { ++*(int *)count; }

static tl_tensor *wrapped(double *first, int64_t length) {
  tl_tensor *tensor;
  tl_ref ref = tl_ref_of(first, &(tl_shape){1, {length}}, FLOAT64);
  assert_ok(tl_wrap(&ref, NULL, NULL, &tensor));
  return tensor;
}

static void wrapped_memory_is_shared_until_its_last_view_goes(void **state) {
  (void)state;
  double numbers[] = {1, 2, 3, 4, 5, 6};
  int releases = 0;
  tl_ref ref = {&numbers[2], TL_FLOAT64, TL_CPU, false, 2, {3, 2}, {-1, 3}};
  tl_tensor *matrix, *row;
  assert_ok(tl_wrap(&ref, count_release, &releases, &matrix));
  assert_holds(matrix, 3, 6, 2, 5, 1, 4);
  assert_ok(tl_select(matrix, 0, 1, &row));
  tl_release(matrix);
  assert_ok(tl_assign(row, REAL(0)));
  assert_true(numbers[1] == 0 && numbers[4] == 0 && releases == 0);
  tl_release(row);
  assert_int_equal(releases, 1);
}

static void wrapped_memory_is_never_read_late(void **state) {
  (void)state;
  memory[5] = 1;
  tl_tensor *tensor = wrapped(memory, LARGE), *sum = mapped("add", tl_of(tensor), REAL(1));
  memory[5] = 100;
  assert_true(number_at(sum, 5) == 2);
  tl_release(sum);
  tl_release(tensor);
}

static void two_wrappings_of_one_buffer_may_overlap(void **state) {
  (void)state;
  for (int i = 0; i < LARGE; i++) memory[i] = i;
  tl_tensor *early = wrapped(memory, LARGE - 1), *late = wrapped(memory + 1, LARGE - 1);
  assert_ok(tl_map_into(late, tl_op_named("add"), OPERANDS(tl_of(late), tl_of(early))));
  for (int i = 1; i < LARGE; i++) assert_true(memory[i] == 2 * i - 1);
  tl_release(early);
  tl_release(late);
}

static void a_wrong_ref_is_refused_and_not_released(void **state) {
  (void)state;
  const tl_ref wrong[] = {
      {NULL, TL_FLOAT64, TL_CPU, false, 1, {2}, {1}},
      {(char *)memory + 1, TL_FLOAT64, TL_CPU, false, 1, {2}, {1}},
      {memory, TL_DTYPE_COUNT, TL_CPU, false, 1, {2}, {1}},
      {memory, TL_FLOAT64, TL_CPU, false, TL_MAX_AXES + 1, {2}, {1}},
      {memory, TL_FLOAT64, TL_CPU, false, 1, {-2}, {1}},
      {memory, TL_FLOAT64, TL_CPU, false, 1, {3}, {INT64_MAX}},
  };
  int releases = 0;
  tl_tensor *tensor;
  for (size_t i = 0; i < COUNT(wrong); i++)
    assert_int_equal(tl_wrap(&wrong[i], count_release, &releases, &tensor), TL_INVALID);
  assert_int_equal(releases, 0);
}

static void read_only_and_overlapping_refs_cannot_be_written(void **state) {
  (void)state;
  tl_ref refs[] = {{memory, TL_FLOAT64, TL_CPU, true, 1, {2}, {1}},
                   {memory, TL_FLOAT64, TL_CPU, false, 2, {2, 2}, {1, 1}}};
  for (size_t i = 0; i < COUNT(refs); i++) {
    tl_tensor *tensor;
    assert_ok(tl_wrap(&refs[i], NULL, NULL, &tensor));
    assert_int_equal(tl_assign(tensor, REAL(1)), TL_INVALID);
    assert_int_equal(tl_acquire(tensor, TL_TO_WRITE, &refs[i]), TL_INVALID);
    tl_release(tensor);
  }
}

static void a_write_through_a_ref_leaves_earlier_results_alone(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(LARGE), *before = mapped("mul", tl_of(tensor), REAL(2));
  tl_ref ref;
  assert_ok(tl_acquire(tensor, TL_TO_WRITE, &ref));
  tl_tensor *during = mapped("mul", tl_of(tensor), REAL(3));
  *(double *)tl_ref_nth(&ref, 7) = -1;
  assert_ok(tl_unacquire(tensor, &ref));
  assert_int_equal(tl_unacquire(tensor, &ref), TL_INVALID);
  assert_true(number_at(before, 7) == 14 && number_at(during, 7) == 21 &&
              number_at(tensor, 7) == -1);
  tl_release(during);
  tl_release(before);
  tl_release(tensor);
}

static void acquired_memory_stays_put(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(LARGE), *reader = mapped("add", tl_of(tensor), REAL(1));
  tl_ref ref;
  assert_ok(tl_acquire(tensor, TL_TO_READ, &ref));
  assert_ok(tl_assign(tensor, tl_of(reader)));
  assert_true(((double *)ref.data)[7] == 8 && number_at(reader, 7) == 8);
  assert_ok(tl_unacquire(tensor, &ref));
  tl_release(reader);
  tl_release(tensor);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(wrapped_memory_is_shared_until_its_last_view_goes),
      TEST(wrapped_memory_is_never_read_late),
      TEST(two_wrappings_of_one_buffer_may_overlap),
      TEST(a_wrong_ref_is_refused_and_not_released),
      TEST(read_only_and_overlapping_refs_cannot_be_written),
      TEST(a_write_through_a_ref_leaves_earlier_results_alone),
      TEST(acquired_memory_stays_put),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
