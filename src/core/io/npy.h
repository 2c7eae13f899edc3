/* NumPy's format for one array, as a file of its own or inside an archive. */
#ifndef TL_IO_NPY_H
#define TL_IO_NPY_H

#include "io/input.h"

tl_status tl_npy_read(tl_input *input, tl_arena *arena, tl_data *value);

/* All that comes before a tensor's row-major elements. */
tl_status tl_npy_header(tl_arena *arena, const tl_tensor *tensor, tl_data *header);

#endif
