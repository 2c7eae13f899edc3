/* CUDA devices, streams and events. Nothing here needs the toolkit's headers, and the driver is
 * loaded only when a device is first asked for.
 *
 * Work on a device is queued on the calling thread's current stream, at the moment when a pending
 * tensor is evaluated. tlua orders the uses of a tensor on different streams by itself. */
#ifndef TLUA_CUDA_H
#define TLUA_CUDA_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Fails, with the reason as its message, if there is no driver, no device or no NVRTC. */
tl_status tl_cuda_count(int *count);

typedef struct {
  char name[256];
  int major, minor;          /* its compute capability */
  size_t total, free;        /* bytes, as the driver sees them */
  size_t live, peak, cached; /* bytes, as in tl_memory_use */
} tl_cuda_facts;

tl_status tl_cuda_info(tl_device device, tl_cuda_facts *facts);

/* Gives the memory that no tensor holds back to the driver, for other libraries to use. */
tl_status tl_cuda_trim(tl_device device);

/* What the process has done so far. */
typedef struct {
  uint64_t launches;
  uint64_t compiles; /* by NVRTC */
  uint64_t loads;    /* of kernels, just compiled or from the cache on disk */
  uint64_t spills;   /* compiles that ran out of registers */
} tl_cuda_work;

tl_cuda_work tl_cuda_counters(void);

/* ---- Streams ---- */

enum { TL_MAX_STREAMS = 62 }; /* of one device at a time, beside its default stream */

typedef struct tl_stream tl_stream;

tl_status tl_stream_new(tl_device device, tl_stream **stream);
/* A host's own cudaStream_t or CUstream, in the device's primary context. It must last until it is
 * released, which waits for its work. */
tl_status tl_stream_wrap(tl_device device, void *handle, tl_stream **stream);
/* The stream must be current in no thread. Accepts NULL. */
void tl_stream_release(tl_stream *stream);

/* Borrowed. It is CUDA's legacy default stream until another is made current. */
tl_status tl_current_stream(tl_device device, tl_stream **stream);
/* Makes a stream current for its device in this thread, and returns the one that was. */
tl_stream *tl_swap_stream(tl_stream *stream);

void *tl_stream_handle(const tl_stream *stream); /* as a cudaStream_t */
tl_device tl_stream_device(const tl_stream *stream);
tl_status tl_stream_sync(tl_stream *stream);
tl_status tl_stream_is_done(tl_stream *stream, bool *done);

/* ---- Events ---- */

/* A point in a stream's work. */
typedef struct tl_event tl_event;

tl_status tl_event_record(tl_stream *stream, tl_event **event);
void tl_event_release(tl_event *event); /* accepts NULL */

/* Holds back a stream's later work, but not the caller. They may be of different devices. */
tl_status tl_stream_wait(tl_stream *stream, const tl_event *event);
/* The same, until the work that another stream has now is done. */
tl_status tl_stream_follow(tl_stream *stream, tl_stream *earlier);
tl_status tl_event_sync(const tl_event *event);
tl_status tl_event_is_done(const tl_event *event, bool *done);
/* Waits for two events of one device, and gives the time from the first to the second. */
tl_status tl_event_seconds(const tl_event *first, const tl_event *second, double *seconds);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
