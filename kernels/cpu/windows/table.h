/* The table of kernels for sliding windows. A unit names the element's type. */
#include "kernels/cpu/windows/moves.h"
#include "kernels/cpu/windows/stencils.h"
#include "kernels/cpu/windows/winners.h"

const tl_window_kernels JOIN(JOIN(tl_, ELEMENT_NAME, _windows_), ISA, ) = {
    gather, scatter, fill_rows, maxima, award, pool_squares, filter, correlate};
