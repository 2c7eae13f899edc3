// Queues operations, and runs them when the host or another stream waits.
#include "driver/queue.h"

#include <time.h>

enum { POLLS_BEFORE_PROGRESS = 3 };

typedef struct {
  Operation operation;
  Marker *marker;
} MarkerOperation;

static Stream *streams[MAX_STREAMS];
static int stream_count;
static uint64_t last_tick;

// A destroyed stream gives up its place only when its work has run. With no place left, that work
// runs now, as it would have on a GPU sooner or later.
static int free_place(void) {
  for (int index = 0; index < stream_count; index++)
    if (streams[index]->is_destroyed && !streams[index]->first) return index;
  if (stream_count < MAX_STREAMS) return stream_count++;
  for (int index = 0; index < stream_count; index++) {
    if (!streams[index]->is_destroyed) continue;
    stream_drain(streams[index]);
    return index;
  }
  return -1;
}

Stream *stream_create(Context *context, bool is_blocking) {
  int index = free_place();
  if (index < 0) return NULL;
  if (!streams[index]) streams[index] = zeroed(sizeof(Stream));
  *streams[index] = (Stream){.context = context, .index = index, .is_blocking = is_blocking};
  return streams[index];
}

Stream *stream_named(CUstream handle) {
  Context *context = current_context();
  if (!handle || handle == CU_STREAM_LEGACY) return context->legacy_stream;
  return handle_object(handle, HANDLE_STREAM, context);
}

static void append(Stream *stream, Operation *operation) {
  operation->tick = ++last_tick;
  *(stream->first ? &stream->last->next : &stream->first) = operation;
  stream->last = operation;
  counters.queued++;
}

static void run_first(Stream *stream) {
  Operation *operation = stream->first;
  Context *context = stream->context;
  stream->first = operation->next;
  stream->clock[stream->index] = operation->tick;
  Actor actor = {context->device, stream->index, operation->tick, last_tick, stream->clock};
  if (operation->run && !context->error) context->error = operation->run(operation, &actor);
  if (operation->finish) operation->finish(operation, stream);
  counters.queued--;
  free(operation);
}

void stream_drain(Stream *stream) {
  while (stream->first) run_first(stream);
  stream->polls = 0;
}

void context_drain(const Context *context) {
  for (int index = 0; index < stream_count; index++)
    if (streams[index]->context == context) stream_drain(streams[index]);
}

// A wait can only name a marker queued before it, so streams never wait for each other in a circle.
void marker_reach(Marker *marker) {
  while (marker->stream) run_first(marker->stream);
}

void marker_release(Marker *marker) {
  if (!marker || --marker->references) return;
  free(marker->clock);
  free(marker);
}

static void finish_mark(Operation *operation, Stream *stream) {
  Marker *marker = ((MarkerOperation *)operation)->marker;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  marker->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
  size_t size = stream_count * sizeof *stream->clock;
  marker->clock = memcpy(zeroed(size), stream->clock, size);
  marker->clock_size = stream_count;
  marker->stream = NULL;
  marker_release(marker);
}

static void finish_wait(Operation *operation, Stream *stream) {
  Marker *marker = ((MarkerOperation *)operation)->marker;
  marker_reach(marker);
  for (int index = 0; index < marker->clock_size; index++)
    if (stream->clock[index] < marker->clock[index]) stream->clock[index] = marker->clock[index];
  marker_release(marker);
}

static Operation *marker_operation(Marker *marker, void (*finish)(Operation *, Stream *)) {
  MarkerOperation *operation = zeroed(sizeof *operation);
  *operation = (MarkerOperation){{.finish = finish}, marker};
  marker->references++;
  return &operation->operation;
}

static Marker *marker_create(Stream *stream) {
  Marker *marker = zeroed(sizeof *marker);
  marker->stream = stream;
  return marker;
}

// The legacy stream and the blocking streams of its context each wait for the other's earlier work.
static void follow_legacy_rules(Stream *stream) {
  const Stream *legacy = stream->context->legacy_stream;
  for (int index = 0; stream->is_blocking && index < stream_count; index++) {
    Stream *other = streams[index];
    if (other->context != stream->context || !other->is_blocking || !other->first) continue;
    if ((stream == legacy) == (other == legacy)) continue;
    Marker *marker = marker_create(other);
    append(other, marker_operation(marker, finish_mark));
    append(stream, marker_operation(marker, finish_wait));
  }
}

void stream_submit(Stream *stream, Operation *operation) {
  follow_legacy_rules(stream);
  append(stream, operation);
}

Marker *stream_mark(Stream *stream) {
  Marker *marker = marker_create(stream);
  marker->references = 1;
  stream_submit(stream, marker_operation(marker, finish_mark));
  return marker;
}

void stream_wait(Stream *stream, Marker *marker) {
  stream_submit(stream, marker_operation(marker, finish_wait));
}

bool has_polled_enough(int *polls) { return ++*polls > POLLS_BEFORE_PROGRESS; }
