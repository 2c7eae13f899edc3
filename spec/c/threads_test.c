/* Checks that a host may use the engine from several threads at once, and on both sides of a fork.
 * cmocka's assertions serve one thread, so the others only report whether they were right. */
#include "support.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOSTS = 4, ROUNDS = 60, POOL = 3, LARGE = 300000, SECONDS_BEFORE_A_HANG = 120 };

/* Sums scale * k over k below the length, after a write to the pending product's operand. */
static bool sums_rightly(int64_t length, int64_t scale) {
  tl_tensor *x = NULL, *scaled = NULL, *sum = NULL;
  tl_scalar total;
  bool failed = tl_sequence(tl_integer(0), tl_integer(1), length, FLOAT64, &x) || tl_eval(x) ||
                tl_map(tl_op_named("mul"), OPERANDS(tl_of(x), REAL(scale)), &scaled) ||
                tl_assign(x, REAL(-1)) ||
                tl_reduce(TL_SUM, scaled, (tl_over){TL_ALL_AXES, false}, &sum) ||
                tl_item(sum, &total);
  tl_release(x), tl_release(scaled), tl_release(sum);
  int64_t expected = scale * length * (length - 1) / 2;
  return !failed && total.real == (double)expected;
}

typedef struct {
  pthread_t thread;
  pthread_barrier_t *all_failed;
  int number, right_rounds;
  bool kept_its_message;
} host;

static void *run_host(void *argument) {
  static const int64_t lengths[] = {10, 5000, LARGE};
  host *self = argument;
  char name[32];
  tl_dtype dtype;
  snprintf(name, sizeof name, "host%d", self->number);
  tl_status status = tl_dtype_named(name, &dtype);
  pthread_barrier_wait(self->all_failed);
  for (int round = 0; round < ROUNDS; round++)
    self->right_rounds += sums_rightly(lengths[round % COUNT(lengths)], round + self->number);
  self->kept_its_message = status == TL_INVALID && strstr(tl_last_error(), name);
  return NULL;
}

static void host_threads_share_neither_values_nor_messages(void **state) {
  (void)state;
  host hosts[HOSTS];
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, HOSTS);
  for (int i = 0; i < HOSTS; i++) {
    hosts[i] = (host){.all_failed = &barrier, .number = i};
    assert_int_equal(pthread_create(&hosts[i].thread, NULL, run_host, &hosts[i]), 0);
  }
  for (int i = 0; i < HOSTS; i++) pthread_join(hosts[i].thread, NULL);
  pthread_barrier_destroy(&barrier);
  for (int i = 0; i < HOSTS; i++) {
    assert_int_equal(hosts[i].right_rounds, ROUNDS);
    assert_true(hosts[i].kept_its_message);
  }
}

static void *add_one_and_release(void *tensor) {
  tl_tensor *sum = NULL;
  tl_map(tl_op_named("add"), OPERANDS(tl_of(tensor), REAL(1)), &sum);
  tl_release(tensor);
  return sum;
}

static void a_tensor_outlives_the_thread_that_made_it(void **state) {
  (void)state;
  for (int64_t length = 3; length <= LARGE; length *= 10) {
    pthread_t thread;
    void *sum;
    assert_int_equal(pthread_create(&thread, NULL, add_one_and_release, ramp(length)), 0);
    pthread_join(thread, &sum);
    assert_non_null(sum);
    assert_true(number_at(sum, length - 1) == (double)length);
    tl_release(sum);
  }
}

static int threads_in_process(void) {
  glob_t tasks;
  if (glob("/proc/self/task/*", 0, NULL, &tasks) != 0) return 0;
  int count = (int)tasks.gl_pathc;
  globfree(&tasks);
  return count;
}

/* The parent's workers are not in the child, which has to start its own. */
static bool child_is_right(const tl_tensor *pending) {
  tl_scalar last;
  alarm(SECONDS_BEFORE_A_HANG);
  return tl_read(pending, LARGE - 1, 1, &last) == TL_OK && last.real == LARGE &&
         sums_rightly(LARGE, 3) && threads_in_process() >= POOL;
}

static void both_sides_of_a_fork_go_on(void **state) {
  (void)state;
#ifdef __SANITIZE_THREAD__
  skip(); /* ThreadSanitizer lets no such child start threads */
#endif
  tl_tensor *x = ramp(LARGE), *pending = mapped("add", tl_of(x), REAL(1));
  for (int round = 1; round <= 5; round++) {
    int status;
    assert_true(sums_rightly(LARGE, round));
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) _exit(!child_is_right(pending));
    assert_true(sums_rightly(LARGE, -round));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
  }
  tl_release(x), tl_release(pending);
}

int main(void) {
  if (tl_set_threads(POOL)) return 1;
  const struct CMUnitTest tests[] = {
      TEST(host_threads_share_neither_values_nor_messages),
      TEST(a_tensor_outlives_the_thread_that_made_it),
      TEST(both_sides_of_a_fork_go_on),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
