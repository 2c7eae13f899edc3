/* Checks that a host can open and close Lua states with the binding, and gets all memory back. */
#include "support.h"

#include <tlua/lua.h>

#include <lauxlib.h>
#include <lualib.h>

static lua_State *open_state(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "tl", luaopen_tlua, true);
  return L;
}

static lua_Number run(lua_State *L, const char *script) {
  if (luaL_dostring(L, script)) fail_msg("%s", lua_tostring(L, -1));
  return lua_tonumber(L, -1);
}

static void closing_a_state_releases_all_that_it_holds(void **state) {
  (void)state;
  for (int round = 0; round < 50; round++) {
    lua_State *L = open_state();
    if (round % 2) lua_gc(L, LUA_GCGEN, 0, 0);
    lua_Number total =
        run(L, "large = tl.range(20000):eval()\n"
               "view, pending, packed = large['::2'], large * 2 + 1, tl.range(3) + 1\n"
               "many = {}\n"
               "for i = 1, 1500 do many[i] = tl.full(2, i) end\n"
               "iterator = large:chunks(10)\n"
               "suspended = coroutine.wrap(function()\n"
               "  local held <close> = large + 1\n"
               "  coroutine.yield()\n"
               "end)\n"
               "suspended()\n"
               "assert(not pcall(tl.add, large, packed))\n"
               "return view:sum() + packed:sum() + many[1500][2]");
    assert_true(total == 10000.0 * 10000 + 9 + 1500);
    assert_true(tl_memory().live >= 20000 * sizeof(int64_t));
    lua_close(L);
    assert_int_equal(tl_memory().live, 0);
  }
}

/* Lua finalizes nothing that is made during lua_close. One of these finalizers runs before the
 * binding's own, and the other after it. */
static void finalizers_that_run_at_closing_leak_nothing(void **state) {
  (void)state;
  const char *leave_a_finalizer = "kept = {kept, setmetatable({}, {__gc = function()\n"
                                  "  pcall(function() made = tl.ones(50000):eval() * 2 end)\n"
                                  "  pcall(function() made = (tiny + 1):reshape(3, 1) end)\n"
                                  "end})}";
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  run(L, leave_a_finalizer);
  luaL_requiref(L, "tl", luaopen_tlua, true);
  run(L, "tiny = tl.range(3) + 1");
  run(L, leave_a_finalizer);
  lua_close(L);
}

static void states_share_neither_tensors_nor_seeds(void **state) {
  (void)state;
  lua_State *first = open_state(), *second = open_state();
  run(first, "tl.seed(1); t = tl.ones(10000) * 2");
  run(second, "tl.seed(1); t = tl.ones(10000) * 3");
  assert_true(run(first, "return tl.rand(1)[1]") == run(second, "return tl.rand(1)[1]"));
  lua_close(first);
  assert_true(run(second, "return t:sum()") == 30000);
  lua_close(second);
}

static void opening_again_gives_the_same_table(void **state) {
  (void)state;
  lua_State *L = open_state();
  luaL_requiref(L, "again", luaopen_tlua, false);
  assert_true(lua_rawequal(L, -1, -2));
  lua_close(L);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(closing_a_state_releases_all_that_it_holds),
      TEST(finalizers_that_run_at_closing_leak_nothing),
      TEST(states_share_neither_tensors_nor_seeds),
      TEST(opening_again_gives_the_same_table),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
