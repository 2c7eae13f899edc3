/* The names of devices, and the memory held on them all. */
#include "base/memory.h"
#include "tensor/gpu.h"

#include <string.h>

atomic_size_t tl_gpu_live;

size_t tl_memory_live(void) {
  return tl_host_live() + atomic_load_explicit(&tl_gpu_live, memory_order_relaxed);
}

const char *tl_device_name(tl_device device) {
  static const char *const names[] = {
      "cpu",    "cuda:0", "cuda:1",  "cuda:2",  "cuda:3",  "cuda:4",  "cuda:5",  "cuda:6", "cuda:7",
      "cuda:8", "cuda:9", "cuda:10", "cuda:11", "cuda:12", "cuda:13", "cuda:14", "cuda:15"};
  _Static_assert(sizeof names / sizeof *names == TL_CUDA + TL_MAX_GPUS, "every device has a name");
  return device >= 0 && device < TL_CUDA + TL_MAX_GPUS ? names[device] : "an unknown device";
}

tl_status tl_device_named(const char *name, tl_device *device) {
  if (strcmp(name, "cuda") == 0) name = tl_device_name(TL_CUDA);
  for (tl_device known = TL_CPU; known < TL_CUDA + TL_MAX_GPUS; known++) {
    if (strcmp(name, tl_device_name(known)) != 0) continue;
    if (known != TL_CPU) TL_TRY(tl_gpu_check(known));
    *device = known;
    return TL_OK;
  }
  return tl_invalid("unknown device '%.40s' (known: cpu, cuda, and cuda:0 to cuda:%d)", name,
                    TL_MAX_GPUS - 1);
}
