/* What an untrusted script cannot do, its memory cap, and stopping it. */
#include "lua_support.h"

#include <pthread.h>

enum { MB = 1 << 20 };

static lua_State *untrusted(size_t cap) {
  return tl_lua_new(&(tl_lua_options){.untrusted = true, .memory_cap = cap});
}

static void it_has_no_way_out(void **state) {
  (void)state;
  lua_State *L = untrusted(0);
  assert_runs(L, "assert(not (io or debug or package or dofile or loadfile))\n"
                 "for name in pairs(os) do assert(('clock date difftime time'):find(name)) end\n"
                 "assert(require 'tlua' == tl and require 'os' == os and load('return 1')() == 1)\n"
                 "assert(load('return x', 'name', 'b', {x = 2})() == 2)\n"
                 "assert(not load(string.dump(function() end), 'name', 'b'))\n"
                 "assert(not tl.cuda.available() and tl.cuda.count() == 0)\n"
                 "assert(tl.threads() > 0 and tl.help('sum'):find('The sum'))");
  static const char *const deeds[] = {"require 'io'",          "require 'lib.prompt'",
                                      "tl.threads(2)",         "tl.fusion(false)",
                                      "tl.set_memory_limit()", "tl.reset_peak()",
                                      "tl.ones(1):to('cuda')", "tl.ones {1, device = 'cuda:0'}",
                                      "tl.cuda.stream()",      "tl.cuda.info()"};
  for (size_t i = 0; i < COUNT(deeds); i++)
    assert_fails(tl_lua_run(L, deeds[i]), "an untrusted script cannot");
  lua_close(L);
}

static void it_never_sees_old_memory(void **state) {
  (void)state;
  lua_State *L = untrusted(0);
  tl_release(ramp(5000));
  assert_runs(L, "assert(not tl.empty(5000):any())");
  lua_close(L);
}

static void the_cap_covers_every_way_to_take_memory(void **state) {
  (void)state;
  static const char *const hoards[] = {
      "tl.zeros(1 << 30)",
      "tl.ones(1):broadcast_to(1 << 30):exp():eval()",
      "tl.ones(1):broadcast_to(1 << 30):totable()",
      "('x'):rep(1 << 30)",
      "for i = 1, 1e9 do kept[i] = i end",
      "for i = 1, 1e9 do kept[i] = tl.ones(10) end",
      "for i = 1, 1e9 do kept[i] = tl.ones(5000) end",
      "local t = tl.ones(5000) for i = 1, 1e9 do kept[i] = t + 1 + 1 + 1 end",
      "local t = tl.ones(2, 2) for i = 1, 1e9 do kept[i] = t.T end"};
  lua_State *L = untrusted((size_t)4 * MB);
  for (size_t i = 0; i < COUNT(hoards); i++) {
    assert_runs(L, "kept = {}");
    assert_fails(tl_lua_run(L, hoards[i]), "memory");
    assert_true(tl_memory().live + (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 <= (size_t)4 * MB);
    lua_pushnil(L);
    lua_setglobal(L, "kept");
    lua_gc(L, LUA_GCCOLLECT);
    assert_runs(L, "assert(tl.ones(300000):sum() == 300000)");
  }
  lua_close(L);
}

static void garbage_does_not_count_against_the_cap(void **state) {
  (void)state;
  lua_State *L = untrusted((size_t)4 * MB);
  assert_runs(
      L, "local t = tl.zeros(50000)\n"
         "for i = 1, 3000 do t = (t + 1):eval(); local _ = ('x'):rep(50000 + i), t[':2'] * 2 end\n"
         "assert(t[1] == 3000)");
  lua_close(L);
}

static void a_cap_is_for_its_own_state_alone(void **state) {
  (void)state;
  lua_State *L = untrusted(MB), *other = untrusted((size_t)16 * MB);
  tl_tensor *made, *hosts = ramp(MB);
  assert_ok(tl_lua_set(L, "hosts", hosts));
  assert_fails(tl_lua_run(L, "\nhosts:clone()"), "script:2: clone: out of memory");
  tl_release(ramp(MB));
  assert_runs(other, "big = tl.ones(1 << 20)");
  assert_runs(L, "made = hosts[':5000'] * 2; assert(hosts:max() > 1e6 and hosts.ndim == 1)");
  assert_ok(tl_lua_get(L, "made", &made));
  lua_close(L);
  lua_close(other);
  assert_true(number_at(made, 3) == 6);
  tl_release(made);
  tl_release(hosts);
}

static void each_pays_for_the_copies_that_its_results_need(void **state) {
  (void)state;
  double *memory = calloc(MB, sizeof *memory);
  tl_ref ref = tl_ref_of(memory, &(tl_shape){1, {MB}}, FLOAT64);
  lua_State *L = untrusted((size_t)4 * MB);
  assert_runs(L, "function keep(t) large = t:astype('bool') end");
  for (int host_goes_first = 0; host_goes_first < 2; host_goes_first++) {
    tl_tensor *loan, *hosts = NULL;
    assert_ok(tl_lend(&ref, &loan));
    if (host_goes_first) hosts = mapped("add", tl_of(loan), REAL(1));
    assert_ok(tl_lua_call(L, "keep", &loan, 1, NULL));
    if (!host_goes_first) hosts = mapped("add", tl_of(loan), REAL(1));
    assert_ok(tl_revoke(loan));
    assert_true(number_at(hosts, 5) == 1);
    tl_release(hosts), tl_release(loan);
    assert_true(tl_memory().live < MB);
    assert_fails(tl_lua_run(L, "large:any()"), "no memory for a copy");
  }
  lua_close(L);
  free(memory);
}

static void any_cap_gives_a_state_or_a_reason(void **state) {
  (void)state;
  int made = 0;
  for (size_t cap = 1; cap < 120000; cap += 97) {
    lua_State *L = untrusted(cap);
    if (!L) assert_non_null(strstr(tl_last_error(), "memory"));
    if (L && tl_lua_run(L, "tl.help(tl.ones(3) + 1)"))
      assert_non_null(strstr(tl_last_error(), "memory"));
    if (L) lua_close(L), made++;
  }
  assert_true(made > 0);
}

static int flag;

static void *raise_flag(void *unused) {
  __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
  return unused;
}

static int start_watchdog(lua_State *L) {
  return pthread_create(lua_touserdata(L, lua_upvalueindex(1)), NULL, raise_flag, NULL);
}

static void a_flag_stops_loops_and_long_ops(void **state) {
  (void)state;
  static const char *const scripts[] = {
      "watch() while true do end",
      "watch() tl.timeit(os.clock, {seconds = 1e9})",
      "watch() while true do pcall(function() while true do end end) end",
      "coroutine.wrap(function() watch() while true do end end)()",
      "local t = tl.ones(3):broadcast_to(1 << 50, 3) watch() t:sum()",
      "local t = tl.ones(2):broadcast_to(1 << 50, 2) watch() t:convolve(t, {mode = 'valid'})",
      "local t = tl.full({2000, 2000}, 1 / 0) watch() t:convolve(t, {mode = 'same'})"};
  lua_State *L = tl_lua_new(&(tl_lua_options){.untrusted = true, .interrupt_flag = &flag});
  pthread_t watchdog;
  lua_pushlightuserdata(L, &watchdog);
  lua_pushcclosure(L, start_watchdog, 1);
  lua_setglobal(L, "watch");
  for (size_t i = 0; i < COUNT(scripts); i++) {
    assert_int_equal(tl_lua_run(L, scripts[i]), TL_INTERRUPTED);
    assert_non_null(strstr(tl_last_error(), "interrupted!"));
    pthread_join(watchdog, NULL);
    flag = 0;
    assert_runs(L, "assert(tl.ones(9000):sum() == 9000)");
  }
  lua_close(L);
}

static void an_interrupt_loses_nothing(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(100000), *pending = mapped("mul", tl_of(tensor), REAL(2)),
            *other = ramp(100000), *made;
  const int raised = 1;
  tl_swap_interrupt_flag(&raised);
  assert_int_equal(tl_eval(pending), TL_INTERRUPTED);
  assert_int_equal(tl_rand(&(tl_generator){0}, &(tl_shape){1, {100000}}, FLOAT64, &made),
                   TL_INTERRUPTED);
  assert_ok(tl_map_into(other, tl_op_named("add"), OPERANDS(tl_of(other), tl_of(pending))));
  tl_swap_interrupt_flag(NULL);
  assert_true(number_at(pending, 99999) == 2 * 99999 && number_at(other, 99999) == 3 * 99999);
  tl_release(other), tl_release(pending), tl_release(tensor);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(it_has_no_way_out),
      TEST(it_never_sees_old_memory),
      TEST(the_cap_covers_every_way_to_take_memory),
      TEST(garbage_does_not_count_against_the_cap),
      TEST(a_cap_is_for_its_own_state_alone),
      TEST(each_pays_for_the_copies_that_its_results_need),
      TEST(any_cap_gives_a_state_or_a_reason),
      TEST(a_flag_stops_loops_and_long_ops),
      TEST(an_interrupt_loses_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
