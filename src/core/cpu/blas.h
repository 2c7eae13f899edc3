/* OpenBLAS, loaded on first use. It starts no threads: the engine's own share out the work. */
#ifndef TL_CPU_BLAS_H
#define TL_CPU_BLAS_H

#include "base/library.h"

/* This goes before any library that rests on OpenBLAS is loaded, as LAPACKE does. */
TL_OPTIONAL tl_status tl_load_blas(void);

#endif
