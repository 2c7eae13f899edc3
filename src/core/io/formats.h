/* The readers and writers of each format. A writer is given a checked tree of values. */
#ifndef TL_IO_FORMATS_H
#define TL_IO_FORMATS_H

#include "base/library.h"
#include "io/arrays.h"

typedef struct {
  tl_input input;
  tl_arena *arena;
  tl_load_options options;
  tl_document *document;
} tl_loading;

typedef struct {
  tl_output output;
  tl_arena arena;
  tl_save_options options;
  tl_data value;
} tl_saving;

typedef tl_status tl_format_reader(tl_loading *loading);
typedef tl_status tl_format_writer(tl_saving *saving);

tl_format_reader tl_read_npy, tl_read_safetensors, tl_read_json, tl_read_idx;
tl_format_writer tl_write_npy, tl_write_safetensors, tl_write_json, tl_write_idx;
TL_OPTIONAL tl_format_reader tl_read_npz, tl_read_png, tl_read_jpeg;
TL_OPTIONAL tl_format_writer tl_write_npz, tl_write_png, tl_write_jpeg;

/* Puts a name in front of a failure's message. */
tl_status tl_blame(tl_status status, const char *name);

/* What went through a pipe cannot go again, so running out of memory is final. */
static inline tl_status tl_without_retry(tl_status status, bool is_pipe) {
  return status == TL_NO_MEMORY && is_pipe ? TL_UNSUPPORTED : status;
}

bool tl_ends_with(const char *path, const char *ending); /* in any case */

#endif
