/* The row kernels of float32. */
#define ELEMENT_NAME float32
#define ELEMENT_CONSTANT FLOAT32
#define ELEMENT_TYPE float
#define ELEMENT_CLASS TL_CLASS_REAL
#define ELEMENT_BITS 32
#include "kernels/cpu/normalise/table.h"
