// Initialisation, and the facts about each device. Even devices are sm_75 and odd ones sm_90.
#include "driver/driver.h"
#include "ptx/program.h"

#include <pthread.h>
#include <stdio.h>

uint64_t device_capacity = UINT64_C(16) << 30;

static int device_count;
static bool is_forked;

static int setting(const char *name, int fallback) {
  const char *text = getenv(name);
  return text && *text ? (int)strtol(text, NULL, 10) : fallback;
}

static void note_fork(void) { is_forked = true; }

CUresult initialisation_status(void) {
  return device_count > 0 && !is_forked ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult check_device(CUdevice device) {
  return device >= 0 && device < device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

int device_architecture(int device) { return device % 2 ? 90 : 75; }

static CUresult initialise(unsigned flags) {
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  if (device_count > 0) return initialisation_status();
  int count = setting("STAND_IN_DEVICES", 2);
  if (count <= 0) return CUDA_ERROR_NO_DEVICE;
  device_count = count < MAX_DEVICES ? count : MAX_DEVICES;
  pthread_atfork(NULL, NULL, note_fork);
  return CUDA_SUCCESS;
}

static CUresult answer(int *result, int value) {
  if (!result) return CUDA_ERROR_INVALID_VALUE;
  *result = value;
  return CUDA_SUCCESS;
}

static CUresult get_name(char *name, int size, CUdevice device) {
  if (check_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  if (!name || size <= 0) return CUDA_ERROR_INVALID_VALUE;
  snprintf(name, size, "tlua stand-in for sm_%d", device_architecture(device));
  return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  if (check_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  int architecture = device_architecture(device);
  const struct {
    CUdevice_attribute attribute;
    int value;
  } facts[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, architecture / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, architecture % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
      {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, WARP_SIZE},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_BLOCK_THREADS},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, architecture == 75 ? 1024 : 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, MAX_SHARED_BYTES},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
  };
  for (size_t index = 0; index < COUNT_OF(facts); index++)
    if (facts[index].attribute == attribute) return answer(value, facts[index].value);
  complain("unknown device attribute %d", attribute);
  return CUDA_ERROR_INVALID_VALUE;
}

static CUresult get_capacity(size_t *bytes, CUdevice device) {
  if (!bytes) return CUDA_ERROR_INVALID_VALUE;
  *bytes = device_capacity;
  return check_device(device);
}

CUresult cuInit(unsigned Flags) { return GUARDED(NEEDS_NOTHING, initialise(Flags)); }

CUresult cuDriverGetVersion(int *driverVersion) {
  return GUARDED(NEEDS_NOTHING,
                 answer(driverVersion, setting("STAND_IN_DRIVER_VERSION", CUDA_VERSION)));
}

// NVRTC asks for private tables, and does without them.
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId) {
  (void)pExportTableId;
  if (ppExportTable) *ppExportTable = NULL;
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int *count) {
  return GUARDED(NEEDS_INITIALISATION, answer(count, device_count));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return GUARDED(NEEDS_INITIALISATION,
                 check_device(ordinal) ? CUDA_ERROR_INVALID_DEVICE : answer(device, ordinal));
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
  return GUARDED(NEEDS_INITIALISATION, get_name(name, len, dev));
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
  return GUARDED(NEEDS_INITIALISATION, get_attribute(pi, attrib, dev));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
  return GUARDED(NEEDS_INITIALISATION, get_capacity(bytes, dev));
}
