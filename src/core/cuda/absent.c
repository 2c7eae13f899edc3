/* The whole CUDA back end of a build without the toolkit. No device can be opened, so no storage,
 * stream or event of one can reach these. */
#include "expr/backend.h"
#include "tensor/gpu.h"

#include <tlua/cuda.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static tl_status refuse(void) {
  return tl_fail(TL_UNSUPPORTED, "CUDA is unavailable: this tlua was built without the toolkit");
}

const tl_backend tl_cuda_backend;

tl_status tl_sync(void) { return TL_OK; }
tl_cuda_work tl_cuda_counters(void) { return (tl_cuda_work){0}; }

tl_status tl_cuda_count(int *count) { return refuse(); }
tl_status tl_cuda_info(tl_device device, tl_cuda_facts *facts) { return refuse(); }
tl_status tl_cuda_trim(tl_device device) { return refuse(); }

tl_status tl_gpu_check(tl_device device) { return refuse(); }
tl_status tl_gpu_allocate(tl_storage *storage) { return refuse(); }
tl_status tl_gpu_adopt(tl_storage *storage) { return refuse(); }
tl_status tl_gpu_claim(const tl_storage *storage, bool writes) { return refuse(); }
tl_status tl_gpu_download(void *to, const tl_storage *from, size_t offset, size_t bytes) {
  return refuse();
}
tl_status tl_gpu_upload(const tl_storage *to, const void *from) { return refuse(); }
tl_status tl_gpu_copy(const tl_storage *to, const tl_storage *from, size_t offset) {
  return refuse();
}
tl_status tl_gpu_join(tl_device device, void *handle, bool goes_after) { return refuse(); }
void tl_gpu_free(tl_storage *storage) {}

tl_status tl_stream_new(tl_device device, tl_stream **stream) { return refuse(); }
tl_status tl_stream_wrap(tl_device device, void *handle, tl_stream **stream) { return refuse(); }
tl_status tl_current_stream(tl_device device, tl_stream **stream) { return refuse(); }
tl_status tl_stream_sync(tl_stream *stream) { return refuse(); }
tl_status tl_stream_is_done(tl_stream *stream, bool *done) { return refuse(); }
tl_status tl_stream_wait(tl_stream *stream, const tl_event *event) { return refuse(); }
tl_status tl_stream_follow(tl_stream *stream, tl_stream *earlier) { return refuse(); }
tl_stream *tl_swap_stream(tl_stream *stream) { return NULL; }
void *tl_stream_handle(const tl_stream *stream) { return NULL; }
tl_device tl_stream_device(const tl_stream *stream) { return TL_CUDA; }
void tl_stream_release(tl_stream *stream) {}

tl_status tl_event_record(tl_stream *stream, tl_event **event) { return refuse(); }
tl_status tl_event_sync(const tl_event *event) { return refuse(); }
tl_status tl_event_is_done(const tl_event *event, bool *done) { return refuse(); }
tl_status tl_event_seconds(const tl_event *first, const tl_event *second, double *seconds) {
  return refuse();
}
void tl_event_release(tl_event *event) {}

/* NOLINTEND(misc-unused-parameters) */
