/* Which states can load the public modules. */
#include "lua_support.h"

#define DRAW "assert(require('tlua.plot').line({1, 2}, {format = 'svg'}):find('</svg>'))"

static void a_ready_state_has_them(void **state) {
  (void)state;
  lua_State *L = tl_lua_new(&(tl_lua_options){.memory_cap = 1 << 24});
  assert_runs(L, "assert(not package.loaded['tlua.plot']) " DRAW);
  lua_close(L);
}

static void opening_tlua_brings_them(void **state) {
  (void)state;
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaopen_tlua(L);
  assert_runs(L, "package.path, package.cpath = '', '' " DRAW);
  lua_close(L);
}

static void an_untrusted_script_cannot_plot(void **state) {
  (void)state;
  lua_State *L = tl_lua_new(&(tl_lua_options){.untrusted = true});
  assert_fails(tl_lua_run(L, DRAW), "an untrusted script cannot load the module 'tlua.plot'");
  assert_fails(tl_lua_run(L, "require 'tlua.mpi'"), "cannot load the module 'tlua.mpi'");
  assert_runs(L, "local w = tl.ones(2) require('tlua.optim').sgd(w):step((tl.grad(tl.sum)(w)))");
  assert_runs(L, "for i in tl.progress(2) do assert(tl.help('plot.line'):find('Draws')) end");
  lua_close(L);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_ready_state_has_them),
      cmocka_unit_test(opening_tlua_brings_them),
      cmocka_unit_test(an_untrusted_script_cannot_plot),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
