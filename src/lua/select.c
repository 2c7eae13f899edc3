/* The functions that select by position or mask. */
#include "arguments.h"

const tlua_function tlua_select_functions[] = {
    {0},
};
