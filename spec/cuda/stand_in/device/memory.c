// Keeps the allocations, their bytes, and the record of which bytes have been written.
#include "device/memory.h"

#include <sys/mman.h>

enum {
  FIRST_SLOT = 1 << 14,
  // Leaves room to catch negative offsets, and gives no more alignment than the driver promises.
  MARGIN = (1 << 30) + 256,
  LAZY_SIZE = 1 << 20,
};

static Allocation **slots;
static size_t slot_count;

// Large blocks cost only the pages that are touched, even under a sanitizer's allocator.
static void *lazy_zeroed(size_t size) {
  if (size < LAZY_SIZE) return zeroed(size);
  void *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory != MAP_FAILED) return memory;
  complain("the host cannot map %zu bytes", size);
  abort();
}

static void lazy_free(void *memory, size_t size) {
  if (size < LAZY_SIZE)
    free(memory);
  else if (memory)
    munmap(memory, size);
}

static size_t shadow_size(const Allocation *allocation) {
  return (allocation->size + 63) / 64 * sizeof(uint64_t);
}

static void make_bytes(Allocation *allocation) {
  if (allocation->bytes) return;
  allocation->bytes = lazy_zeroed(allocation->size);
  allocation->written = lazy_zeroed(shadow_size(allocation));
}

static uint64_t slot_of(uint64_t address) { return (address >> SLOT_BITS) - FIRST_SLOT; }

Allocation *allocation_create(int device, uint64_t size, Origin origin) {
  Allocation *allocation = zeroed(sizeof *allocation);
  uint64_t address = ((uint64_t)(FIRST_SLOT + slot_count) << SLOT_BITS) + MARGIN;
  *allocation = (Allocation){.address = address, .size = size, .device = device, .origin = origin};
  APPEND(slots, slot_count) = allocation;
  return allocation;
}

void allocation_destroy(Allocation *allocation) {
  slots[slot_of(allocation->address)] = NULL;
  lazy_free(allocation->bytes, allocation->size);
  lazy_free(allocation->written, shadow_size(allocation));
  free(allocation->history.reads);
  free(allocation);
}

Allocation *allocation_near(uint64_t address) {
  return slot_of(address) < slot_count ? slots[slot_of(address)] : NULL;
}

void allocations_visit(void (*visit)(Allocation *allocation, int device), int device) {
  for (size_t slot = 0; slot < slot_count; slot++)
    if (slots[slot]) visit(slots[slot], device);
}

uint8_t *allocation_initialise(Allocation *allocation) {
  make_bytes(allocation);
  memset(allocation->written, 0xff, shadow_size(allocation));
  return allocation->bytes;
}

const char *memory_open(const Actor *actor, uint64_t address, bool writes,
                        Allocation **allocation) {
  if (slot_of(address) >= slot_count) return "is out of bounds of all device memory";
  Allocation *found = *allocation = allocation_near(address);
  if (!found) return "is in freed memory";
  if (found->device != actor->device) return "is in another device's memory";
  if (found->pending) return "races with its allocation on another stream";
  make_bytes(found);
  return writes ? history_write(&found->history, actor) : history_read(&found->history, actor);
}

// The bits of one word of the shadow that stand for bytes from `start` up to `end`.
static uint64_t bits_within(uint64_t word, uint64_t start, uint64_t end) {
  uint64_t bits = UINT64_MAX;
  if (word == start / 64) bits &= UINT64_MAX << (start % 64);
  if (word == end / 64) bits &= ~(UINT64_MAX << (end % 64));
  return bits;
}

const char *memory_range(const Actor *actor, uint64_t address, uint64_t size, bool writes,
                         uint8_t **bytes) {
  Allocation *allocation = NULL;
  const char *problem = memory_open(actor, address, writes, &allocation);
  if (problem) return problem;
  if (!allocation_holds(allocation, address, size)) return "is out of bounds";
  uint64_t start = address - allocation->address, end = start + size;
  for (uint64_t word = start / 64; word * 64 < end; word++) {
    uint64_t bits = bits_within(word, start, end);
    if (writes) allocation->written[word] |= bits;
    if (bits & ~allocation->written[word]) return "takes unwritten bytes";
  }
  *bytes = allocation->bytes + start;
  return NULL;
}
