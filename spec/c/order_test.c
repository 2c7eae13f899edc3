/* Sorting and its kin from C: positions from 0, results that are left out, and failures. */
#include "support.h"

static tl_tensor *vector_of(const int64_t *values, int64_t count) {
  tl_tensor *tensor;
  assert_ok(tl_copy_from(values, &(tl_shape){1, {count}}, (tl_type){TL_INT64, TL_CPU}, &tensor));
  return tensor;
}

static void positions_count_from_the_origin(void **state) {
  (void)state;
  enum { RESULTS = 6 };
  tl_tensor *tensor = vector_of((const int64_t[]){2, 0, 2, 1}, 4), *made[RESULTS];
  assert_ok(tl_argsort(tensor, 0, TL_DESCENDING, 0, &made[0]));
  assert_holds(made[0], 0, 2, 3, 1);
  assert_ok(tl_topk(tensor, 2, 0, TL_ASCENDING, 0, NULL, &made[1]));
  assert_holds(made[1], 1, 3);
  assert_ok(tl_unique(tensor, true, 0, (tl_distinct){.firsts = &made[2], .inverse = &made[3]}));
  assert_holds(made[2], 1, 3, 0);
  assert_holds(made[3], 2, 0, 2, 1);
  assert_ok(tl_searchsorted(tl_of(made[1]), tl_of(tensor), TL_AFTER_EQUALS, 0, &made[4]));
  assert_holds(made[4], 1, 0, 1, 1);
  assert_ok(tl_bincount(tensor, NULL, 0, 0, &made[5]));
  assert_holds(made[5], 1, 1, 2);
  assert_int_equal(tl_sort(tensor, 1, TL_ASCENDING, &made[0]), TL_INVALID);
  for (int i = 0; i < RESULTS; i++) tl_release(made[i]);
  tl_release(tensor);
}

enum { FUNCTIONS = 10 };

/* Runs one of the functions, and releases what it made. */
static tl_status run(int function, const tl_tensor *t, const tl_tensor *fractions) {
  tl_tensor *a = NULL, *b = NULL, *c = NULL, *d = NULL;
  tl_operand all = tl_of(t);
  tl_status status;
  switch (function) {
  case 0: status = tl_sort(t, 0, TL_DESCENDING, &a); break;
  case 1: status = tl_argsort(t, 0, TL_ASCENDING, 0, &a); break;
  case 2: status = tl_topk(t, 9, 0, TL_DESCENDING, 0, &a, &b); break;
  case 3: status = tl_unique(t, true, 0, (tl_distinct){&a, &b, &c, &d}); break;
  case 4: status = tl_searchsorted(all, all, TL_BEFORE_EQUALS, 0, &a); break;
  case 5: status = tl_isin(all, all, &a); break;
  case 6: status = tl_quantile(t, fractions, (tl_over){TL_ALL_AXES, false}, &a); break;
  case 7: status = tl_histogram(t, (tl_bins){.count = 9000}, &all, &a, &b); break;
  case 8: status = tl_cumsum(t, 0, true, &a); break;
  default: status = tl_diff(t, 2, 0, &all, &all, &a);
  }
  assert_true(status ? !a && !b && !c && !d : a != NULL);
  tl_release(a);
  tl_release(b);
  tl_release(c);
  tl_release(d);
  return status;
}

/* The limit rises until there is room, so that one allocation after another is the one to fail. */
static void a_failure_gives_nothing_and_leaks_nothing(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(40000), *fractions = ramp(2);
  for (int function = 0; function < FUNCTIONS; function++) {
    tl_swap_interrupt_flag(&(int){1});
    assert_int_equal(run(function, tensor, fractions), TL_INTERRUPTED);
    tl_swap_interrupt_flag(NULL);
    size_t limit = tl_memory().live;
    tl_status status;
    do tl_set_memory_limit(limit += 70000);
    while ((status = run(function, tensor, fractions)) == TL_NO_MEMORY);
    assert_ok(status);
    tl_set_memory_limit(0);
  }
  tl_release(tensor);
  tl_release(fractions);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(positions_count_from_the_origin),
      TEST(a_failure_gives_nothing_and_leaks_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
