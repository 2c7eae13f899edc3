/* Fills the table of table.h for one float dtype on one instruction set. */
#include "kernels/cpu/linalg/elimination.h"
#include "kernels/cpu/linalg/lockstep.h"
#include "kernels/cpu/linalg/product.h"
#include "kernels/cpu/linalg/reflection.h"

const tl_linalg_kernels JOIN(tl_linalg_float, ELEMENT_BITS, JOIN(_, ISA, )) = {
    .lanes = LANES,
    .copy = copy,
    .copy_doubles = copy_doubles,
    .subtract_product = subtract_product,
    .substitute = substitute,
    .eliminate = eliminate,
    .seems_singular = seems_singular,
    .take_root = take_root,
    .triangulate = triangulate,
    .normalise = normalise,
    .tridiagonalise = tridiagonalise,
    .bidiagonalise = bidiagonalise,
    .solve_in_lockstep = solve_in_lockstep,
    .solve_triangular_in_lockstep = solve_triangular_in_lockstep,
    .pivots_in_lockstep = pivots_in_lockstep,
    .cholesky_in_lockstep = cholesky_in_lockstep,
};
