// The counters, the list of faults and host memory.
#include "device/support.h"

#include <stdarg.h>
#include <stdio.h>

StandInCounters counters;

static char **faults;
static size_t fault_count;

void complain(const char *format, ...) {
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "CUDA stand-in: %s\n", message);
}

void record_fault(const char *format, ...) {
  char *message = zeroed(MESSAGE_SIZE);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, MESSAGE_SIZE, format, arguments);
  va_end(arguments);
  APPEND(faults, fault_count) = message;
  complain("%s", message);
}

const char *fault_message(size_t index) { return index < fault_count ? faults[index] : NULL; }

static void *required(void *memory) {
  if (memory) return memory;
  complain("the host is out of memory");
  abort();
}

void *zeroed(size_t size) { return required(calloc(size ? size : 1, 1)); }

// The capacity is implied: it doubles whenever the count reaches a power of two.
void *with_room(void *items, size_t count, size_t item_size) {
  if (count & (count - 1)) return items;
  return required(realloc(items, (count ? 2 * count : 1) * item_size));
}
