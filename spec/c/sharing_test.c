/* Many states on many threads, with tensors shared among them. CI runs this under ThreadSanitizer.
 */
#include "lua_support.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, COLUMNS = 20000, ROUNDS = 15 };

static int count_threads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  while (tasks && readdir(tasks)) count++;
  if (tasks) closedir(tasks);
  return count;
}

static void one_thread_starts_no_others(void **state) {
  (void)state;
  int before = count_threads();
  lua_State *L = tl_lua_new(NULL);
  assert_ok(tl_set_threads(1));
  assert_runs(L, "tl.rand(1 << 20):exp():sum()");
  assert_int_equal(count_threads(), before);
  assert_ok(tl_set_threads(3));
  assert_runs(L, "tl.rand(1 << 20):exp():sum()");
  assert_true(count_threads() >= before + 2);
  lua_close(L);
}

typedef struct {
  pthread_t thread;
  int row;
  tl_tensor *weights, *totals;
  char failure[256];
} worker;

static void keep(void *out, const void *const *in, size_t count, void *context) {
  (void)context;
  memmove(out, in[0], count * sizeof(double));
}

/* A state of its own reads all of one shared tensor, and writes its own row of another. */
static tl_status run_round(const worker *own, int round) {
  static const char script[] = "function work(weights, totals, row, loan)\n"
                               "  local mine = totals[math.tointeger(row:item())]\n"
                               "  local stale = loan * 2\n"
                               "  loan:assign(weights:flip())\n"
                               "  mine:add_((loan:flip() + weights) / 2 + stale)\n"
                               "  mine:assign(mine:flip()):assign(mine:flip())\n"
                               "end";
  double *memory = calloc(COLUMNS, sizeof *memory);
  tl_ref ref = tl_ref_of(memory, &(tl_shape){1, {COLUMNS}}, FLOAT64);
  tl_tensor *arguments[] = {own->weights, own->totals, NULL, NULL};
  lua_State *L = tl_lua_new(&(tl_lua_options){.untrusted = round % 2});
  bool failed = !L || tl_full(&(tl_shape){0}, tl_integer(own->row + 1), FLOAT64, &arguments[2]) ||
                tl_lend(&ref, &arguments[3]) || tl_lua_run(L, script) ||
                tl_lua_call(L, "work", arguments, 4, NULL) || tl_lua_revoke(L, arguments[3]);
  tl_release(arguments[2]);
  tl_release(arguments[3]);
  if (L) lua_close(L);
  free(memory);
  return failed ? TL_INVALID : TL_OK;
}

static void *work(void *context) {
  worker *own = context;
  char name[32];
  snprintf(name, sizeof name, "keep%d", own->row);
  tl_status status = tl_register_op(
      &(tl_op_definition){name, NULL, 1, {[TL_FLOAT64] = {keep, NULL}}, NULL, NULL}, NULL);
  for (int round = 0; round < ROUNDS && !status; round++) status = run_round(own, round);
  if (status) snprintf(own->failure, sizeof own->failure, "%s", tl_last_error());
  tl_release(own->weights);
  return NULL;
}

/* The child has none of the other threads, whatever they held when it was made. */
static bool works_in_a_child(void) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    double number = 1;
    tl_ref ref = tl_ref_of(&number, &(tl_shape){0}, FLOAT64);
    tl_tensor *loan;
    lua_State *L = tl_lua_new(NULL);
    _exit(!L || tl_lend(&ref, &loan) ||
          tl_lua_run(L, "assert((tl.ones(1 << 18) + 1):sum() == 1 << 19)"));
  }
  return waitpid(child, &status, 0) == child && status == 0;
}

static void states_on_threads_share_tensors(void **state) {
  (void)state;
  worker workers[THREADS];
  tl_tensor *weights = ramp(COLUMNS), *totals;
  assert_ok(tl_full(&(tl_shape){2, {THREADS, COLUMNS}}, tl_real(0), FLOAT64, &totals));
  assert_ok(tl_share(weights));
  assert_ok(tl_share(totals));
  for (int row = 0; row < THREADS; row++) {
    workers[row] = (worker){.row = row, .weights = tl_retain(weights), .totals = totals};
    assert_int_equal(pthread_create(&workers[row].thread, NULL, work, &workers[row]), 0);
  }
  tl_release(weights);
  /* A sanitizer's own locks do not survive a fork among running threads. */
  for (int i = 0; i < 5 && !getenv("TLUA_SANITIZED"); i++) assert_true(works_in_a_child());
  for (int row = 0; row < THREADS; row++) pthread_join(workers[row].thread, NULL);
  for (int row = 0; row < THREADS; row++) {
    assert_string_equal(workers[row].failure, "");
    assert_true(number_at(totals, row * COLUMNS + 7) == 7 * ROUNDS);
  }
  assert_true(works_in_a_child());
  tl_release(totals);
}

typedef struct {
  pthread_t thread;
  lua_State *L;
  const char *script;
  tl_status status;
} errand;

static void *run_errand(void *context) {
  errand *own = context;
  own->status = tl_lua_run(own->L, own->script);
  return NULL;
}

/* Each state has two loans of one channel of an image, and runs on a thread that made neither. */
static void loans_can_go_to_other_threads(void **state) {
  (void)state;
  static double image[COLUMNS][THREADS];
  tl_ref whole = tl_ref_row_major(image, COLUMNS, THREADS, THREADS, FLOAT64);
  errand errands[THREADS];
  tl_tensor *loans[THREADS][2];
  for (int i = 0; i < THREADS; i++) {
    tl_ref channel = tl_ref_select(whole, 1, i);
    errands[i] = (errand){
        .L = tl_lua_new(NULL),
        .script =
            "for i = 1, 20 do a:fill(i) local y = a + 1 b:fill(100) assert(y[1] == i + 1) end"};
    for (int j = 0; j < 2; j++) {
      assert_ok(tl_lend(&channel, &loans[i][j]));
      assert_ok(tl_lua_set(errands[i].L, j ? "a" : "b", loans[i][j]));
    }
    assert_int_equal(pthread_create(&errands[i].thread, NULL, run_errand, &errands[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) {
    pthread_join(errands[i].thread, NULL);
    assert_ok(errands[i].status);
    lua_close(errands[i].L);
    tl_release(loans[i][0]), tl_release(loans[i][1]);
  }
}

static void sharing_keeps_earlier_results_right(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(COLUMNS), *before = mapped("add", tl_of(tensor), REAL(1));
  assert_ok(tl_share(tensor));
  tl_tensor *after = mapped("add", tl_of(tensor), REAL(2));
  assert_false(tl_is_pending(after));
  assert_ok(tl_assign(tensor, REAL(0)));
  assert_true(number_at(before, 7) == 8 && number_at(after, 7) == 9);
  tl_release(after), tl_release(before), tl_release(tensor);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(one_thread_starts_no_others), TEST(states_on_threads_share_tensors),
      TEST(loans_can_go_to_other_threads), TEST(sharing_keeps_earlier_results_right)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
