/* Opens devices, and turns the driver's errors into statuses. */
#include "cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

static tl_gpu *_Atomic opened[TL_MAX_GPUS];

/* After one of these, every call in the context fails. */
static bool is_sticky(CUresult result) {
  switch (result) {
  case CUDA_ERROR_ECC_UNCORRECTABLE:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED: return true;
  default: return false;
  }
}

static tl_status report_fault(const tl_gpu *gpu) {
  return tl_fail(TL_DEVICE_FAULT,
                 "%s has faulted with %s, and cannot be used again by this process",
                 tl_device_name(gpu->device), tl_driver_error_text(gpu->fault).text);
}

tl_status tl_driver_failure(tl_gpu *gpu, const char *function, CUresult result) {
  const char *name = tl_device_name(gpu->device);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return tl_fail(TL_NO_MEMORY, "out of memory on %s", name);
  if (!is_sticky(result))
    return tl_fail(TL_DEVICE_FAULT, "%s on %s gives %s", function, name,
                   tl_driver_error_text(result).text);
  gpu->fault = result;
  return report_fault(gpu);
}

/* A thread that has no context keeps that of the first device, as it would with CUDA's runtime. */
static tl_status make_current(tl_gpu *gpu) {
  CUcontext current;
  gpu->has_pushed = false;
  if (gpu->fault) return report_fault(gpu);
  TL_TRY(TL_DRIVE(gpu, cuCtxGetCurrent, &current));
  if (current == gpu->context) return TL_OK;
  TL_TRY(TL_DRIVE(gpu, cuCtxPushCurrent, gpu->context));
  gpu->has_pushed = current || gpu->device != TL_CUDA;
  return TL_OK;
}

tl_status tl_enter(tl_gpu *gpu) {
  if (tl_cuda_is_forked()) return tl_load_cuda();
  pthread_mutex_lock(&gpu->lock);
  tl_status status = make_current(gpu);
  return status ? tl_leave(gpu, status) : TL_OK;
}

tl_status tl_leave(tl_gpu *gpu, tl_status status) {
  CUcontext popped;
  if (gpu->has_pushed) tl_cuda.cuCtxPopCurrent(&popped);
  pthread_mutex_unlock(&gpu->lock);
  return status;
}

bool tl_step_out(tl_gpu *gpu) {
  bool has_pushed = gpu->has_pushed;
  pthread_mutex_unlock(&gpu->lock);
  return has_pushed;
}

void tl_step_in(tl_gpu *gpu, bool stepped_out_with) {
  pthread_mutex_lock(&gpu->lock);
  gpu->has_pushed = stepped_out_with;
}

tl_status tl_await(tl_gpu *gpu, CUstream stream, CUevent event) {
  bool token = tl_step_out(gpu);
  CUresult result = event ? tl_cuda.cuEventSynchronize(event) : tl_cuda.cuStreamSynchronize(stream);
  tl_step_in(gpu, token);
  return tl_driver_status(gpu, "waiting", result);
}

static tl_status identify(tl_gpu *gpu) {
  int has_pools;
  TL_TRY(TL_DRIVE(gpu, cuDeviceGet, &gpu->handle, gpu->device - TL_CUDA));
  TL_TRY(TL_DRIVE(gpu, cuDeviceGetAttribute, &gpu->major,
                  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->handle));
  TL_TRY(TL_DRIVE(gpu, cuDeviceGetAttribute, &gpu->minor,
                  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu->handle));
  TL_TRY(TL_DRIVE(gpu, cuDeviceGetAttribute, &has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
                  gpu->handle));
  if (gpu->major * 10 + gpu->minor < 75)
    return tl_fail(TL_UNSUPPORTED, "%s has compute capability %d.%d, and tlua needs 7.5",
                   tl_device_name(gpu->device), gpu->major, gpu->minor);
  if (!has_pools)
    return tl_fail(TL_UNSUPPORTED, "%s has no memory pools", tl_device_name(gpu->device));
  return TL_DRIVE(gpu, cuDevicePrimaryCtxRetain, &gpu->context, gpu->handle);
}

/* A pool of its own keeps tlua's memory between synchronisations, whatever the host's pool does. */
static tl_status make_pool_and_stream(tl_gpu *gpu) {
  CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location = {CU_MEM_LOCATION_TYPE_DEVICE, gpu->device - TL_CUDA}};
  cuuint64_t threshold = UINT64_MAX;
  TL_TRY(TL_DRIVE(gpu, cuMemPoolCreate, &gpu->pool, &properties));
  TL_TRY(TL_DRIVE(gpu, cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                  &threshold));
  return TL_DRIVE(gpu, cuStreamCreate, &gpu->streams[TL_READING_STREAM].handle,
                  CU_STREAM_NON_BLOCKING);
}

static tl_status start(tl_gpu *gpu) {
  const char *setting = getenv("TLUA_CUDA_REUSE");
  gpu->keeps_blocks = !setting || strcmp(setting, "0") != 0;
  pthread_mutex_init(&gpu->lock, NULL);
  for (int slot = 0; slot < TL_STREAM_SLOTS; slot++)
    gpu->streams[slot] = (tl_stream){gpu, .slot = slot, .is_taken = slot <= TL_READING_STREAM};
  TL_TRY(identify(gpu));
  TL_TRY(tl_enter(gpu));
  return tl_leave(gpu, make_pool_and_stream(gpu));
}

static tl_status open_once(tl_device device) {
  if (tl_opened_gpu(device)) return TL_OK;
  tl_gpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) return tl_fail(TL_NO_MEMORY, "out of memory");
  gpu->device = device;
  tl_status status = start(gpu);
  if (status)
    free(gpu);
  else
    opened[device - TL_CUDA] = gpu;
  return status;
}

tl_gpu *tl_opened_gpu(tl_device device) { return opened[device - TL_CUDA]; }

tl_status tl_gpu_check(tl_device device) {
  static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
  if (device < TL_CUDA) return tl_invalid("%s is not a CUDA device", tl_device_name(device));
  TL_TRY(tl_load_cuda());
  if (device - TL_CUDA >= tl_cuda.device_count)
    return tl_invalid("there is no cuda:%d: the last device is cuda:%d", device - TL_CUDA,
                      tl_cuda.device_count - 1);
  if (tl_opened_gpu(device)) return TL_OK;
  pthread_mutex_lock(&opening);
  tl_status status = open_once(device);
  pthread_mutex_unlock(&opening);
  return status;
}

tl_status tl_enter_device(tl_device device, tl_gpu **gpu) {
  TL_TRY(tl_gpu_check(device));
  *gpu = tl_opened_gpu(device);
  return tl_enter(*gpu);
}

tl_status tl_cuda_count(int *count) {
  TL_TRY(tl_load_cuda());
  *count = tl_cuda.device_count;
  return TL_OK;
}

tl_status tl_cuda_info(tl_device device, tl_cuda_facts *facts) {
  tl_gpu *gpu;
  TL_TRY(tl_enter_device(device, &gpu));
  tl_cuda_facts found = {"", gpu->major, gpu->minor, 0, 0, gpu->live, gpu->peak, gpu->cached};
  tl_status status = TL_DRIVE(gpu, cuDeviceGetName, found.name, sizeof found.name, gpu->handle);
  if (!status) status = TL_DRIVE(gpu, cuMemGetInfo, &found.free, &found.total);
  if (!status) *facts = found;
  return tl_leave(gpu, status);
}
