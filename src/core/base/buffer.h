/* Buffers for tensors' elements, aligned to 64 bytes and counted as live. Freed ones are kept for
 * reuse, which saves the page faults and leaves the newest in the CPU's cache. */
#ifndef TL_BASE_BUFFER_H
#define TL_BASE_BUFFER_H

#include "base/error.h"

tl_status tl_buffer_new(size_t bytes, char **buffer);
void tl_buffer_free(char *buffer, size_t bytes);

size_t tl_cached_bytes(void);
void tl_drop_cache(void);

#endif
