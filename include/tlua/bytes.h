/* Saving bytes that are already in a file's format. */
#ifndef TLUA_BYTES_API_H
#define TLUA_BYTES_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Makes them the file's contents. A failure or a kill leaves an existing file as it was. */
tl_status tl_save_bytes(const char *path, const void *bytes, size_t count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
