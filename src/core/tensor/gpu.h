/* What storage asks of the CUDA back end. Offsets and sizes are in bytes, and no size is 0. */
#ifndef TL_TENSOR_GPU_H
#define TL_TENSOR_GPU_H

#include "tensor/storage.h"

#include <stdatomic.h>

extern atomic_size_t tl_gpu_live; /* on all devices */

/* Fails with the reason if the device cannot be used. */
tl_status tl_gpu_check(tl_device device);

/* These set or clear a storage's block, and but for a host's memory its data. */
tl_status tl_gpu_allocate(tl_storage *storage);
tl_status tl_gpu_adopt(tl_storage *storage);
void tl_gpu_free(tl_storage *storage);

/* Orders the current stream's next work after other streams' uses of the storage. */
tl_status tl_gpu_claim(const tl_storage *storage, bool writes);

/* Orders a host's stream after the current one, or before it. */
tl_status tl_gpu_join(tl_device device, void *handle, bool goes_after);

/* The host's memory is finished with when these return. */
tl_status tl_gpu_download(void *to, const tl_storage *from, size_t offset, size_t bytes);
tl_status tl_gpu_upload(const tl_storage *to, const void *from);

/* Fills storage from that of another GPU. */
tl_status tl_gpu_copy(const tl_storage *to, const tl_storage *from, size_t offset);

#endif
