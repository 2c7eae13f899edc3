// Finds accesses from different streams that nothing orders.
//
// Every queued operation takes the next tick of one counter. A stream's clock holds, for each
// stream, the last tick that it has waited for. Work runs only while the host waits for it, so an
// access also precedes every operation that was queued after it ran.
#ifndef STAND_IN_ORDERING_H
#define STAND_IN_ORDERING_H

#include "device/support.h"

enum { MAX_STREAMS = 1024 };

// The operation that is running.
typedef struct {
  int device;
  int stream;
  uint64_t tick;
  uint64_t now;          // The last tick given to any operation.
  const uint64_t *clock; // Its stream's clock.
} Actor;

typedef struct {
  int stream;
  uint64_t tick;
  uint64_t ran_at;
} Visit;

// The last write to an allocation, and each stream's last read since.
typedef struct {
  Visit write;
  Visit *reads;
  size_t read_count;
} History;

// These add an access to the history. They return NULL, or words that say what it races with.
const char *history_read(History *history, const Actor *actor);
const char *history_write(History *history, const Actor *actor);

#endif
