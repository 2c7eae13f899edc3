/* Keeps a tree of values in a format that holds only named arrays. Beside the arrays goes a layout:
 * JSON that says where in the tree each belongs. docs/files.md defines it, and a file that was
 * written with any version of it must always load. */
#ifndef TL_IO_NESTING_H
#define TL_IO_NESTING_H

#include "io/arena.h"

/* Of the layout: an array in .npz, and a metadata key in .safetensors. */
#define TL_LAYOUT_NAME "__tlua__"
/* Which .safetensors keeps for itself. */
#define TL_METADATA_NAME "__metadata__"

enum { TL_LAYOUT_VERSION = 1 };

/* Gives a map of names to tensors, and the layout's text. The names are UTF-8 with no 0 inside and
 * one after. If the value is such a map already, the layout is null. */
tl_status tl_flatten(tl_arena *arena, const tl_data *value, tl_data *arrays, tl_data *layout);

/* Turns the arrays back into the tree. The layout's text is followed by a 0. */
tl_status tl_unflatten(tl_arena *arena, tl_data layout, tl_data *arrays);

/* Sorts a map of such names, and refuses one that comes twice. */
tl_status tl_sort_arrays(tl_data *arrays);

#endif
