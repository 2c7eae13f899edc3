// Device memory. Each allocation sits alone in a slot of addresses that the host cannot map and
// that is never used again, so a stray or stale address always misses.
#ifndef STAND_IN_MEMORY_H
#define STAND_IN_MEMORY_H

#include "device/ordering.h"

#define SLOT_BITS 36
#define MAX_ALLOCATION (UINT64_C(1) << (SLOT_BITS - 1))

typedef enum { FROM_DEVICE, FROM_POOL, FROM_MODULE } Origin;

typedef struct {
  uint64_t address;
  uint64_t size;
  int device;
  Origin origin;
  bool pending; // Its stream has not reached the allocation yet.
  bool retired; // The host has asked to free it.
  uint8_t *bytes;
  uint64_t *written; // A bit for each byte. Like `bytes`, it is made on first use.
  History history;
} Allocation;

Allocation *allocation_create(int device, uint64_t size, Origin origin);
void allocation_destroy(Allocation *allocation);

// The allocation in the slot of this address, which may still lie outside it, or NULL.
Allocation *allocation_near(uint64_t address);

// Visits every allocation. The visitor may destroy the one that it is given.
void allocations_visit(void (*visit)(Allocation *allocation, int device), int device);

static inline bool allocation_holds(const Allocation *allocation, uint64_t address, uint64_t size) {
  uint64_t offset = address - allocation->address;
  return offset < allocation->size && size <= allocation->size - offset;
}

// Gives a module's variable its bytes, all zero and all counted as written.
uint8_t *allocation_initialise(Allocation *allocation);

// The functions below return NULL, or words that say what is wrong with the access.

// Admits an operation to the allocation near an address, without looking at bounds.
const char *memory_open(const Actor *actor, uint64_t address, bool writes, Allocation **allocation);

// Checks a whole access, marks it if it writes, and finds its bytes.
const char *memory_range(const Actor *actor, uint64_t address, uint64_t size, bool writes,
                         uint8_t **bytes);

#endif
