/* How the core reports failure: a status, and a message kept for the calling thread. Messages name
 * the values; the caller knows which function it called. */
#ifndef TL_BASE_ERROR_H
#define TL_BASE_ERROR_H

#include <tlua/tensor.h>

#include <inttypes.h>

/* Returns from the calling function if a call fails. Only for callers that own nothing yet. */
#define TL_TRY(call)          \
  do {                        \
    tl_status tried = (call); \
    if (tried) return tried;  \
  } while (0)

__attribute__((cold, format(printf, 1, 2))) void tl_set_error(const char *format, ...);

/* Sets the message and gives the status. */
#define tl_fail(status, ...) (tl_set_error(__VA_ARGS__), (status))
#define tl_invalid(...) tl_fail(TL_INVALID, __VA_ARGS__)

/* Short text returned by value, for use as `tl_list_text(...).text` within one expression. */
typedef struct {
  char text[TL_MAX_AXES * 22 + 4];
} tl_text;

tl_text tl_list_text(const int64_t *values, int count); /* {3, 4} */
tl_text tl_bytes_text(size_t bytes);                    /* 1.5 MB */

#endif
