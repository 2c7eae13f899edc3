/* Writes a file so that a failure or a kill leaves the old one whole: the bytes go to a temporary
 * file in the same folder, which takes the target's name once it is complete. A link is followed,
 * and an existing file keeps its permissions. A device or pipe is written directly. */
#ifndef TL_IO_OUTPUT_H
#define TL_IO_OUTPUT_H

#include "base/error.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
  FILE *file;
  bool is_new;              /* it replaces nothing */
  const char *path;         /* as the caller gave it, and must keep it */
  char target[PATH_MAX];    /* where its links lead */
  char temporary[PATH_MAX]; /* empty when writing directly */
} tl_output;

tl_status tl_output_open(const char *path, tl_output *output);

/* Optional, as closing notices any failed write to the FILE; this notices at once. */
tl_status tl_output_write(tl_output *output, const void *bytes, size_t count);

/* Explains errno, after a write that went another way has failed. */
tl_status tl_output_failure(const tl_output *output);

/* Follows every successful open. Given TL_OK, it commits the file and says how that went. Given a
 * failure, it abandons the file and returns that failure, with its message untouched. */
tl_status tl_output_close(tl_output *output, tl_status status);

#endif
