/* JSON is read right, or not at all, when Jansson's own allocations fail. */
#include "lua_support.h"

#include <dlfcn.h>
#include <stdlib.h>

static int allocations, failing;

static void *allocate(size_t bytes) { return ++allocations == failing ? NULL : malloc(bytes); }

static void a_failed_allocation_changes_no_value(void **state) {
  (void)state;
  void (*set_allocator)(void *(*)(size_t), void (*)(void *));
  *(void **)&set_allocator = dlsym(dlopen("libjansson.so", RTLD_NOW), "json_set_alloc_funcs");
  assert_non_null(set_allocator);
  set_allocator(allocate, free);
  lua_State *L = tl_lua_new(NULL);
  assert_runs(L, "path, text = os.tmpname(), ('0123456789'):rep(20)\n"
                 "tl.save(path, {key = text}, {format = 'json'})");
  for (failing = 1; failing == 1 || allocations >= failing - 1; failing++) {
    allocations = 0;
    assert_runs(L, "assert(tl.load(path, {format = 'json'}).key == text)");
  }
  assert_true(failing > 8);
  assert_runs(L, "os.remove(path)");
  lua_close(L);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_allocation_changes_no_value)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
