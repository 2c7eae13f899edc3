/* Text tables through the C interface, and what they leave behind when they fail. */
#include "support.h"

#include <unistd.h>

static const char people[] = "name,age,height\nAnn,31,1.5\n\"B, b\",45,1.75\n";

static tl_status parse_people(const tl_table_options *options, tl_table *table) {
  return tl_parse_table(people, strlen(people), TL_FLOAT32, options, table);
}

static void columns_count_from_zero(void **state) {
  (void)state;
  const tl_column numbers[] = {{"height", 0}, {NULL, 1}}, names = {NULL, 0};
  tl_table table;
  assert_ok(
      parse_people(&(tl_table_options){.columns = {numbers, 2}, .text = {&names, 1}}, &table));
  assert_holds(table.matrix, 1.5, 31, 1.75, 45);
  assert_memory_equal(table.names.bytes, "height\0age", sizeof "height\0age");
  assert_memory_equal(table.text_cells.bytes, "Ann\0B, b", sizeof "Ann\0B, b");
  tl_free_table(&table);
  assert_int_equal(parse_people(NULL, &table), TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "line 2, column 1"));
}

static void every_shortage_of_memory_is_reported(void **state) {
  (void)state;
  enum { ROWS = 20000 };
  static char text[ROWS * 4];
  for (int i = 0; i < ROWS * 4; i++) text[i] = "a,1\n"[i % 4];
  const tl_table_options options = {.finds_text = true};
  tl_table table;
  tl_status status = TL_NO_MEMORY;
  size_t limit = 0;
  while (status == TL_NO_MEMORY) {
    assert_int_equal(tl_memory().live, 0);
    tl_set_memory_limit(limit += 10000);
    status = tl_parse_table(text, sizeof text, TL_FLOAT64, &options, &table);
  }
  tl_set_memory_limit(0);
  assert_ok(status);
  assert_true(limit > sizeof text + ROWS * sizeof(double));
  tl_free_table(&table);
}

static void an_interrupted_save_leaves_the_old_file(void **state) {
  (void)state;
  char path[] = "/tmp/tlua-table-XXXXXX";
  close(mkstemp(path));
  tl_tensor *old = ramp(3), *other = ramp(5);
  tl_table table;
  const int raised = 1;
  assert_ok(tl_save_table(path, old, NULL));
  tl_swap_interrupt_flag(&raised);
  assert_int_equal(tl_save_table(path, other, NULL), TL_INTERRUPTED);
  assert_int_equal(parse_people(NULL, &table), TL_INTERRUPTED);
  tl_swap_interrupt_flag(NULL);
  assert_ok(tl_load_table(path, TL_INT8, NULL, &table));
  assert_holds(table.matrix, 0, 1, 2);
  unlink(path);
  tl_free_table(&table);
  tl_release(old);
  tl_release(other);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(columns_count_from_zero),
                                     TEST(every_shortage_of_memory_is_reported),
                                     TEST(an_interrupted_save_leaves_the_old_file)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
