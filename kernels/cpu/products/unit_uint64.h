/* The products of uint64. */
#define ELEMENT_NAME uint64
#define ELEMENT_CONSTANT UINT64
#define ELEMENT_TYPE uint64_t
#define ELEMENT_CLASS TL_CLASS_UNSIGNED
#define ELEMENT_BITS 64
#include "kernels/cpu/products/tiles.h"
