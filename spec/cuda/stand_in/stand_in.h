// What a test can ask of the stand-in driver, beyond the driver API. These calls are thread-safe,
// need no cuInit, and neither count as driver calls nor run queued work.
#ifndef STAND_IN_H
#define STAND_IN_H

#include <stddef.h>
#include <stdint.h>

// Sectors and bytes count kernels' global accesses, except to a module's own tables. A sector is
// 32 bytes, and counts once for each warp-level access that touches it. `live_bytes` and `queued`
// are levels; the rest only grow.
// clang-format off
#define STAND_IN_COUNTERS(X) \
  X(launches) X(module_loads) X(driver_calls) X(synchronises) X(bytes_to_host) X(bytes_to_device) \
  X(load_sectors) X(store_sectors) X(load_bytes) X(store_bytes) X(live_bytes) X(allocations) \
  X(queued) X(gemms)
// clang-format on

typedef struct {
#define FIELD(name) uint64_t name;
  STAND_IN_COUNTERS(FIELD)
#undef FIELD
} StandInCounters;

#pragma GCC visibility push(default)

StandInCounters stand_in_counters(void);

// The message of the fault with this index, or NULL past the last. It lasts as long as the process.
const char *stand_in_fault(size_t index);

// Sets the capacity of every device.
void stand_in_set_memory(uint64_t bytes);

// Succeeds and does nothing, in the place of a driver call that a test wants left out.
int stand_in_nothing(void);

#pragma GCC visibility pop

#endif
