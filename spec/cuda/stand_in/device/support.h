// What every part of the stand-in shares: the driver's declarations, the counters, the list of
// faults and host memory. All of it is guarded by the driver's one lock.
#ifndef STAND_IN_SUPPORT_H
#define STAND_IN_SUPPORT_H

#include "stand_in.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

enum { MESSAGE_SIZE = 512 };

extern StandInCounters counters;

// Prints one line to stderr.
PRINTF_LIKE(1) void complain(const char *format, ...);

// Prints one line to stderr, and keeps it for fault_message.
PRINTF_LIKE(1) void record_fault(const char *format, ...);
const char *fault_message(size_t index);

// These abort when the host has no memory: a test cannot go on without its bookkeeping.
__attribute__((returns_nonnull)) void *zeroed(size_t size);

// Makes room for one more item in an array that has only ever been sized by this function.
__attribute__((returns_nonnull)) void *with_room(void *items, size_t count, size_t item_size);

// Adds an item to such an array, and names it for assignment.
#define APPEND(items, count) \
  (*((items) = with_room(items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++]))

#endif
