/* The raw, row-major elements of tensors, as files hold them. */
#ifndef TL_IO_ARRAYS_H
#define TL_IO_ARRAYS_H

#include "io/input.h"
#include "io/output.h"
#include "tensor/tensor.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read as little-endian");

/* What a header says of an array. */
typedef struct {
  tl_shape shape;
  tl_dtype dtype;
  bool is_big_endian;
} tl_array_form;

/* Checks the shape, and gives the bytes that its elements take. */
tl_status tl_array_bytes(const tl_array_form *form, int64_t *bytes);

/* A row-major tensor on the CPU, owned by the arena, whose elements are yet to be written. */
tl_status tl_array_new(tl_arena *arena, const tl_array_form *form, tl_tensor **tensor);

/* Makes raw elements into valid ones: in the machine's byte order, and with bools 0 or 1. */
void tl_array_settle(tl_tensor *tensor, bool is_big_endian);

/* Reads an array that takes up the rest of the input. */
tl_status tl_array_read(tl_input *input, tl_arena *arena, const tl_array_form *form,
                        tl_tensor **tensor);

/* A tensor's values, computed, row-major and on the CPU. It copies only if it must. */
tl_status tl_array_pack(const tl_tensor *tensor, tl_tensor **packed);

/* The same, owned by the arena. */
tl_status tl_array_pack_in(tl_arena *arena, const tl_tensor *tensor, const tl_tensor **packed);

tl_status tl_array_write(tl_output *output, const tl_tensor *tensor);

#endif
