/* The factorisations' kernels for float64. */
#define ELEMENT_TYPE double
#define ELEMENT_BITS 64
#include "kernels/cpu/linalg/kernels.h"
