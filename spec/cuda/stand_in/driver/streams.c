// The driver's calls on streams and events.
#include "driver/queue.h"

typedef struct {
  Context *context;
  bool is_timed;
  Marker *marker; // Of the last record, or NULL.
} Event;

static void release_stream(void *stream) { ((Stream *)stream)->is_destroyed = true; }

static CUresult create_stream(CUstream *handle, unsigned flags) {
  if (!handle || flags > CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
  Stream *stream = stream_create(current_context(), flags != CU_STREAM_NON_BLOCKING);
  if (!stream) return CUDA_ERROR_OUT_OF_MEMORY;
  *handle = handle_create(HANDLE_STREAM, stream->context, stream, release_stream);
  return CUDA_SUCCESS;
}

static CUresult destroy_stream(CUstream handle) {
  if (!handle_object(handle, HANDLE_STREAM, current_context())) return CUDA_ERROR_INVALID_HANDLE;
  handle_destroy(handle);
  return CUDA_SUCCESS;
}

static CUresult synchronise_stream(Stream *stream) {
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  counters.synchronises++;
  // The legacy stream also waits for the blocking streams, which a marker brings about.
  if (stream == stream->context->legacy_stream) marker_release(stream_mark(stream));
  stream_drain(stream);
  return stream->context->error;
}

static CUresult query_stream(Stream *stream) {
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  if (stream->first && !has_polled_enough(&stream->polls)) return CUDA_ERROR_NOT_READY;
  stream_drain(stream);
  return stream->context->error;
}

static CUresult get_stream_context(CUstream handle, CUcontext *context) {
  if (!context) return CUDA_ERROR_INVALID_VALUE;
  if (!handle || handle == CU_STREAM_LEGACY) {
    *context = current_context();
    return *context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
  }
  const Stream *stream = handle_object(handle, HANDLE_STREAM, NULL);
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  *context = stream->context;
  return CUDA_SUCCESS;
}

// Only recording needs the current context to be the event's own.
static Event *event_named(CUevent handle) { return handle_object(handle, HANDLE_EVENT, NULL); }

static CUresult wait_for_event(Stream *stream, const Event *event, unsigned flags) {
  if (!stream || !event) return CUDA_ERROR_INVALID_HANDLE;
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  if (event->marker) stream_wait(stream, event->marker);
  return CUDA_SUCCESS;
}

static void release_event(void *event) {
  marker_release(((Event *)event)->marker);
  free(event);
}

static CUresult create_event(CUevent *handle, unsigned flags) {
  if (!handle || flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
    return CUDA_ERROR_INVALID_VALUE;
  Event *event = zeroed(sizeof *event);
  *event = (Event){current_context(), .is_timed = !(flags & CU_EVENT_DISABLE_TIMING)};
  *handle = handle_create(HANDLE_EVENT, event->context, event, release_event);
  return CUDA_SUCCESS;
}

static CUresult destroy_event(CUevent handle) {
  const Event *event = event_named(handle);
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  if (event->context->error) return event->context->error;
  handle_destroy(handle);
  return CUDA_SUCCESS;
}

static CUresult record_event(Event *event, Stream *stream) {
  if (!event || !stream || event->context != stream->context) return CUDA_ERROR_INVALID_HANDLE;
  marker_release(event->marker);
  event->marker = stream_mark(stream);
  return CUDA_SUCCESS;
}

static bool is_pending(const Event *event) { return event->marker && event->marker->stream; }

static CUresult synchronise_event(const Event *event) {
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  counters.synchronises++;
  if (event->marker) marker_reach(event->marker);
  return event->context->error;
}

static CUresult query_event(const Event *event) {
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  if (is_pending(event) && has_polled_enough(&event->marker->polls)) marker_reach(event->marker);
  if (event->context->error) return event->context->error;
  return is_pending(event) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

static bool has_time(const Event *event) { return event && event->is_timed && event->marker; }

static CUresult elapsed_time(float *milliseconds, const Event *start, const Event *end) {
  if (!milliseconds) return CUDA_ERROR_INVALID_VALUE;
  if (!has_time(start) || !has_time(end) || start->context != end->context)
    return CUDA_ERROR_INVALID_HANDLE;
  if (start->context->error) return start->context->error;
  if (is_pending(start) || is_pending(end)) return CUDA_ERROR_NOT_READY;
  *milliseconds = (float)(end->marker->milliseconds - start->marker->milliseconds);
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
  return GUARDED(NEEDS_USABLE_CONTEXT, create_stream(phStream, Flags));
}

CUresult cuStreamDestroy(CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, destroy_stream(hStream));
}

CUresult cuStreamSynchronize(CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, synchronise_stream(stream_named(hStream)));
}

CUresult cuStreamQuery(CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, query_stream(stream_named(hStream)));
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx) {
  return GUARDED(NEEDS_INITIALISATION, get_stream_context(hStream, pctx));
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 wait_for_event(stream_named(hStream), event_named(hEvent), Flags));
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
  return GUARDED(NEEDS_USABLE_CONTEXT, create_event(phEvent, Flags));
}

CUresult cuEventDestroy(CUevent hEvent) { return GUARDED(NEEDS_CONTEXT, destroy_event(hEvent)); }

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, record_event(event_named(hEvent), stream_named(hStream)));
}

CUresult cuEventSynchronize(CUevent hEvent) {
  return GUARDED(NEEDS_CONTEXT, synchronise_event(event_named(hEvent)));
}

CUresult cuEventQuery(CUevent hEvent) {
  return GUARDED(NEEDS_INITIALISATION, query_event(event_named(hEvent)));
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
  return GUARDED(NEEDS_CONTEXT,
                 elapsed_time(pMilliseconds, event_named(hStart), event_named(hEnd)));
}
