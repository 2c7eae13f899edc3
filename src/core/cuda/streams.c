/* The streams and events that scripts and hosts hold. */
#include "cuda/order.h"

#include <stdlib.h>

/* One of tlua's own streams stays in its slot, with any work still queued, for the next user. */
static tl_status find_slot(tl_gpu *gpu, bool wants_handle, tl_stream **found) {
  *found = NULL;
  for (tl_stream *stream = gpu->streams; stream < gpu->streams + TL_STREAM_SLOTS; stream++) {
    if (stream->is_taken) continue;
    *found = stream;
    if ((stream->handle != NULL) == wants_handle) break;
  }
  if (*found) return TL_OK;
  return tl_fail(TL_NO_MEMORY, "%s has %d streams already, which is the limit",
                 tl_device_name(gpu->device), TL_MAX_STREAMS);
}

static tl_status take_own(tl_gpu *gpu, tl_stream **result) {
  tl_stream *stream;
  TL_TRY(find_slot(gpu, true, &stream));
  if (!stream->handle)
    TL_TRY(TL_DRIVE(gpu, cuStreamCreate, &stream->handle, CU_STREAM_NON_BLOCKING));
  stream->is_taken = true;
  *result = stream;
  return TL_OK;
}

/* A slot's next handle has waited for nothing. */
static tl_status vacate(tl_stream *stream) {
  tl_status status = tl_drain(stream);
  if (!stream->is_foreign) tl_cuda.cuStreamDestroy(stream->handle);
  stream->drained = stream->gpu->tick;
  stream->handle = NULL;
  stream->is_foreign = false;
  for (int slot = 0; slot < TL_STREAM_SLOTS; slot++) stream->waited[slot] = 0;
  return status;
}

static tl_status take_foreign(tl_gpu *gpu, CUstream handle, tl_stream **result) {
  CUcontext context;
  tl_stream *stream;
  if (handle == CU_STREAM_PER_THREAD)
    return tl_invalid("the per-thread default stream is not one stream");
  TL_TRY(TL_DRIVE(gpu, cuStreamGetCtx, handle, &context));
  if (context != gpu->context)
    return tl_invalid("the stream is not in the primary context of %s",
                      tl_device_name(gpu->device));
  TL_TRY(find_slot(gpu, false, &stream));
  stream->is_taken = true;
  tl_status status = stream->handle ? vacate(stream) : TL_OK;
  stream->is_taken = stream->is_foreign = !status;
  if (status) return status;
  stream->handle = handle;
  *result = stream;
  return TL_OK;
}

tl_status tl_stream_new(tl_device device, tl_stream **stream) {
  tl_gpu *gpu;
  TL_TRY(tl_enter_device(device, &gpu));
  return tl_leave(gpu, take_own(gpu, stream));
}

tl_status tl_stream_wrap(tl_device device, void *handle, tl_stream **stream) {
  tl_gpu *gpu;
  TL_TRY(tl_enter_device(device, &gpu));
  return tl_leave(gpu, take_foreign(gpu, handle, stream));
}

void tl_stream_release(tl_stream *stream) {
  if (!stream || stream->slot == TL_DEFAULT_STREAM || tl_enter(stream->gpu)) return;
  if (stream->is_foreign) vacate(stream);
  stream->is_taken = false;
  tl_leave(stream->gpu, TL_OK);
}

tl_status tl_current_stream(tl_device device, tl_stream **stream) {
  TL_TRY(tl_gpu_check(device));
  *stream = tl_stream_of(tl_opened_gpu(device));
  return TL_OK;
}

void *tl_stream_handle(const tl_stream *stream) { return stream->handle; }
tl_device tl_stream_device(const tl_stream *stream) { return stream->gpu->device; }

tl_status tl_stream_sync(tl_stream *stream) {
  TL_TRY(tl_enter(stream->gpu));
  return tl_leave(stream->gpu, tl_drain(stream));
}

static tl_status answer(tl_gpu *gpu, CUresult result, bool *done) {
  *done = result != CUDA_ERROR_NOT_READY;
  return tl_leave(gpu, *done ? tl_driver_status(gpu, "asking", result) : TL_OK);
}

tl_status tl_stream_is_done(tl_stream *stream, bool *done) {
  TL_TRY(tl_enter(stream->gpu));
  return answer(stream->gpu, tl_cuda.cuStreamQuery(stream->handle), done);
}

struct tl_event {
  CUevent handle;
  tl_stream *stream;
  uint64_t tick;
};

static tl_status record(tl_event *event) {
  tl_gpu *gpu = event->stream->gpu;
  TL_TRY(tl_enter(gpu));
  event->tick = event->stream->used = ++gpu->tick;
  tl_status status = TL_DRIVE(gpu, cuEventCreate, &event->handle, CU_EVENT_DEFAULT);
  return tl_leave(gpu, status ? status
                              : TL_DRIVE(gpu, cuEventRecord, event->handle, event->stream->handle));
}

tl_status tl_event_record(tl_stream *stream, tl_event **event) {
  tl_event *made = malloc(sizeof *made);
  if (!made) return tl_fail(TL_NO_MEMORY, "out of memory");
  *made = (tl_event){.stream = stream};
  tl_status status = record(made);
  if (status)
    tl_event_release(made);
  else
    *event = made;
  return status;
}

void tl_event_release(tl_event *event) {
  if (event && event->handle && tl_enter(event->stream->gpu) == TL_OK) {
    tl_cuda.cuEventDestroy(event->handle);
    tl_leave(event->stream->gpu, TL_OK);
  }
  free(event);
}

tl_status tl_stream_wait(tl_stream *stream, const tl_event *event) {
  tl_gpu *gpu = stream->gpu;
  TL_TRY(tl_enter(gpu));
  tl_status status = TL_DRIVE(gpu, cuStreamWaitEvent, stream->handle, event->handle, 0);
  stream->used = ++gpu->tick;
  uint64_t *waited = &stream->waited[event->stream->slot];
  if (!status && event->stream->gpu == gpu && event->tick > *waited) *waited = event->tick;
  return tl_leave(gpu, status);
}

tl_status tl_stream_follow(tl_stream *stream, tl_stream *earlier) {
  tl_event *event;
  TL_TRY(tl_event_record(earlier, &event));
  tl_status status = tl_stream_wait(stream, event);
  tl_event_release(event);
  return status;
}

tl_status tl_event_sync(const tl_event *event) {
  tl_stream *stream = event->stream;
  TL_TRY(tl_enter(stream->gpu));
  tl_status status = tl_await(stream->gpu, NULL, event->handle);
  if (!status && event->tick > stream->drained) stream->drained = event->tick;
  return tl_leave(stream->gpu, status);
}

tl_status tl_event_is_done(const tl_event *event, bool *done) {
  TL_TRY(tl_enter(event->stream->gpu));
  return answer(event->stream->gpu, tl_cuda.cuEventQuery(event->handle), done);
}

tl_status tl_event_seconds(const tl_event *first, const tl_event *second, double *seconds) {
  tl_gpu *gpu = first->stream->gpu;
  float milliseconds;
  if (second->stream->gpu != gpu)
    return tl_invalid("cannot time from an event on %s to one on %s", tl_device_name(gpu->device),
                      tl_device_name(second->stream->gpu->device));
  TL_TRY(tl_event_sync(first));
  TL_TRY(tl_event_sync(second));
  TL_TRY(tl_enter(gpu));
  TL_TRY(tl_leave(gpu,
                  TL_DRIVE(gpu, cuEventElapsedTime, &milliseconds, first->handle, second->handle)));
  *seconds = milliseconds / 1e3;
  return TL_OK;
}
