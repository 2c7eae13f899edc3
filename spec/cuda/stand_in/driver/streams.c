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

// Only recording ties an event to the current context.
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

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return GUARDED(NEEDS_USABLE_CONTEXT, create_stream(stream, flags));
}

CUresult cuStreamDestroy(CUstream stream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, destroy_stream(stream));
}

CUresult cuStreamSynchronize(CUstream stream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, synchronise_stream(stream_named(stream)));
}

CUresult cuStreamQuery(CUstream stream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, query_stream(stream_named(stream)));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  return GUARDED(NEEDS_INITIALISATION, get_stream_context(stream, context));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 wait_for_event(stream_named(stream), event_named(event), flags));
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return GUARDED(NEEDS_USABLE_CONTEXT, create_event(event, flags));
}

CUresult cuEventDestroy(CUevent event) {
  return GUARDED(NEEDS_INITIALISATION, destroy_event(event));
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, record_event(event_named(event), stream_named(stream)));
}

CUresult cuEventSynchronize(CUevent event) {
  return GUARDED(NEEDS_INITIALISATION, synchronise_event(event_named(event)));
}

CUresult cuEventQuery(CUevent event) {
  return GUARDED(NEEDS_INITIALISATION, query_event(event_named(event)));
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return GUARDED(NEEDS_INITIALISATION,
                 elapsed_time(milliseconds, event_named(start), event_named(end)));
}
