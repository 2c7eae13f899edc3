/* libzip, for the reader and the writer of .npz files: zip archives of .npy files. */
#ifndef TL_IO_NPZ_H
#define TL_IO_NPZ_H

#include "base/library.h"

#include <zip.h>

#define TL_ZIP_FUNCTIONS(f)                                                                \
  f(zip_fdopen) f(zip_discard) f(zip_close) f(zip_strerror) f(zip_get_num_entries)         \
      f(zip_stat_index) f(zip_fopen_index) f(zip_fread) f(zip_fclose) f(zip_file_strerror) \
          f(zip_open_from_source) f(zip_source_function_create) f(zip_source_free)         \
              f(zip_stat_init) f(zip_file_add) f(zip_set_file_compression)

typedef struct {
  TL_ZIP_FUNCTIONS(TL_POINTER_TO)
} tl_zip_functions;

extern tl_zip_functions tl_zip;
tl_status tl_load_zip(void);

#define TL_NPZ_ENDING ".npy" /* of each member's name */

#endif
