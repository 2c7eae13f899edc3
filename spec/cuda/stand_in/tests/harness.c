// The helpers of harness.h.
#include "harness.h"

#include <nvrtc.h>
#include <stdio.h>

// A real driver has no list of faults.
#pragma weak stand_in_fault

static int chosen_device;
static size_t faults_seen;

void choose_device(int device) { chosen_device = device; }

int open_context(void **state) {
  (void)state;
  CUcontext context;
  return cuInit(0) || cuDevicePrimaryCtxRetain(&context, chosen_device) || cuCtxSetCurrent(context);
}

int close_context(void **state) {
  (void)state;
  size_t expected = faults_seen;
  while (stand_in_fault && stand_in_fault(faults_seen)) faults_seen++;
  return cuCtxSetCurrent(NULL) || cuDevicePrimaryCtxRelease(chosen_device) ||
         faults_seen != expected;
}

void expect_fault(const char *words) {
  const char *message = stand_in_fault(faults_seen);
  faults_seen += message != NULL;
  if (!message || !strstr(message, words)) fail_msg("expected a fault with '%s'", words);
}

static void print_log(nvrtcProgram program) {
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  char *log = calloc(size + 1, 1);
  nvrtcGetProgramLog(program, log);
  fputs(log, stderr);
  free(log);
}

char *compile(const char *source, int architecture) {
  char target[32];
  snprintf(target, sizeof target, "-arch=sm_%d", architecture);
  const char *options[] = {target, "--fmad=false", "-lineinfo", "--modify-stack-limit=false",
                           "-DKERNEL=extern \"C\" __global__ void"};
  nvrtcProgram program;
  assert_int_equal(nvrtcCreateProgram(&program, source, "test.cu", 0, NULL, NULL), NVRTC_SUCCESS);
  nvrtcResult status = nvrtcCompileProgram(program, COUNT_OF(options), options);
  if (status) print_log(program);
  assert_int_equal(status, NVRTC_SUCCESS);
  size_t size = 0;
  nvrtcGetCUBINSize(program, &size);
  char *image = calloc(size + 1, 1);
  nvrtcGetCUBIN(program, image);
  nvrtcDestroyProgram(&program);
  return image;
}

static int architecture_of(CUdevice device) {
  int major, minor;
  SUCCEEDS(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  SUCCEEDS(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  return 10 * major + minor;
}

CUmodule load(const char *source) {
  char *image = compile(source, architecture_of(chosen_device));
  CUmodule module;
  CUresult status = cuModuleLoadData(&module, image);
  free(image);
  SUCCEEDS(status);
  return module;
}

CUfunction kernel_of(CUmodule module, const char *name) {
  CUfunction kernel;
  SUCCEEDS(cuModuleGetFunction(&kernel, module, name));
  return kernel;
}

CUdeviceptr allocate(size_t size) {
  CUdeviceptr address;
  SUCCEEDS(cuMemAlloc(&address, size));
  return address;
}

CUdeviceptr upload(const void *data, size_t size) {
  CUdeviceptr address = allocate(size);
  SUCCEEDS(cuMemcpyHtoDAsync(address, data, size, NULL));
  SUCCEEDS(cuStreamSynchronize(NULL));
  return address;
}

void download(void *data, CUdeviceptr address, size_t size) {
  SUCCEEDS(cuMemcpyDtoHAsync(data, address, size, NULL));
  SUCCEEDS(cuStreamSynchronize(NULL));
}

CUstream new_stream(void) {
  CUstream stream;
  SUCCEEDS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

CUevent record(CUstream stream) {
  CUevent event;
  SUCCEEDS(cuEventCreate(&event, CU_EVENT_DEFAULT));
  SUCCEEDS(cuEventRecord(event, stream));
  return event;
}

CUmemoryPool new_pool(void) {
  CUmemPoolProps properties = {
      .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = chosen_device}};
  CUmemoryPool pool;
  SUCCEEDS(cuMemPoolCreate(&pool, &properties));
  return pool;
}

void launch(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream,
            CUdeviceptr output, CUdeviceptr input) {
  void *arguments[] = {&output, &input};
  SUCCEEDS(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, NULL));
}

uint64_t random_bits(void) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1;
  return (state ^ state >> 32) * UINT64_C(0x9e3779b97f4a7c15);
}
