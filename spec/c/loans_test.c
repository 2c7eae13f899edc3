/* Memory that a host lends, and takes back. */
#include "support.h"

enum { LARGE = 10000 }; /* enough for results to be deferred */

static double *new_ramp(void) {
  double *memory = malloc(LARGE * sizeof *memory);
  for (int i = 0; i < LARGE; i++) memory[i] = i;
  return memory;
}

static tl_tensor *lent(double *first, int64_t length) {
  tl_tensor *tensor;
  tl_ref ref = tl_ref_of(first, &(tl_shape){1, {length}}, FLOAT64);
  assert_ok(tl_lend(&ref, &tensor));
  return tensor;
}

static void take_back(tl_tensor *tensor) {
  assert_ok(tl_revoke(tensor));
  tl_release(tensor);
}

static void work_on_a_loan_is_fused_and_lands_in_it(void **state) {
  (void)state;
  double *from = new_ramp(), *to = new_ramp();
  tl_tensor *input = lent(from, LARGE), *output = lent(to, LARGE);
  tl_work before = tl_counters();
  tl_tensor *doubled = mapped("mul", tl_of(input), REAL(2));
  assert_ok(tl_map_into(output, tl_op_named("add"), OPERANDS(tl_of(doubled), REAL(1))));
  tl_release(doubled);
  take_back(input);
  take_back(output);
  assert_true(tl_counters().passes == before.passes + 1 &&
              tl_counters().allocations == before.allocations);
  assert_true(to[LARGE - 1] == 2 * LARGE - 1);
  free(from);
  free(to);
}

static void a_loan_is_never_swapped_for_another_buffer(void **state) {
  (void)state;
  double *memory = new_ramp();
  tl_tensor *loan = lent(memory, LARGE), *next = mapped("add", tl_of(loan), REAL(1));
  assert_ok(tl_assign(loan, tl_of(next)));
  assert_true(memory[7] == 8 && number_at(next, 7) == 8);
  tl_release(next);
  take_back(loan);
  free(memory);
}

static void results_outlive_the_loan(void **state) {
  (void)state;
  double *memory = new_ramp();
  tl_tensor *loan = lent(memory, LARGE), *doubled = mapped("mul", tl_of(loan), REAL(2));
  tl_tensor *sum = mapped("add", tl_of(doubled), tl_of(loan));
  take_back(loan);
  memset(memory, 0, LARGE * sizeof *memory);
  free(memory);
  assert_true(number_at(sum, 7) == 21 && number_at(doubled, LARGE - 1) == 2 * (LARGE - 1));
  tl_release(sum);
  tl_release(doubled);
}

static void assert_unusable(const tl_tensor *tensor) {
  tl_tensor *result, *other = ramp(LARGE);
  tl_scalar value;
  tl_ref ref;
  char *text;
  double copy[LARGE];
  const tl_status statuses[] = {tl_eval(tensor),
                                tl_get(tensor, &(int64_t){0}, &value),
                                tl_set(tensor, &(int64_t){0}, tl_real(1)),
                                tl_map(tl_op_named("neg"), OPERANDS(tl_of(tensor)), &result),
                                tl_clone(tensor, &result),
                                tl_reduce(TL_SUM, tensor, (tl_over){TL_ALL_AXES, false}, &result),
                                tl_assign(tensor, REAL(1)),
                                tl_assign(other, tl_of(tensor)),
                                tl_format(tensor, &text),
                                tl_explain(tensor, &text),
                                tl_copy_to(tensor, copy),
                                tl_acquire(tensor, TL_TO_READ, &ref),
                                tl_share(tensor)};
  for (size_t i = 0; i < COUNT(statuses); i++) assert_int_equal(statuses[i], TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "revoked"));
  tl_release(other);
}

static void a_revoked_tensor_and_its_views_are_refused(void **state) {
  (void)state;
  double *memory = new_ramp();
  tl_tensor *loan = lent(memory, LARGE), *flipped, *single;
  assert_ok(tl_flip(loan, 1, &flipped));
  assert_ok(tl_narrow(loan, 0, 5, 1, &single));
  assert_ok(tl_revoke(loan));
  free(memory);
  assert_unusable(loan);
  assert_unusable(flipped);
  assert_unusable(single);
  assert_int_equal(tl_revoke(loan), TL_INVALID);
  tl_release(single);
  tl_release(flipped);
  tl_release(loan);
}

static void with_no_memory_for_a_copy_the_results_go_too(void **state) {
  (void)state;
  double *memory = new_ramp();
  tl_tensor *loan = lent(memory, LARGE), *doubled = mapped("mul", tl_of(loan), REAL(2));
  tl_tensor *further = mapped("add", tl_of(doubled), tl_of(doubled));
  tl_set_memory_limit(1000);
  take_back(loan);
  tl_set_memory_limit(0);
  free(memory);
  assert_unusable(doubled);
  assert_unusable(further);
  tl_release(doubled);
  tl_release(further);
}

static void loans_that_overlap_are_found_by_address(void **state) {
  (void)state;
  double *memory = new_ramp();
  tl_tensor *early = lent(memory, LARGE - 1), *late = lent(memory + 1, LARGE - 1);
  tl_tensor *negated = mapped("sub", REAL(0), tl_of(early));
  assert_ok(tl_assign(late, tl_of(negated)));
  for (int i = 1; i < LARGE; i++) assert_true(memory[i] == 1 - i);
  tl_tensor *before = mapped("add", tl_of(early), REAL(0));
  assert_ok(tl_set(late, &(int64_t){4}, tl_real(99)));
  assert_true(number_at(before, 5) == -4 && number_at(early, 5) == 99);
  tl_release(before);
  tl_release(negated);
  take_back(early);
  take_back(late);
  free(memory);
}

static void only_a_loan_that_is_free_can_be_revoked(void **state) {
  (void)state;
  double number = 1;
  tl_ref ref;
  tl_tensor *own = ramp(3), *loan = lent(&number, 1);
  assert_int_equal(tl_revoke(own), TL_INVALID);
  assert_int_equal(tl_share(loan), TL_INVALID);
  assert_ok(tl_acquire(loan, TL_TO_READ, &ref));
  assert_int_equal(tl_revoke(loan), TL_INVALID);
  assert_ok(tl_unacquire(loan, &ref));
  take_back(loan);
  take_back(lent(NULL, 0));
  tl_release(own);
}

static void no_view_reaches_between_a_hosts_elements(void **state) {
  (void)state;
  double numbers[6] = {0};
  tl_ref ref = tl_ref_row_major(numbers, 2, 2, 4, FLOAT64);
  tl_tensor *matrix, *row, *view;
  assert_ok(tl_lend(&ref, &matrix));
  assert_ok(tl_select(matrix, 0, 0, &row));
  assert_int_equal(tl_as_strided(matrix, &(tl_shape){1, {3}}, &(int64_t){1}, 0, &view), TL_INVALID);
  assert_int_equal(tl_as_strided(row, &(tl_shape){1, {3}}, &(int64_t){1}, 0, &view), TL_INVALID);
  assert_ok(tl_as_strided(row, &(tl_shape){1, {2}}, &(int64_t){-1}, 1, &view));
  tl_release(view);
  tl_release(row);
  take_back(matrix);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(work_on_a_loan_is_fused_and_lands_in_it),
      TEST(a_loan_is_never_swapped_for_another_buffer),
      TEST(results_outlive_the_loan),
      TEST(a_revoked_tensor_and_its_views_are_refused),
      TEST(with_no_memory_for_a_copy_the_results_go_too),
      TEST(loans_that_overlap_are_found_by_address),
      TEST(only_a_loan_that_is_free_can_be_revoked),
      TEST(no_view_reaches_between_a_hosts_elements),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
