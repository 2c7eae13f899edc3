/* Turns a kernel's source into a CUBIN for one device. */
#ifndef TL_CUDA_COMPILE_H
#define TL_CUDA_COMPILE_H

#include "cuda/gpu.h"

/* From the cache on disk, or else from NVRTC. The caller passes the CUBIN to free. */
tl_status tl_cubin_for(const tl_gpu *gpu, const char *source, char **cubin);

extern _Atomic uint64_t tl_compile_count, tl_spill_count;

/* The files that a source can include, which the build embeds. */
extern const char *const tl_header_names[], *const tl_header_texts[];
extern const int tl_header_count;
extern const char tl_header_digest[];

#endif
