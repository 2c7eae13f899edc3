/* Each thread of a job has its own share of the items, the same from job to job so that its cache
 * stays useful, and takes from the others' once that is done. The caller therefore never waits for
 * a worker that is slow to wake: it waits only for those that joined while the job was open. */
#include "base/threads.h"
#include "base/machine.h"
#include "base/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <time.h>

enum {
  WORTH_A_THREAD_NS = 1500,
  SPIN_NS = 100 * 1000,
  PIECES_PER_SHARE = 8,
  SPINS_BEFORE_YIELD = 2000
};

typedef struct {
  alignas(64) atomic_int next_piece;
} share;

typedef struct {
  tl_task *task;
  const void *context;
  int64_t count;
  int threads, pieces_per_share;
} job;

static struct {
  alignas(64) atomic_uint ticket; /* odd while a job is open */
  job job;
  alignas(64) atomic_int joined;
  alignas(64) atomic_int sleepers;
  atomic_bool busy;
  int workers;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  share shares[TL_MAX_THREADS];
} pool;

static atomic_int thread_limit; /* 0 until it is set or first needed */

/* Also run in the child of a fork, which has none of the workers. */
static void reset_pool(void) {
  pthread_mutex_init(&pool.lock, NULL);
  pthread_cond_init(&pool.wake, NULL);
  pool.ticket = 0;
  pool.joined = pool.sleepers = pool.workers = 0;
  pool.busy = false;
}

__attribute__((constructor)) static void prepare_pool(void) {
  reset_pool();
  pthread_atfork(NULL, NULL, reset_pool);
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  __asm__ volatile("yield");
#endif
}

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool tl_take_items(tl_turn *turn) {
  const job *current = &pool.job;
  for (; !turn->is_alone && turn->shares_done < current->threads; turn->shares_done++) {
    int owner = (turn->thread + turn->shares_done) % current->threads;
    atomic_int *next = &pool.shares[owner].next_piece;
    int piece = *next < current->pieces_per_share ? (*next)++ : current->pieces_per_share;
    if (piece >= current->pieces_per_share) continue;
    int64_t pieces = (int64_t)current->threads * current->pieces_per_share;
    int64_t index = (int64_t)owner * current->pieces_per_share + piece;
    turn->begin = tl_part_start(current->count, pieces, index);
    turn->end = tl_part_start(current->count, pieces, index + 1);
    return true;
  }
  return false;
}

static void work(int thread) {
  tl_turn turn = {.thread = thread};
  if (tl_take_items(&turn)) pool.job.task(pool.job.context, &turn);
}

static bool is_new_job(unsigned ticket, unsigned seen) { return ticket % 2 && ticket != seen; }

static void sleep_while(unsigned ticket) {
  pthread_mutex_lock(&pool.lock);
  pool.sleepers++;
  while (pool.ticket == ticket) pthread_cond_wait(&pool.wake, &pool.lock);
  pool.sleepers--;
  pthread_mutex_unlock(&pool.lock);
}

static unsigned await_job(unsigned seen, int64_t spin_ns) {
  int64_t deadline = now_ns() + spin_ns;
  for (unsigned spins = 1;; spins++) {
    unsigned ticket = pool.ticket;
    if (is_new_job(ticket, seen)) return ticket;
    relax();
    if (spins % 64 || now_ns() < deadline) continue;
    sleep_while(ticket);
    deadline = now_ns() + spin_ns;
  }
}

/* A job that is still open after a worker has counted itself in cannot end before that worker has
 * left, so the worker may read it. */
static void *serve(void *own_share) {
  int thread = (int)((share *)own_share - pool.shares);
  for (unsigned seen = 0;;) {
    seen = await_job(seen, thread < thread_limit ? SPIN_NS : 0);
    pool.joined++;
    if (pool.ticket == seen && thread < pool.job.threads) work(thread);
    pool.joined--;
  }
  return NULL;
}

/* Workers block every signal, so that the host's handlers run on the host's threads. */
static void start_workers(int count) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  for (pthread_t worker; pool.workers < count; pool.workers++) {
    if (pthread_create(&worker, NULL, serve, &pool.shares[pool.workers + 1]) != 0) break;
    pthread_detach(worker);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void open_job(job next) {
  if (pool.workers < next.threads - 1) start_workers(next.threads - 1);
  for (int i = 0; i < next.threads; i++)
    atomic_store_explicit(&pool.shares[i].next_piece, 0, memory_order_relaxed);
  pool.job = next;
  pool.ticket++;
  if (!pool.sleepers) return;
  pthread_mutex_lock(&pool.lock);
  pthread_cond_broadcast(&pool.wake);
  pthread_mutex_unlock(&pool.lock);
}

static void close_job(void) {
  pool.ticket++;
  for (int64_t spins = 0; pool.joined; spins++) {
    if (spins < SPINS_BEFORE_YIELD)
      relax();
    else
      sched_yield();
  }
}

void tl_parallel(int threads, int64_t count, tl_task *task, const void *context) {
  threads = (int)tl_min(threads, count);
  if (threads < 2 || atomic_exchange(&pool.busy, true)) {
    task(context, &(tl_turn){.end = count, .is_alone = true});
    return;
  }
  open_job((job){task, context, count, threads, (int)tl_min(PIECES_PER_SHARE, count / threads)});
  work(0);
  close_job();
  atomic_store_explicit(&pool.busy, false, memory_order_release);
}

int tl_threads_for(double nanoseconds) {
  double worth = nanoseconds / WORTH_A_THREAD_NS;
  if (worth < 2) return 1;
  int limit = tl_thread_limit();
  return worth < limit ? (int)worth : limit;
}

int tl_thread_limit(void) {
  if (!thread_limit) thread_limit = (int)tl_min(tl_machine_cores(), TL_MAX_THREADS);
  return thread_limit;
}

void tl_set_thread_limit(int count) { thread_limit = count; }
