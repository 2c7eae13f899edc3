/* The table of one instruction set's kernels for positions and masks. */
#include "kernels/cpu/select/masks.h"
#include "kernels/cpu/select/runs.h"

#define TABLE_OF(isa) tl_selecting_##isa
#define TABLE(isa) TABLE_OF(isa)

#define ADD_BOOLEAN(name, bits) NULL
#define ADD_SIGNED(name, bits) add_##bits##_bits
#define ADD_UNSIGNED ADD_SIGNED
#define ADD_HALF(name, bits) add_##name
#define ADD_REAL ADD_HALF
#define DTYPE(name, constant, type, class, bits) ADD_##class(name, bits),

const tl_select_kernels TABLE(ISA) = {
    .locate = locate,
    .read = read_runs,
    .write = write_runs,
    .add =
        {
#include "kernels/dtypes.def"
        },
    .count = count_true,
    .sift = sift,
};
