// The one lock, the checks that every call starts with, and the calls that tests make.
#include "driver/driver.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUresult refusal;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void keep_lock_across_forks(void) {
  pthread_atfork(take_lock, drop_lock, drop_lock);
}

bool enter(Need need) {
  take_lock();
  counters.driver_calls++;
  refusal = need >= NEEDS_INITIALISATION ? initialisation_status() : CUDA_SUCCESS;
  if (!refusal && need >= NEEDS_CONTEXT && !current_context()) refusal = CUDA_ERROR_INVALID_CONTEXT;
  if (!refusal && need >= NEEDS_USABLE_CONTEXT) refusal = check_context(current_context());
  return !refusal;
}

CUresult leave(CUresult status) {
  drop_lock();
  return status;
}

CUresult leave_refused(void) { return leave(refusal); }

StandInCounters stand_in_counters(void) {
  take_lock();
  StandInCounters copy = counters;
  drop_lock();
  return copy;
}

const char *stand_in_fault(size_t index) {
  take_lock();
  const char *message = fault_message(index);
  drop_lock();
  return message;
}

void stand_in_set_memory(uint64_t bytes) {
  take_lock();
  device_capacity = bytes;
  drop_lock();
}

int stand_in_nothing(void) { return CUDA_SUCCESS; }
