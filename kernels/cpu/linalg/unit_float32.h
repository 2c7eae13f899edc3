/* The factorisations' kernels for float32. */
#define ELEMENT_TYPE float
#define ELEMENT_BITS 32
#include "kernels/cpu/linalg/kernels.h"
