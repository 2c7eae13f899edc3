/* Ops that a host registers, from C and from Lua. */
#include "lua_support.h"

#include <stdio.h>

static void mix(void *out, const void *const *in, size_t count, void *context) {
  const float *a = in[0], *b = in[1], *c = in[2];
  for (size_t i = 0; i < count; i++)
    ((float *)out)[i] = (a[i] * c[i] + b[i]) * *(const float *)context;
}

/* It would trap on padding. */
static void divide(void *out, const void *const *in, size_t count, void *context) {
  (void)context;
  for (size_t i = 0; i < count; i++)
    ((int32_t *)out)[i] = ((const int32_t *)in[0])[i] / ((const int32_t *)in[1])[i];
}

static void halve(void *out, const void *const *in, size_t count, void *context) {
  (void)context;
  for (size_t i = 0; i < count; i++) ((double *)out)[i] = ((const double *)in[0])[i] / 2;
}

static int register_ops(void **state) {
  static float gain = 2;
  char name[] = "mix";
  tl_status status = tl_register_op(
      &(tl_op_definition){
          name, "Mixes.", 3, {[TL_FLOAT32] = {mix, NULL}}, &gain, "g * 2 * c; g * 2; g * 2 * a"},
      NULL);
  name[0] = 'x';
  *state = tl_lua_new(NULL);
  return status || !*state ||
         tl_register_op(
             &(tl_op_definition){"divide", NULL, 2, {[TL_INT32] = {divide, NULL}}, NULL, NULL},
             NULL);
}

static int close_state(void **state) {
  lua_close(*state);
  return 0;
}

static void an_op_runs_from_c(void **state) {
  (void)state;
  const tl_op *op;
  tl_tensor *tensor = ramp(3), *result;
  assert_ok(tl_register_op(
      &(tl_op_definition){"halve", NULL, 1, {[TL_FLOAT64] = {halve, NULL}}, NULL, NULL}, &op));
  assert_ptr_equal(op, tl_op_named("halve"));
  assert_ok(tl_map(op, OPERANDS(tl_of(tensor)), &result));
  assert_holds(result, 0, 0.5, 1);
  tl_release(result);
  tl_release(tensor);
}

static void it_is_a_function_a_method_and_an_in_place_form(void **state) {
  assert_runs(*state,
              "local t = tl.tensor {8, 9, dtype = 'int32'}\n"
              "assert(t:divide(2) == tl.tensor {4, 4} and tl.divide(18, t) == tl.tensor {2, 2})\n"
              "assert(t:divide_ {4, 3} == tl.tensor {2, 3} and t[2] == 3)\n"
              "assert(tl.help('mix'):find('tl.mix(a, b, c) -> tensor\\n  Mixes.', 1, true))");
}

static void it_has_the_derivative_that_it_was_given(void **state) {
  assert_runs(*state, "local w = tl.tensor {3, dtype = 'float32'}\n"
                      "assert(tl.grad(function(x) return x:mix(x, x):sum() end)(w)[1] == 14)");
  assert_fails(tl_lua_run(*state, "tl.grad(function(x) return x:halve():sum() end)(tl.ones(1))"),
               "halve: has no derivative");
}

static void it_is_right_in_any_layout_and_length(void **state) {
  assert_runs(*state, "for _, n in ipairs {1, 7, 129, 300, 5003, 70001} do\n"
                      "  local x = (tl.range(3 * n) % 50):astype('float32'):reshape(n, 3):eval()\n"
                      "  local values = {x, x:flip(), x[1], x[':, 2:2'], x.T:clone().T, x + 1, 3}\n"
                      "  for _, b in ipairs(values) do for _, c in ipairs(values) do\n"
                      "    assert(x:mix(b, c) + 1 == (x * c + b) * 2 + 1)\n"
                      "    assert(x:clone():mix_(b, c) == (x * c + b) * 2)\n"
                      "  end end\n"
                      "  local whole = tl.range(n):astype('int32')\n"
                      "  assert(tl.divide(whole * 3, whole):eq(3):all())\n"
                      "end");
}

static void it_fuses(void **state) {
  assert_runs(*state, "local x = tl.ones {9000, dtype = 'float32'}\n"
                      "local before = tl.counters().elements\n"
                      "assert(((x + 1):mix(x, 3) - 4):sum() == 90000)\n"
                      "assert(tl.counters().elements == before + 9000)\n"
                      "assert(tl.explain(x:mix(1, 2)):find('mix(', 1, true))");
}

static void a_dtype_without_a_form_takes_one_that_holds_it(void **state) {
  assert_runs(*state, "local function ones(dtype) return tl.ones {2, dtype = dtype} end\n"
                      "assert(ones('uint8'):divide(1).dtype == 'int32')\n"
                      "assert(ones('float16'):mix(1, 1).dtype == 'float16')\n"
                      "assert(ones('float16'):mix(1, 1)[1] == 4 and tl.halve(3) == 1.5)\n"
                      "assert(ones('int8'):halve().dtype == 'float64')\n"
                      "assert(ones('float32'):halve().dtype == 'float32')");
  assert_fails(tl_lua_run(*state, "tl.ones(2):mix(1, 1)"), "mix: has no loop for float64");
  assert_fails(tl_lua_run(*state, "tl.ones {2, dtype = 'uint32'}:divide(1)"), "no loop for uint32");
}

static void a_wrong_definition_is_refused(void **state) {
  (void)state;
  tl_op_definition op = {NULL, NULL, 1, {[TL_FLOAT64] = {halve, NULL}}, NULL, NULL};
  for (const char *const *name = (const char *const[]){"", "2x", "a b", "sub_", "end", NULL}; *name;
       name++) {
    op.name = *name;
    assert_fails(tl_register_op(&op, NULL), "is not a Lua name");
  }
  op.name = "add";
  assert_fails(tl_register_op(&op, NULL), "named add already");
  assert_fails(tl_register_op(&(tl_op_definition){.name = "none", .arity = 1}, NULL),
               "a loop for no dtype");
  assert_fails(tl_register_op(&(tl_op_definition){.name = "many", .arity = 4}, NULL),
               "takes 4 operands");
}

static void a_name_of_luas_hides_its_function_and_breaks_nothing_else(void **state) {
  tl_tensor *result;
  assert_ok(tl_register_op(
      &(tl_op_definition){"eval", NULL, 1, {[TL_FLOAT64] = {halve, NULL}}, NULL, NULL}, NULL));
  assert_ok(tl_register_op(
      &(tl_op_definition){"size", NULL, 1, {[TL_FLOAT64] = {halve, NULL}}, NULL, NULL}, NULL));
  assert_runs(*state,
              "x = tl.ones(2); assert(x:eval()[1] == 0.5 and x.size == 2 and tl.size(4) == 2)");
  assert_ok(tl_lua_get(*state, "x", &result));
  assert_holds(result, 1, 1);
  tl_release(result);
}

static void the_last_op_that_fits_works(void **state) {
  char name[16];
  tl_op_definition op = {name, NULL, 1, {[TL_FLOAT64] = {halve, NULL}}, NULL, NULL};
  for (int i = 6; i <= TL_MAX_HOST_OPS + 1; i++) {
    snprintf(name, sizeof name, "op%d", i);
    assert_int_equal(tl_register_op(&op, NULL), i <= TL_MAX_HOST_OPS ? TL_OK : TL_INVALID);
  }
  assert_runs(*state, "assert((tl.ones(5000):op128() + 1):sum() == 7500)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_op_runs_from_c),
      cmocka_unit_test(it_is_a_function_a_method_and_an_in_place_form),
      cmocka_unit_test(it_has_the_derivative_that_it_was_given),
      cmocka_unit_test(it_is_right_in_any_layout_and_length),
      cmocka_unit_test(it_fuses),
      cmocka_unit_test(a_dtype_without_a_form_takes_one_that_holds_it),
      cmocka_unit_test(a_wrong_definition_is_refused),
      cmocka_unit_test(a_name_of_luas_hides_its_function_and_breaks_nothing_else),
      cmocka_unit_test(the_last_op_that_fits_works),
  };
  return cmocka_run_group_tests(tests, register_ops, close_state);
}
