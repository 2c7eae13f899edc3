/* tl.linalg. */
#include "arguments.h"

const tlua_function tlua_linalg_functions[] = {
    {0},
};
