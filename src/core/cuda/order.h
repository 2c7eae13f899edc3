/* Orders the uses of each block across streams. The device has been entered. */
#ifndef TL_CUDA_ORDER_H
#define TL_CUDA_ORDER_H

#include "cuda/gpu.h"

tl_stream *tl_stream_of(tl_gpu *gpu); /* the calling thread's current one */

/* Makes the stream's next work follow the uses that it would conflict with, and notes this one.
 * That work has to be queued before the device is left. */
tl_status tl_use(tl_stream *stream, tl_block *block, bool writes);

/* Whether the stream could write the block without waiting for another. */
bool tl_is_ready_for(const tl_stream *stream, const tl_block *block);

/* These wait on the host, and let other threads at the device meanwhile. */
tl_status tl_drain(tl_stream *stream);
tl_status tl_drain_hosts_memory(tl_gpu *gpu);
tl_status tl_drain_all(tl_gpu *gpu);

/* Waits for all, and gives the driver the memory that no tensor holds. */
tl_status tl_trim_device(tl_gpu *gpu);

#endif
