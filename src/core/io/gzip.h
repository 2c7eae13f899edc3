/* Reads and writes gzip streams with zlib. */
#ifndef TL_IO_GZIP_H
#define TL_IO_GZIP_H

#include "base/library.h"
#include "io/input.h"
#include "io/output.h"

/* For every format that deflates: the last of zlib's fast levels. */
enum { TL_DEFLATE_LEVEL = 3 };

/* Makes an input of what a whole file unpacks to. Once that succeeds, it must be closed. */
TL_OPTIONAL tl_status tl_gzip_open(const tl_input *file, tl_input *unpacked);
TL_OPTIONAL void tl_gzip_close(tl_input *unpacked);

/* Writes the stretches as one stream. */
TL_OPTIONAL tl_status tl_gzip_write(tl_output *output, const tl_stretch *stretches, int count);

#endif
