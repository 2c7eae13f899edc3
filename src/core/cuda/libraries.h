/* The driver and NVRTC, loaded on first use. Each function is looked up under the name that the
 * toolkit's header maps it to, as the bare names belong to an older interface. */
#ifndef TL_CUDA_LIBRARIES_H
#define TL_CUDA_LIBRARIES_H

#include "base/library.h"

#include <cuda.h>
#include <nvrtc.h>

/* clang-format off */
#define TL_DRIVER_FUNCTIONS(f) \
  f(cuInit) f(cuDriverGetVersion) f(cuGetErrorName) \
  f(cuDeviceGetCount) f(cuDeviceGet) f(cuDeviceGetName) f(cuDeviceGetAttribute) f(cuMemGetInfo) \
  f(cuDevicePrimaryCtxRetain) f(cuCtxGetCurrent) f(cuCtxPushCurrent) f(cuCtxPopCurrent) \
  f(cuMemPoolCreate) f(cuMemPoolSetAttribute) f(cuMemPoolTrimTo) \
  f(cuMemAllocFromPoolAsync) f(cuMemFreeAsync) f(cuPointerGetAttribute) \
  f(cuMemcpyHtoDAsync) f(cuMemcpyDtoHAsync) f(cuMemcpyPeerAsync) \
  f(cuStreamCreate) f(cuStreamDestroy) f(cuStreamGetCtx) f(cuStreamSynchronize) f(cuStreamQuery) \
  f(cuStreamWaitEvent) f(cuEventCreate) f(cuEventDestroy) f(cuEventRecord) f(cuEventSynchronize) \
  f(cuEventQuery) f(cuEventElapsedTime) \
  f(cuModuleLoadData) f(cuModuleUnload) f(cuModuleGetFunction) f(cuLaunchKernel)

#define TL_NVRTC_FUNCTIONS(f) \
  f(nvrtcVersion) f(nvrtcGetErrorString) f(nvrtcCreateProgram) f(nvrtcDestroyProgram) \
  f(nvrtcCompileProgram) f(nvrtcGetProgramLogSize) f(nvrtcGetProgramLog) \
  f(nvrtcGetCUBINSize) f(nvrtcGetCUBIN)
/* clang-format on */

typedef struct {
  TL_DRIVER_FUNCTIONS(TL_POINTER_TO)
  TL_NVRTC_FUNCTIONS(TL_POINTER_TO)
  int device_count;
  int nvrtc_version; /* counted as CUDA_VERSION is */
} tl_cuda_libraries;

extern tl_cuda_libraries tl_cuda;

/* Tries once, and then gives the same answer, but for refusing in the child of a fork. */
tl_status tl_load_cuda(void);
bool tl_cuda_is_forked(void);

/* Opens another of the toolkit's libraries, from where NVRTC is looked for. */
void *tl_open_from_toolkit(const char *file);

tl_text tl_driver_error_text(CUresult result);

#endif
