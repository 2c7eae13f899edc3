/* The one thread pool. Workers start on first need, and spin only briefly before they sleep. */
#ifndef TL_BASE_THREADS_H
#define TL_BASE_THREADS_H

#include "base/error.h"

/* Does the items from `begin` up to `end`. No two calls at once have the same thread number. */
typedef void tl_task(const void *context, int thread, int64_t begin, int64_t end);

/* How many threads are worth using on work of about this many nanoseconds. */
int tl_threads_for(double nanoseconds);

/* Runs a task on every item below `count`, on up to `threads` threads, the caller's among them.
 * While the pool serves another caller, this one does all its work itself. */
void tl_parallel(int threads, int64_t count, tl_task *task, const void *context);

int tl_thread_limit(void);
void tl_set_thread_limit(int count);

#endif
