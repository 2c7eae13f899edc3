/* Builds a string of any length with stdio. */
#ifndef TL_BASE_WRITER_H
#define TL_BASE_WRITER_H

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  FILE *file;
  char *text;
  size_t length;
} tl_writer;

static inline tl_status tl_writer_open(tl_writer *writer) {
  writer->file = open_memstream(&writer->text, &writer->length);
  return writer->file ? TL_OK : tl_fail(TL_NO_MEMORY, "out of memory");
}

/* The text is the caller's to free. */
static inline tl_status tl_writer_close(tl_writer *writer, char **text) {
  bool failed = ferror(writer->file);
  if (fclose(writer->file) != 0 || failed || !writer->text) {
    free(writer->text);
    return tl_fail(TL_NO_MEMORY, "out of memory");
  }
  *text = writer->text;
  return TL_OK;
}

#endif
