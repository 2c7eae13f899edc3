/* Copies to, from and between devices. A copy of pageable memory blocks, though it is called
 * asynchronous. */
#include "cuda/order.h"

/* The copy follows the block's last write, and nothing on any other stream. */
static tl_status download(tl_gpu *gpu, void *to, const tl_storage *from, size_t offset,
                          size_t bytes) {
  tl_block *block = from->block;
  tl_stream *stream = &gpu->streams[block->writer];
  if (block->written <= stream->drained) stream = &gpu->streams[TL_READING_STREAM];
  if (tl_has_known_address(from))
    stream = tl_stream_of(gpu); /* where the host may have written it */
  TL_TRY(tl_use(stream, block, false));
  bool token = tl_step_out(gpu);
  CUresult result = tl_cuda.cuMemcpyDtoHAsync(to, block->address + offset, bytes, stream->handle);
  tl_step_in(gpu, token);
  TL_TRY(tl_driver_status(gpu, "copying", result));
  return tl_drain(stream);
}

tl_status tl_gpu_download(void *to, const tl_storage *from, size_t offset, size_t bytes) {
  tl_gpu *gpu = tl_opened_gpu(from->device);
  TL_TRY(tl_enter(gpu));
  return tl_leave(gpu, download(gpu, to, from, offset, bytes));
}

static tl_status upload(tl_gpu *gpu, const tl_storage *to, const void *from) {
  tl_stream *stream = tl_stream_of(gpu);
  TL_TRY(tl_use(stream, to->block, true));
  bool token = tl_step_out(gpu);
  CUresult result = tl_cuda.cuMemcpyHtoDAsync(to->block->address, from, to->bytes, stream->handle);
  tl_step_in(gpu, token);
  TL_TRY(tl_driver_status(gpu, "copying", result));
  return tl_drain(stream);
}

tl_status tl_gpu_upload(const tl_storage *to, const void *from) {
  tl_gpu *gpu = tl_opened_gpu(to->device);
  TL_TRY(tl_enter(gpu));
  return tl_leave(gpu, upload(gpu, to, from));
}

static tl_status queue_copy(tl_stream *stream, const tl_storage *to, const tl_storage *from,
                            size_t offset) {
  tl_gpu *gpu = stream->gpu;
  TL_TRY(tl_use(stream, to->block, true));
  return TL_DRIVE(gpu, cuMemcpyPeerAsync, to->block->address, gpu->context,
                  from->block->address + offset, tl_opened_gpu(from->device)->context, to->bytes,
                  stream->handle);
}

/* The source's device knows nothing of the other's streams, so its current one stands in. */
tl_status tl_gpu_copy(const tl_storage *to, const tl_storage *from, size_t offset) {
  tl_stream *writer = tl_stream_of(tl_opened_gpu(to->device)),
            *reader = tl_stream_of(tl_opened_gpu(from->device));
  TL_TRY(tl_gpu_claim(from, false));
  TL_TRY(tl_stream_follow(writer, reader));
  TL_TRY(tl_enter(writer->gpu));
  TL_TRY(tl_leave(writer->gpu, queue_copy(writer, to, from, offset)));
  TL_TRY(tl_stream_follow(reader, writer));
  return tl_gpu_claim(from, false);
}
