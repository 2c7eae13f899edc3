/* The row kernels of float64. */
#define ELEMENT_NAME float64
#define ELEMENT_CONSTANT FLOAT64
#define ELEMENT_TYPE double
#define ELEMENT_CLASS TL_CLASS_REAL
#define ELEMENT_BITS 64
#include "kernels/cpu/normalise/table.h"
