/* What tlua keeps for each device, for as long as the process lives. All of it is guarded by the
 * device's lock, and every driver call is made between tl_enter and tl_leave. */
#ifndef TL_CUDA_GPU_H
#define TL_CUDA_GPU_H

#include "base/size_classes.h"
#include "cuda/libraries.h"
#include "tensor/gpu.h"

#include <tlua/cuda.h>

#include <pthread.h>

typedef struct tl_gpu tl_gpu;
typedef struct tl_loaded_kernel tl_loaded_kernel;

/* The second stream carries reads of finished results past whatever else is queued. */
enum { TL_DEFAULT_STREAM, TL_READING_STREAM, TL_STREAM_SLOTS = TL_MAX_STREAMS + 2 };

/* A device has a clock that ticks at each use of its memory. Slots outlive their users, so what is
 * known of a slot's past stays true. */
struct tl_stream {
  tl_gpu *gpu;
  CUstream handle;
  int slot;
  bool is_taken, is_foreign;
  uint64_t used, drained;           /* the tick of its last work, and of the last that has ended */
  uint64_t waited[TL_STREAM_SLOTS]; /* its next work follows each other stream's up to this tick */
};

/* A piece of device memory, and its last uses, which stay with it when it is used again. */
struct tl_block {
  tl_block *next; /* on the free list */
  CUdeviceptr address;
  size_t capacity; /* 0 for a host's memory */
  int writer;
  uint64_t readers; /* a bit for each slot that has read it since */
  uint64_t written, read;
};

struct tl_gpu {
  tl_device device;
  CUdevice handle;
  CUcontext context;
  int major, minor;
  pthread_mutex_t lock;
  bool has_pushed;
  CUresult fault; /* the error that has ended the context */

  uint64_t tick;
  CUevent marker; /* recorded on one stream for another to wait on */
  tl_stream streams[TL_STREAM_SLOTS];

  /* Hosts can wrap one buffer twice, and write it unseen, so one record stands for all of theirs.
   */
  tl_block hosts_memory;
  atomic_size_t hosts_blocks;

  CUmemoryPool pool;
  bool keeps_blocks;
  atomic_size_t live, peak; /* these two need no lock */
  size_t cached;
  tl_block *free_blocks[TL_SIZE_CLASSES];

  tl_loaded_kernel **kernels; /* a hash table of chains */
  size_t kernel_count, kernel_buckets;
};

tl_gpu *tl_opened_gpu(tl_device device); /* NULL if it is not open */

/* Takes the lock and makes the context current. Only a success is followed by tl_leave, which
 * passes a status through. */
tl_status tl_enter(tl_gpu *gpu);
tl_status tl_enter_device(tl_device device, tl_gpu **gpu); /* opens it first */
tl_status tl_leave(tl_gpu *gpu, tl_status status);

tl_status tl_driver_failure(tl_gpu *gpu, const char *function, CUresult result);

static inline tl_status tl_driver_status(tl_gpu *gpu, const char *function, CUresult result) {
  return result == CUDA_SUCCESS ? TL_OK : tl_driver_failure(gpu, function, result);
}

#define TL_DRIVE(gpu, function, ...) tl_driver_status(gpu, #function, tl_cuda.function(__VA_ARGS__))

/* These go around a driver call that blocks, so that other threads can use the device meanwhile. */
bool tl_step_out(tl_gpu *gpu);
void tl_step_in(tl_gpu *gpu, bool stepped_out_with);

/* Waits for an event, or if that is NULL for a stream, and meanwhile lets go of the lock. */
tl_status tl_await(tl_gpu *gpu, CUstream stream, CUevent event);

#endif
