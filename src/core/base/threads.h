/* The one thread pool. Workers start on first need, and spin only briefly before they sleep. */
#ifndef TL_BASE_THREADS_H
#define TL_BASE_THREADS_H

#include "base/error.h"

/* One thread's part in a job. No two at once have the same thread number. */
typedef struct {
  int thread;
  int64_t begin, end; /* the items to do now */
  int shares_done;
  bool is_alone;
} tl_turn;

/* Does items until there are none left to take. It starts with some. */
typedef void tl_task(const void *context, tl_turn *turn);

bool tl_take_items(tl_turn *turn);

/* How many threads are worth using on work of about this many nanoseconds. */
int tl_threads_for(double nanoseconds);

/* Runs a task on every item below `count`, on up to `threads` threads, the caller's among them.
 * While the pool serves another caller, this one does all its work itself. */
void tl_parallel(int threads, int64_t count, tl_task *task, const void *context);

int tl_thread_limit(void);
void tl_set_thread_limit(int count);

#endif
