/* Checks, from C, that results stay right when they are deferred or packed into the caller's
 * memory, whatever then happens to their operands. */
#include "support.h"

enum { LARGE = 50000, ROOM_BYTES = 1024, UNTOUCHED = 0xA5 };

static void assert_line(const tl_tensor *tensor, double first, double step) {
  assert_int_equal(tl_size(tensor), LARGE);
  for (int i = 0; i < LARGE; i++) assert_true(number_at(tensor, i) == first + step * i);
}

static void an_expression_is_one_pass_and_outlives_its_operands(void **state) {
  (void)state;
  tl_tensor *x = ramp(LARGE);
  tl_work before = tl_counters();
  tl_tensor *tripled = mapped("mul", tl_of(x), REAL(3));
  assert_true(tl_is_unused(tripled));
  tl_tensor *result = mapped("add", tl_of(tripled), REAL(1));
  assert_true(tl_is_pending(tripled) && !tl_is_unused(tripled));
  tl_release(x), tl_release(tripled);
  assert_int_equal(tl_counters().passes, before.passes);
  assert_ok(tl_eval(result));
  assert_false(tl_is_pending(result));
  assert_int_equal(tl_counters().passes, before.passes + 1);
  assert_line(result, 1, 3);
  tl_release(result);
}

static void without_fusion_nothing_is_pending(void **state) {
  (void)state;
  tl_set_fusion(false);
  tl_tensor *x = ramp(LARGE), *result = mapped("mul", tl_of(x), REAL(3));
  tl_set_fusion(true);
  assert_false(tl_is_pending(result));
  assert_line(result, 0, 3);
  tl_release(x), tl_release(result);
}

static tl_status write_first(int way, const tl_tensor *target) {
  switch (way) {
  case 0: return tl_assign(target, REAL(-7));
  case 1: return tl_map_into(target, tl_op_named("sub"), OPERANDS(tl_of(target), REAL(7)));
  case 2: return tl_set(target, (int64_t[]){0}, tl_real(-7));
  default: return tl_store(target, 0, 1, (tl_scalar[]){tl_real(-7)});
  }
}

static void no_write_reaches_a_pending_reader(void **state) {
  (void)state;
  const int64_t lengths[] = {1, LARGE};
  for (int way = 0; way < 4; way++) {
    for (size_t i = 0; i < COUNT(lengths); i++) {
      tl_tensor *x = ramp(LARGE), *reader = mapped("mul", tl_of(x), REAL(2)), *view;
      assert_ok(tl_narrow(x, 0, 0, lengths[i], &view));
      assert_true(tl_is_pending(reader));
      assert_ok(write_first(way, view));
      assert_true(number_at(x, 0) == -7);
      assert_line(reader, 0, 2);
      tl_release(x), tl_release(reader), tl_release(view);
    }
  }
}

static void evaluation_without_memory_can_be_tried_again(void **state) {
  (void)state;
  tl_tensor *x = ramp(LARGE), *result = mapped("add", tl_of(x), REAL(1));
  tl_set_memory_limit(tl_memory().live + 1000);
  assert_int_equal(tl_eval(result), TL_NO_MEMORY);
  assert_int_equal(tl_set(x, (int64_t[]){0}, tl_real(9)), TL_NO_MEMORY);
  tl_set_memory_limit(0);
  assert_line(x, 0, 1);
  assert_line(result, 1, 1);
  tl_release(x), tl_release(result);
}

static tl_tensor *sum_in(tl_room room, const tl_tensor *tensor, double number) {
  tl_tensor *sum;
  assert_ok(tl_map_packed(tl_op_named("add"), OPERANDS(tl_of(tensor), REAL(number)), room, &sum));
  return sum;
}

static void a_packed_result_is_read_written_and_not_counted(void **state) {
  (void)state;
  tl_tensor *x = ramp(3);
  size_t live = tl_memory().live, bytes = tl_room_beside(x);
  tl_room room = {malloc(bytes), bytes};
  tl_tensor *packed = sum_in(room, x, 10);
  assert_ptr_equal(packed, room.memory);
  assert_int_equal(tl_memory().live, live);
  assert_ok(tl_set(packed, (int64_t[]){1}, tl_real(20)));
  assert_ok(tl_map_into(packed, tl_op_named("mul"), OPERANDS(tl_of(packed), tl_of(x))));
  assert_holds(packed, 0, 20, 24);
  free(room.memory);
  tl_release(x);
}

static void a_result_is_packed_only_where_it_fits(void **state) {
  (void)state;
  _Alignas(8) unsigned char memory[ROOM_BYTES];
  tl_tensor *x = ramp(3), *large = ramp(LARGE);
  for (size_t bytes = 0; bytes < ROOM_BYTES; bytes++) {
    memset(memory, UNTOUCHED, sizeof memory);
    tl_tensor *sum = sum_in((tl_room){memory, bytes}, x, 10);
    for (size_t i = bytes; i < ROOM_BYTES; i++) assert_int_equal(memory[i], UNTOUCHED);
    bool is_packed = (void *)sum == memory;
    assert_int_equal(is_packed, bytes >= tl_room_beside(x));
    if (!is_packed) memset(memory, 0, sizeof memory);
    assert_holds(sum, 10, 11, 12);
    if (!is_packed) tl_release(sum);
  }
  assert_int_equal(tl_room_beside(large), 0);
  tl_tensor *sum = sum_in((tl_room){memory, sizeof memory}, large, 10);
  memset(memory, UNTOUCHED, sizeof memory);
  assert_line(sum, 10, 1);
  tl_release(x), tl_release(large), tl_release(sum);
}

static void a_pending_result_outlives_a_packed_operand(void **state) {
  (void)state;
  _Alignas(8) unsigned char memory[ROOM_BYTES];
  tl_tensor *zero = ramp(1), *x = ramp(LARGE), *target = ramp(LARGE), *chosen;
  tl_tensor *five = sum_in((tl_room){memory, sizeof memory}, zero, 5);
  assert_ptr_equal(five, memory);
  tl_tensor *product = mapped("mul", tl_of(x), tl_of(five));
  assert_true(tl_is_pending(product));
  assert_ok(tl_map(tl_op_named("clip"), OPERANDS(tl_of(x), tl_of(five), tl_of(five)), &chosen));
  assert_ok(tl_map_into(target, tl_op_named("add"), OPERANDS(tl_of(target), tl_of(five))));
  memset(memory, UNTOUCHED, sizeof memory);
  assert_line(product, 0, 5);
  assert_line(chosen, 5, 0);
  assert_line(target, 5, 1);
  tl_release(zero), tl_release(x), tl_release(target), tl_release(product), tl_release(chosen);
}

int main(void) {
  tl_set_fusion(true);
  const struct CMUnitTest tests[] = {
      TEST(an_expression_is_one_pass_and_outlives_its_operands),
      TEST(without_fusion_nothing_is_pending),
      TEST(no_write_reaches_a_pending_reader),
      TEST(evaluation_without_memory_can_be_tried_again),
      TEST(a_packed_result_is_read_written_and_not_counted),
      TEST(a_result_is_packed_only_where_it_fits),
      TEST(a_pending_result_outlives_a_packed_operand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
