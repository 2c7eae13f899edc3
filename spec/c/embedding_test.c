/* A host's interpreter: scripts, tensors both ways, the prompt, and a loop that allocates nothing.
 */
#include "lua_support.h"

static void tensors_pass_both_ways(void **state) {
  (void)state;
  lua_State *L = tl_lua_new(NULL);
  tl_tensor *x = ramp(3), *tiny, *listed, *sum;
  assert_ok(tl_lua_set(L, "x", x));
  assert_runs(
      L, "x:add_(1); tiny = x * 2; listed = {{1, 2}}; function add(a, b) return (a + b):sum() end");
  assert_ok(tl_lua_get(L, "tiny", &tiny));
  assert_ok(tl_lua_get(L, "listed", &listed));
  assert_ok(tl_lua_call(L, "add", (tl_tensor *[]){x, tiny}, 2, &sum));
  assert_int_equal(lua_gettop(L), 0);
  lua_close(L);
  assert_holds(x, 1, 2, 3);
  assert_holds(tiny, 2, 4, 6);
  assert_holds(listed, 1, 2);
  assert_holds(sum, 18);
  tl_release(x), tl_release(tiny), tl_release(listed), tl_release(sum);
}

static void a_failure_is_a_status_with_its_cause(void **state) {
  (void)state;
  lua_State *L = tl_lua_new(NULL);
  tl_tensor *result;
  assert_int_equal(tl_lua_run(L, "x = = 1"), TL_SCRIPT_ERROR);
  assert_fails(tl_lua_run(L, "\nlocal _ = tl.ones(2) + tl.ones(3)"),
               "script:2: add: cannot broadcast");
  assert_non_null(strstr(tl_last_error(), "stack traceback"));
  assert_fails(tl_lua_run_file(L, "no/such.lua"), "cannot open no/such.lua");
  assert_runs(L, "text, gone = 'a', tl.ones(2); gone:free(); function nothing() end");
  assert_fails(tl_lua_get(L, "absent", &result), "absent is nil, not a tensor");
  assert_fails(tl_lua_get(L, "text", &result), "\"a\"");
  assert_fails(tl_lua_get(L, "gone", &result), "freed");
  assert_fails(tl_lua_call(L, "absent", NULL, 0, NULL), "no function absent");
  assert_fails(tl_lua_call(L, "nothing", NULL, 0, &result), "the result of nothing is nil");
  assert_int_equal(lua_gettop(L), 0);
  lua_close(L);
}

static int reversed(lua_State *L) {
  tl_tensor *view;
  if (tl_flip(tl_lua_check(L, 1), 1, &view)) return luaL_error(L, "%s", tl_last_error());
  tl_lua_push(L, view);
  tl_release(view);
  return 1;
}

static void a_hosts_function_takes_and_gives_tensors(void **state) {
  (void)state;
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "tl", luaopen_tlua, true);
  lua_register(L, "reversed", reversed);
  assert_null(tl_lua_test(L, -1));
  assert_runs(L, "local view = reversed(tl.range(3) + 1)\n"
                 "collectgarbage()\n"
                 "assert(view == tl.tensor {4, 3, 2})");
  assert_fails(tl_lua_run(L, "reversed {1}"),
               "bad argument #1 to 'reversed' (tensor expected, got table)");
  lua_close(L);
}

static void a_script_that_keeps_a_loan_gets_errors(void **state) {
  (void)state;
  enum { LARGE = 100000 };
  lua_State *L = tl_lua_new(NULL);
  double *memory = calloc(LARGE, sizeof *memory);
  tl_ref ref = tl_ref_row_major(memory, 2, LARGE / 2, LARGE / 2, FLOAT64);
  tl_tensor *loan;
  assert_runs(L, "function keep(t) kept, row = t, t[1]; t:add_(1); result = t * 2 end");
  assert_ok(tl_lend(&ref, &loan));
  assert_ok(tl_lua_call(L, "keep", &loan, 1, NULL));
  assert_ok(tl_lua_revoke(L, loan));
  tl_release(loan);
  assert_true(memory[LARGE - 1] == 1);
  free(memory);
  assert_runs(L, "assert(result:min() == 2 and tostring(kept) == 'revoked tensor')");
  assert_fails(tl_lua_run(L, "return kept[1]"), "revoked");
  assert_fails(tl_lua_run(L, "return row + 1"), "revoked");
  assert_fails(tl_lua_run(L, "return tl.tensor {row}"), "revoked");
  assert_fails(tl_lua_run(L, "row[1] = 5"), "revoked");
  lua_close(L);
}

static void revoking_copies_nothing_for_dead_temporaries(void **state) {
  (void)state;
  enum { LARGE = 100000 };
  static double memory[LARGE];
  lua_State *L = tl_lua_new(NULL);
  tl_ref ref = tl_ref_of(memory, &(tl_shape){1, {LARGE}}, FLOAT64);
  tl_tensor *loan;
  assert_runs(L, "out = tl.zeros(100000); function use(t) out:assign(t * 2 + 1) end");
  assert_ok(tl_lend(&ref, &loan));
  uint64_t before = tl_counters().allocations;
  assert_ok(tl_lua_call(L, "use", &loan, 1, NULL));
  assert_ok(tl_lua_revoke(L, loan));
  assert_int_equal(tl_counters().allocations, before);
  tl_release(loan);
  lua_close(L);
}

typedef struct {
  lua_State *L;
  const char *const *lines;
  char *choices;
} typist;

static tl_lua_line type_next(void *context, const char *prompt, const char **text) {
  (void)prompt;
  typist *own = context;
  size_t typed;
  *text = *own->lines++;
  if (!*text) own->choices = tl_lua_complete(own->L, "1 + tot", &typed);
  return *text ? TL_LINE_READ : TL_LINE_END;
}

static void a_host_starts_the_prompt_with_its_own_editor(void **state) {
  (void)state;
  for (int untrusted = 0; untrusted < 2; untrusted++) {
    lua_State *L = tl_lua_new(&(tl_lua_options){.untrusted = untrusted});
    typist own = {
        L, (const char *const[]){"local total = tl.range(3)", "result = total *", "2", NULL}, NULL};
    assert_ok(tl_lua_prompt(L, &(tl_lua_editor){type_next, NULL, &own}));
    assert_string_equal(own.choices, "total\n");
    assert_runs(L, "assert(result[3] == 6 and total == nil)");
    free(own.choices);
    lua_close(L);
  }
}

/* The linker sends the library's calls of these here. */
static size_t allocations;
void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes),
    *__wrap_aligned_alloc(size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes) { return allocations++, __real_malloc(bytes); }
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return allocations++, __real_aligned_alloc(alignment, bytes);
}

static void *count_for_lua(void *context, void *block, size_t old_size, size_t new_size) {
  (void)context, (void)old_size;
  allocations += new_size != 0;
  return new_size ? realloc(block, new_size) : (free(block), NULL);
}

static void a_steady_loop_of_in_place_ops_allocates_nothing(void **state) {
  (void)state;
  lua_State *L = lua_newstate(count_for_lua, NULL);
  luaL_openlibs(L);
  luaL_requiref(L, "tl", luaopen_tlua, true);
  assert_runs(L, "local sizes = {}\n"
                 "for i, n in ipairs {4, 128, 50000} do\n"
                 "  sizes[i] = {tl.ones(2, n), tl.ones {n, dtype = 'float32'}, tl.ones(n, 2).T}\n"
                 "end\n"
                 "function steps()\n"
                 "  for _ = 1, 50 do for _, t in ipairs(sizes) do\n"
                 "    t[1]:mul_(0.5):add_(t[2]):sub_(t[3]):tanh_():clip_(0, 1):set(1, 1, 0)\n"
                 "    t[3]:assign(t[1])\n"
                 "  end end\n"
                 "end");
  size_t counts[3];
  for (int round = 0; round < 3; round++) {
    uint64_t buffers = tl_counters().allocations;
    allocations = 0;
    assert_ok(tl_lua_call(L, "steps", NULL, 0, NULL));
    counts[round] = allocations + tl_counters().allocations - buffers;
  }
  assert_int_equal(counts[2], 0);
  assert_runs(L, "tl.zeros(77777)");
  assert_true(allocations > 0);
  lua_close(L);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(tensors_pass_both_ways),
      TEST(a_failure_is_a_status_with_its_cause),
      TEST(a_hosts_function_takes_and_gives_tensors),
      TEST(a_script_that_keeps_a_loan_gets_errors),
      TEST(revoking_copies_nothing_for_dead_temporaries),
      TEST(a_host_starts_the_prompt_with_its_own_editor),
      TEST(a_steady_loop_of_in_place_ops_allocates_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
