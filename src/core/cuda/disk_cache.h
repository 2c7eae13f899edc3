/* Keeps compiled kernels between runs. Any failure here only means compiling again. */
#ifndef TL_CUDA_DISK_CACHE_H
#define TL_CUDA_DISK_CACHE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  char *data;
  size_t count;
} tl_bytes;

/* The data is the caller's to free, and NULL if there is none for the key. */
tl_bytes tl_read_cached(const char *key);
void tl_write_cached(const char *key, tl_bytes contents);

/* FNV-1a */
static inline uint64_t tl_hash(const void *data, size_t count) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (size_t i = 0; i < count; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3U;
  return hash;
}

#endif
