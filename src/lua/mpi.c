/* What tlua.mpi does in C. */
#include "arguments.h"

const tlua_function tlua_mpi_functions[] = {
    {0},
};
