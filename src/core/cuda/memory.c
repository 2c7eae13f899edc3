/* Device memory: a free list for each size class, in front of the driver's pool. A block keeps its
 * record of uses on the list, so freeing and reusing one takes no driver call. */
#include "cuda/order.h"

#include <stdlib.h>

enum {
  FINE_FROM = 32 << 20, /* from here, a size class would waste too much */
  FINE_UNIT = 2 << 20,
  LEAST_CACHED =
      256 << 20, /* what the lists may hold beyond the live bytes, once a size is missed */
  BLOCKS_SCANNED = 16
};

/* Without the lists, a block has no slack in which a stray access could hide from a checker. */
static size_t capacity_for(const tl_gpu *gpu, size_t bytes) {
  if (!gpu->keeps_blocks) return bytes;
  return bytes < FINE_FROM ? tl_class_capacity(tl_size_class(bytes))
                           : (size_t)tl_round_up((int64_t)bytes, FINE_UNIT);
}

/* A block that another stream is still using would tie this one to it. */
static tl_block *take_free_block(tl_gpu *gpu, size_t capacity) {
  tl_block **link = &gpu->free_blocks[tl_size_class(capacity)];
  for (int scanned = 0; *link && scanned < BLOCKS_SCANNED; scanned++, link = &(*link)->next) {
    tl_block *block = *link;
    if (block->capacity != capacity || !tl_is_ready_for(tl_stream_of(gpu), block)) continue;
    *link = block->next;
    gpu->cached -= capacity;
    return block;
  }
  return NULL;
}

static void give_to_pool(tl_gpu *gpu, tl_block *block) {
  tl_stream *stream = &gpu->streams[block->writer];
  if (!stream->handle) stream = &gpu->streams[TL_DEFAULT_STREAM];
  if (tl_use(stream, block, true) == TL_OK) tl_cuda.cuMemFreeAsync(block->address, stream->handle);
  free(block);
}

static void empty_lists(tl_gpu *gpu) {
  for (tl_block **list = gpu->free_blocks; list < gpu->free_blocks + TL_SIZE_CLASSES; list++) {
    for (tl_block *block; (block = *list); give_to_pool(gpu, block)) *list = block->next;
  }
  gpu->cached = 0;
}

tl_status tl_trim_device(tl_gpu *gpu) {
  empty_lists(gpu);
  TL_TRY(tl_drain_all(gpu));
  return TL_DRIVE(gpu, cuMemPoolTrimTo, gpu->pool, 0);
}

static tl_status take_from_pool(tl_gpu *gpu, tl_block *block) {
  tl_stream *stream = tl_stream_of(gpu);
  TL_TRY(TL_DRIVE(gpu, cuMemAllocFromPoolAsync, &block->address, block->capacity, gpu->pool,
                  stream->handle));
  return tl_use(stream, block, true);
}

static tl_status new_block(tl_gpu *gpu, size_t capacity, tl_block **made) {
  tl_block *block = calloc(1, sizeof *block);
  if (!block) return tl_fail(TL_NO_MEMORY, "out of memory");
  block->capacity = capacity;
  if (gpu->cached > gpu->live + LEAST_CACHED) empty_lists(gpu);
  tl_status status = take_from_pool(gpu, block);
  if (status == TL_NO_MEMORY && (status = tl_trim_device(gpu)) == TL_OK)
    status = take_from_pool(gpu, block);
  if (status)
    free(block);
  else
    *made = block;
  if (status != TL_NO_MEMORY) return status;
  tl_cuda.cuMemPoolTrimTo(gpu->pool, 0); /* in case it kept what it could get */
  return tl_fail(status, "out of memory: %s has no room for %s more, with %s in use",
                 tl_device_name(gpu->device), tl_bytes_text(capacity).text,
                 tl_bytes_text(gpu->live).text);
}

tl_status tl_gpu_allocate(tl_storage *storage) {
  tl_gpu *gpu = tl_opened_gpu(storage->device);
  size_t capacity = capacity_for(gpu, storage->bytes);
  if (tl_cuda_is_forked()) return tl_load_cuda();
  pthread_mutex_lock(&gpu->lock);
  tl_block *block = take_free_block(gpu, capacity);
  pthread_mutex_unlock(&gpu->lock);
  if (!block) {
    TL_TRY(tl_enter(gpu));
    tl_status status = tl_leave(gpu, new_block(gpu, capacity, &block));
    if (!block) return status;
  }
  size_t live = atomic_fetch_add(&gpu->live, storage->bytes) + storage->bytes;
  if (live > gpu->peak) gpu->peak = live;
  tl_gpu_live += storage->bytes;
  storage->block = block;
  storage->data = (char *)(uintptr_t)block->address;
  return TL_OK;
}

static bool is_on(tl_gpu *gpu, const char *address) {
  int ordinal;
  return tl_cuda.cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                       (uintptr_t)address) == CUDA_SUCCESS &&
         ordinal == gpu->device - TL_CUDA;
}

static tl_status adopt(tl_gpu *gpu, tl_storage *storage) {
  if (!is_on(gpu, storage->data) || !is_on(gpu, storage->data + storage->bytes - 1))
    return tl_invalid("the %zu bytes at %p are not memory of %s", storage->bytes,
                      (void *)storage->data, tl_device_name(gpu->device));
  storage->block = calloc(1, sizeof *storage->block);
  if (!storage->block) return tl_fail(TL_NO_MEMORY, "out of memory");
  storage->block->address = (uintptr_t)storage->data;
  gpu->hosts_blocks++;
  return tl_use(tl_stream_of(gpu), storage->block, true);
}

tl_status tl_gpu_adopt(tl_storage *storage) {
  tl_gpu *gpu = tl_opened_gpu(storage->device);
  TL_TRY(tl_enter(gpu));
  return tl_leave(gpu, adopt(gpu, storage));
}

static void keep(tl_gpu *gpu, tl_block *block) {
  tl_block **list = &gpu->free_blocks[tl_size_class(block->capacity)];
  pthread_mutex_lock(&gpu->lock);
  block->next = *list;
  *list = block;
  gpu->cached += block->capacity;
  pthread_mutex_unlock(&gpu->lock);
}

/* The host gets its memory back only once the work on it has ended. */
static void let_go(tl_gpu *gpu, tl_block *block) {
  if (tl_enter(gpu)) {
    free(block);
    return;
  }
  if (block->capacity) {
    give_to_pool(gpu, block);
  } else {
    tl_drain_hosts_memory(gpu);
    free(block);
  }
  tl_leave(gpu, TL_OK);
}

void tl_gpu_free(tl_storage *storage) {
  tl_gpu *gpu = tl_opened_gpu(storage->device);
  tl_block *block = storage->block;
  storage->block = NULL;
  if (block->capacity) {
    gpu->live -= storage->bytes;
    tl_gpu_live -= storage->bytes;
  } else {
    gpu->hosts_blocks--;
  }
  if (block->capacity && gpu->keeps_blocks && !tl_cuda_is_forked())
    keep(gpu, block);
  else
    let_go(gpu, block);
}

tl_status tl_cuda_trim(tl_device device) {
  tl_gpu *gpu;
  TL_TRY(tl_enter_device(device, &gpu));
  return tl_leave(gpu, tl_trim_device(gpu));
}
