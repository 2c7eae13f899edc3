// Shared memory. Each byte remembers who last wrote and read it, and when, which shows both reads
// of bytes that this block never wrote and pairs of threads with no barrier between them.
#include "ptx/machine.h"

enum { SEVERAL = UINT16_MAX };

// The accesses of one kind that no barrier has yet separated from what comes next.
typedef struct {
  uint64_t time;
  uint16_t thread; // Or SEVERAL.
  uint16_t warp;   // Or SEVERAL.
  bool is_atomic;
} Touch;

struct SharedByte {
  Touch write;
  Touch read;
};

// Time never goes back, so no block has to clear what the last one left.
static uint64_t now;

uint64_t shared_time_advance(void) { return ++now; }

void shared_array_create(SharedArray *array) {
  size_t size = array->is_dynamic ? MAX_SHARED_BYTES : array->variable.size;
  array->bytes = zeroed(size);
  array->shadow = zeroed(size * sizeof *array->shadow);
}

static bool is_concurrent(const Touch *earlier, const Touch *touch, const Warp *warp) {
  if (earlier->time < warp->block->barrier_at || earlier->thread == touch->thread) return false;
  return earlier->warp != touch->warp || earlier->time >= warp->synchronised_at;
}

static void add_touch(Touch *earlier, Touch touch, const Warp *warp) {
  if (is_concurrent(earlier, &touch, warp)) {
    touch.thread = SEVERAL;
    if (earlier->warp != touch.warp) touch.warp = SEVERAL;
  }
  *earlier = touch;
}

static const char *touch_byte(SharedByte *byte, Touch touch, Access access, const Warp *warp) {
  bool both_atomic = touch.is_atomic && byte->write.is_atomic;
  if (!both_atomic && is_concurrent(&byte->write, &touch, warp))
    return "races with another thread's write to shared memory: a barrier is missing";
  if (access != ACCESS_READ && is_concurrent(&byte->read, &touch, warp))
    return "races with another thread's read of shared memory: a barrier is missing";
  if (access != ACCESS_WRITE && byte->write.time < warp->block->started_at)
    return "takes unwritten bytes of shared memory, or a barrier is missing";
  add_touch(access == ACCESS_READ ? &byte->read : &byte->write, touch, warp);
  return NULL;
}

const char *shared_range(const Warp *warp, Mask lane, uint64_t address, uint32_t size,
                         Access access, uint8_t **bytes) {
  const Launch *launch = warp->block->launch;
  uint64_t slot = (address - SHARED_WINDOW) >> SHARED_SLOT_BITS;
  if (slot >= launch->program->shared_count) return "is out of bounds of shared memory";
  const SharedArray *array = &launch->program->shared[slot];
  uint64_t offset = address - array->variable.address;
  uint64_t limit = array->is_dynamic ? launch->dynamic_shared_bytes : array->variable.size;
  if (offset >= limit || size > limit - offset) return "is out of bounds of its shared array";
  Touch touch = {now, warp->index * WARP_SIZE + lane, warp->index, access == ACCESS_ATOMIC};
  for (uint32_t index = 0; index < size; index++) {
    const char *problem = touch_byte(&array->shadow[offset + index], touch, access, warp);
    if (problem) return problem;
  }
  *bytes = array->bytes + offset;
  return NULL;
}
