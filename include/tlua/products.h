/* Matrix products, contractions and convolution.
 *
 * Dtypes promote as for `mul`. Integers wrap, and the 16-bit floats are summed in float32. Views
 * are read where they lie, and the number of threads changes no bit of a result. */
#ifndef TLUA_PRODUCTS_API_H
#define TLUA_PRODUCTS_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The products of the matrices in the last two axes; the axes before those broadcast. A vector
 * serves as one row of a or one column of b, and the result then lacks that axis. */
tl_status tl_matmul(const tl_tensor *a, const tl_tensor *b, tl_tensor **result);
/* tl_matmul, with the result at the start of the room if it fits there. */
tl_status tl_matmul_packed(const tl_tensor *a, const tl_tensor *b, tl_room room,
                           tl_tensor **result);

/* Sums over the last axis of a and the last but one of b, or its only one. */
tl_status tl_dot(const tl_tensor *a, const tl_tensor *b, tl_tensor **result);
/* Every element of a times every element of b, with the axes of a and then those of b. */
tl_status tl_outer(const tl_tensor *a, const tl_tensor *b, tl_tensor **result);
/* Sums over the axis of each that is `from_end` before its last; the other axes broadcast. */
tl_status tl_vecdot(const tl_tensor *a, const tl_tensor *b, int from_end, tl_tensor **result);

/* Axis a[i] of one tensor goes with axis b[i] of the other. */
typedef struct {
  int count;
  int a[TL_MAX_AXES], b[TL_MAX_AXES];
} tl_axis_pairs;

/* Sums over the pairs. The result has the other axes of a, and then those of b. */
tl_status tl_tensordot(const tl_tensor *a, const tl_tensor *b, const tl_axis_pairs *pairs,
                       tl_tensor **result);

enum { TL_MAX_FACTORS = 32 };

/* Einstein's notation as NumPy has it, such as "bij,bjk->bik". Factors are multiplied two at a
 * time, first those that shrink the most. The result shares no memory with them. */
tl_status tl_einsum(const char *subscripts, const tl_tensor *const *factors, int count,
                    tl_tensor **result);

/* Along each axis, the result has every overlap, the signal's length, or only whole overlaps. */
typedef enum { TL_CONVOLVE_FULL, TL_CONVOLVE_SAME, TL_CONVOLVE_VALID } tl_convolve_mode;

/* The discrete convolution of two tensors with as many axes, with zeros outside them. Of two
 * vectors, the longer is the signal. */
tl_status tl_convolve(const tl_tensor *signal, const tl_tensor *kernel, tl_convolve_mode mode,
                      tl_tensor **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
