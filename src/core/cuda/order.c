/* Work on one stream needs no driver call to order it. Across streams, an event is recorded only
 * when a block is found to have been used on another since the last wait for that one. */
#include "cuda/order.h"

static _Thread_local uint8_t current_slots[TL_MAX_GPUS];

tl_stream *tl_stream_of(tl_gpu *gpu) { return &gpu->streams[current_slots[gpu->device - TL_CUDA]]; }

tl_stream *tl_swap_stream(tl_stream *stream) {
  tl_gpu *gpu = stream->gpu;
  tl_stream *before = tl_stream_of(gpu);
  /* The host may have written its memory on the outgoing stream. */
  if (gpu->hosts_blocks && tl_enter(gpu) == TL_OK)
    tl_leave(gpu, tl_use(before, &gpu->hosts_memory, true));
  current_slots[gpu->device - TL_CUDA] = (uint8_t)stream->slot;
  return before;
}

static bool follows(const tl_stream *stream, int slot, uint64_t tick) {
  return slot == stream->slot || tick <= stream->waited[slot] ||
         tick <= stream->gpu->streams[slot].drained;
}

/* A wait is for the event as it was last recorded, so one event serves again and again. */
static tl_status hold_back(tl_gpu *gpu, CUstream later, CUstream earlier) {
  if (!gpu->marker) TL_TRY(TL_DRIVE(gpu, cuEventCreate, &gpu->marker, CU_EVENT_DISABLE_TIMING));
  TL_TRY(TL_DRIVE(gpu, cuEventRecord, gpu->marker, earlier));
  return TL_DRIVE(gpu, cuStreamWaitEvent, later, gpu->marker, 0);
}

static tl_status follow(tl_stream *stream, int slot, uint64_t tick) {
  tl_gpu *gpu = stream->gpu;
  if (follows(stream, slot, tick)) return TL_OK;
  TL_TRY(hold_back(gpu, stream->handle, gpu->streams[slot].handle));
  stream->waited[slot] = gpu->tick;
  return TL_OK;
}

bool tl_is_ready_for(const tl_stream *stream, const tl_block *block) {
  for (uint64_t rest = block->readers; rest; rest &= rest - 1)
    if (!follows(stream, __builtin_ctzll(rest), block->read)) return false;
  return follows(stream, block->writer, block->written);
}

tl_status tl_use(tl_stream *stream, tl_block *block, bool writes) {
  if (!block->capacity) block = &stream->gpu->hosts_memory;
  TL_TRY(follow(stream, block->writer, block->written));
  for (uint64_t rest = writes ? block->readers : 0; rest; rest &= rest - 1)
    TL_TRY(follow(stream, __builtin_ctzll(rest), block->read));
  stream->used = ++stream->gpu->tick;
  if (writes) {
    block->writer = stream->slot;
    block->written = stream->used;
    block->readers = 0;
  } else {
    block->readers |= (uint64_t)1 << stream->slot;
    block->read = stream->used;
  }
  return TL_OK;
}

tl_status tl_drain(tl_stream *stream) {
  uint64_t tick = stream->gpu->tick;
  TL_TRY(tl_await(stream->gpu, stream->handle, NULL));
  if (tick > stream->drained) stream->drained = tick;
  return TL_OK;
}

static tl_status drain_slots(tl_gpu *gpu, uint64_t slots) {
  for (; slots; slots &= slots - 1) {
    tl_stream *stream = &gpu->streams[__builtin_ctzll(slots)];
    if (stream->used > stream->drained) TL_TRY(tl_drain(stream));
  }
  return TL_OK;
}

tl_status tl_drain_hosts_memory(tl_gpu *gpu) {
  return drain_slots(gpu, gpu->hosts_memory.readers | (uint64_t)1 << gpu->hosts_memory.writer);
}

tl_status tl_drain_all(tl_gpu *gpu) { return drain_slots(gpu, UINT64_MAX); }

tl_status tl_gpu_claim(const tl_storage *storage, bool writes) {
  tl_gpu *gpu = tl_opened_gpu(storage->device);
  TL_TRY(tl_enter(gpu));
  return tl_leave(gpu, tl_use(tl_stream_of(gpu), storage->block, writes));
}

tl_status tl_gpu_join(tl_device device, void *handle, bool goes_after) {
  tl_gpu *gpu;
  TL_TRY(tl_enter_device(device, &gpu));
  CUstream own = tl_stream_of(gpu)->handle;
  if (own == handle) return tl_leave(gpu, TL_OK);
  return tl_leave(gpu, goes_after ? hold_back(gpu, handle, own) : hold_back(gpu, own, handle));
}

tl_status tl_sync(void) {
  for (tl_device device = TL_CUDA; device < TL_CUDA + TL_MAX_GPUS && !tl_cuda_is_forked();
       device++) {
    tl_gpu *gpu = tl_opened_gpu(device);
    if (!gpu) continue;
    TL_TRY(tl_enter(gpu));
    TL_TRY(tl_leave(gpu, tl_drain_all(gpu)));
  }
  return TL_OK;
}
