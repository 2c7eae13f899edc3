// Streams as queues of operations, none of which runs until something waits for it.
#ifndef STAND_IN_QUEUE_H
#define STAND_IN_QUEUE_H

#include "driver/driver.h"

// The first member of each kind of queued work. The queue frees it after it has had its turn.
typedef struct Operation {
  // Skipped once the context has faulted. May be NULL.
  CUresult (*run)(struct Operation *operation, const Actor *actor);
  // Never skipped. May be NULL.
  void (*finish)(struct Operation *operation, Stream *stream);
  struct Operation *next;
  uint64_t tick;
} Operation;

struct Stream {
  Context *context;
  int index;
  bool is_blocking; // It is ordered with the legacy stream.
  bool is_destroyed;
  int polls;
  Operation *first, *last;
  uint64_t clock[MAX_STREAMS];
};

// A point in a stream, shared by the event and the operations that refer to it.
typedef struct {
  int references;
  Stream *stream; // NULL once the stream has reached it.
  int polls;
  double milliseconds;
  int clock_size;
  uint64_t *clock;
} Marker;

// Returns NULL if there are too many.
Stream *stream_create(Context *context, bool is_blocking);

// The stream of the current context that a handle names, or NULL.
Stream *stream_named(CUstream handle);

void stream_submit(Stream *stream, Operation *operation);
Marker *stream_mark(Stream *stream);
void stream_wait(Stream *stream, Marker *marker);
void stream_drain(Stream *stream);
void context_drain(const Context *context);

void marker_reach(Marker *marker);
void marker_release(Marker *marker);

// Counts a query of unfinished work. Returns true when it is time for the work to run.
bool has_polled_enough(int *polls);

#endif
