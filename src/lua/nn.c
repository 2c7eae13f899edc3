/* What tlua.nn does in C. */
#include "arguments.h"

const tlua_function tlua_nn_functions[] = {
    {0},
};
