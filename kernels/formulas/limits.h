/* Constants of float32 or float64, whichever is being compiled for. */
#ifndef TL_FORMULAS_LIMITS_H
#define TL_FORMULAS_LIMITS_H

#include "kernels/formulas/bits.h"

#if ELEMENT_BITS == 32
#define BY_WIDTH(narrow, wide) narrow
#else
#define BY_WIDTH(narrow, wide) wide
#endif

#define CONSTANT(narrow, wide) ((element)BY_WIDTH(narrow, wide))
#define RARELY(condition) __builtin_expect(condition, 0)

#define EXPONENT_BIAS BY_WIDTH(127, 1023)
#define SMALLEST_NORMAL CONSTANT(0x1p-126, 0x1p-1022)
#define INFINITE ((element)INFINITY)

/* Floats from here up have no fraction. */
#define ALL_WHOLE CONSTANT(0x1p23, 0x1p52)
/* Adding this rounds a number of less than a third its size to a whole one. */
#define ROUNDER CONSTANT(0x1.8p23, 0x1.8p52)

#endif
