/* The products of uint32. */
#define ELEMENT_NAME uint32
#define ELEMENT_CONSTANT UINT32
#define ELEMENT_TYPE uint32_t
#define ELEMENT_CLASS TL_CLASS_UNSIGNED
#define ELEMENT_BITS 32
#include "kernels/cpu/products/tiles.h"
