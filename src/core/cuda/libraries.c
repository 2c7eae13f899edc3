/* Finds out whether CUDA can be used, and keeps the reason if it cannot. */
#include "cuda/libraries.h"
#include "base/numbers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

tl_cuda_libraries tl_cuda;

static tl_text refusal; /* empty if CUDA can be used */
static atomic_bool is_forked;

#define unavailable(...) tl_fail(TL_UNSUPPORTED, "CUDA is unavailable: " __VA_ARGS__)

#define SYMBOL(function) TL_SYMBOL(tl_cuda, function)
static const tl_symbol driver_symbols[] = {TL_DRIVER_FUNCTIONS(SYMBOL){0}};
static const tl_symbol nvrtc_symbols[] = {TL_NVRTC_FUNCTIONS(SYMBOL){0}};

/* The toolkit's stub library names no error. */
tl_text tl_driver_error_text(CUresult result) {
  const char *name = NULL;
  tl_text text;
  if (tl_cuda.cuGetErrorName(result, &name) != CUDA_SUCCESS || !name) name = "an error";
  snprintf(text.text, sizeof text.text, "%s (%d)", name, result);
  return text;
}

static tl_status count_devices(void) {
  CUresult result = tl_cuda.cuInit(0);
  if (result == CUDA_SUCCESS) result = tl_cuda.cuDeviceGetCount(&tl_cuda.device_count);
  if (result == CUDA_ERROR_STUB_LIBRARY)
    return unavailable("libcuda.so.1 is the toolkit's stub, not a driver");
  if (result == CUDA_ERROR_NO_DEVICE || (result == CUDA_SUCCESS && !tl_cuda.device_count))
    return unavailable("the driver finds no device");
  if (result != CUDA_SUCCESS)
    return unavailable("the driver gives %s", tl_driver_error_text(result).text);
  tl_cuda.device_count = (int)tl_min(tl_cuda.device_count, TL_MAX_GPUS);
  return TL_OK;
}

/* A driver runs the code of any toolkit of its own major version or an earlier one. */
static tl_status load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return unavailable("there is no driver (%.200s)", dlerror());
  const char *missing = tl_find_symbols(library, driver_symbols);
  int version = 0;
  if (tl_cuda.cuDriverGetVersion && tl_cuda.cuDriverGetVersion(&version) == CUDA_SUCCESS &&
      version / 1000 < CUDA_VERSION / 1000)
    return unavailable("the driver is for CUDA %d.%d, and tlua was built for %d", version / 1000,
                       version % 1000 / 10, CUDA_VERSION / 1000);
  return missing ? unavailable("the driver is too old to have %s", missing) : count_devices();
}

/* Outside the loader's path, NVRTC cannot find its own builtins unless they are loaded for it. */
static void *open_nvrtc_in(const char *folder) {
  char path[4096];
  int major, minor;
  __typeof__(nvrtcVersion) *version;
  snprintf(path, sizeof path, "%s/libnvrtc.so.%d", folder, CUDA_VERSION / 1000);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  *(void **)&version = library ? dlsym(library, "nvrtcVersion") : NULL;
  if (!version || version(&major, &minor) != NVRTC_SUCCESS) return NULL;
  snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
  return dlopen(path, RTLD_NOW | RTLD_LOCAL) ? library : NULL;
}

static void *open_nvrtc(void) {
  const char *folder = secure_getenv("TLUA_NVRTC_DIR");
  char name[32];
  if (folder && folder[0]) return open_nvrtc_in(folder);
  snprintf(name, sizeof name, "libnvrtc.so.%d", CUDA_VERSION / 1000);
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  return library ? library : open_nvrtc_in(TL_TOOLKIT_LIBRARY_DIR);
}

void *tl_open_from_toolkit(const char *file) {
  const char *folder = secure_getenv("TLUA_NVRTC_DIR");
  char path[4096];
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  snprintf(path, sizeof path, "%s/%s", folder && folder[0] ? folder : TL_TOOLKIT_LIBRARY_DIR, file);
  return library ? library : dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static tl_status load_nvrtc(void) {
  void *library = open_nvrtc();
  if (!library)
    return unavailable("there is no NVRTC (%.200s); TLUA_NVRTC_DIR can name its folder", dlerror());
  const char *missing = tl_find_symbols(library, nvrtc_symbols);
  if (missing) return unavailable("NVRTC is too old to have %s", missing);
  int major = 0, minor = 0;
  tl_cuda.nvrtcVersion(&major, &minor);
  tl_cuda.nvrtc_version = major * 1000 + minor * 10;
  return TL_OK;
}

static void note_fork(void) { is_forked = true; }

static void load(void) {
  if (load_driver() || load_nvrtc())
    snprintf(refusal.text, sizeof refusal.text, "%s", tl_last_error());
  else
    pthread_atfork(NULL, NULL, note_fork);
}

bool tl_cuda_is_forked(void) { return is_forked; }

tl_status tl_load_cuda(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (is_forked) return unavailable("this process was forked from one that had started it");
  return refusal.text[0] ? tl_fail(TL_UNSUPPORTED, "%s", refusal.text) : TL_OK;
}
