/* OpenBLAS, loaded on first use. It starts no threads: the engine's own share out the work. */
#ifndef TL_CPU_BLAS_H
#define TL_CPU_BLAS_H

#include "expr/product.h"
#include "kernels/cpu/products/products.h"

/* This goes before any library that rests on OpenBLAS is loaded, as LAPACKE does. */
TL_OPTIONAL tl_status tl_load_blas(void);

TL_OPTIONAL bool tl_blas_is_wide(void); /* whether its kernels are those for AVX-512 */

/* Does a block of a product of floats whose matrices have a tl_blas_form, once it is loaded. */
TL_OPTIONAL void tl_blas_multiply(const tl_product *product, const tl_block_product *block);

#endif
