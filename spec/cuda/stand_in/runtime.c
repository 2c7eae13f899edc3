// The little of CUDA's runtime library that examples/gpu_host.cu needs, on the driver's calls. The
// real one relies on tables that only NVIDIA's driver has. This one knows one device and one file
// of kernels, which nvcc must leave uncompressed.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <string.h>

// The names and signatures are those that nvcc's code calls.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-easily-swappable-parameters)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t bytes;
} Fatbin;

typedef struct {
  int magic, version;
  const Fatbin *contents;
} FatbinWrapper;

static const char *ptx, *kernel_name;
static cudaError_t last_error;

static struct {
  dim3 blocks, threads;
  size_t shared_bytes;
  cudaStream_t stream;
} configuration;

static cudaError_t outcome(CUresult result) {
  if (result) last_error = (cudaError_t)result;
  return (cudaError_t)result;
}

static CUresult start(void) {
  static CUcontext context;
  CUresult result = cuInit(0);
  if (!result && !context) result = cuDevicePrimaryCtxRetain(&context, 0);
  return result ? result : cuCtxSetCurrent(context);
}

#define STARTED(call) outcome(start() ? start() : (call))

cudaError_t cudaMalloc(void **devPtr, size_t size) {
  return STARTED(cuMemAlloc((CUdeviceptr *)devPtr, size));
}
cudaError_t cudaFree(void *devPtr) { return STARTED(cuMemFree((uintptr_t)devPtr)); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return STARTED(cuStreamDestroy(stream)); }
cudaError_t cudaGetLastError(void) { return last_error; }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
  return STARTED(cuStreamCreate(pStream, flags));
}

const char *cudaGetErrorString(cudaError_t error) {
  const char *name = "an unknown error";
  cuGetErrorName((CUresult)error, &name);
  return name;
}

void *__cudaRegisterFatBinary(FatbinWrapper *wrapper) {
  const Fatbin *fatbin = wrapper->contents;
  ptx = memmem((const char *)fatbin + fatbin->header_bytes, fatbin->bytes, ".version", 8);
  return wrapper;
}

void __cudaRegisterFunction(void *fatbin, const void *stub, const char *name) {
  (void)fatbin, (void)stub;
  kernel_name = name;
}

void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaInitModule(void) {}

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared_bytes,
                                     cudaStream_t stream) {
  configuration = (__typeof__(configuration)){blocks, threads, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *shared_bytes,
                                       cudaStream_t *stream) {
  *blocks = configuration.blocks;
  *threads = configuration.threads;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(CUfunction *kernel) {
  CUmodule module = NULL;
  cudaError_t error = STARTED(cuModuleLoadData(&module, ptx));
  return error ? error : outcome(cuModuleGetFunction(kernel, module, kernel_name));
}

cudaError_t __cudaLaunchKernel(CUfunction kernel, dim3 blocks, dim3 threads, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return outcome(cuLaunchKernel(kernel, blocks.x, blocks.y, blocks.z, threads.x, threads.y,
                                threads.z, shared_bytes, stream, arguments, NULL));
}

// NOLINTEND(bugprone-reserved-identifier, bugprone-easily-swappable-parameters)
