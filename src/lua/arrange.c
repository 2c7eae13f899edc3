/* The functions that join, repeat, roll and pad. */
#include "arguments.h"

const tlua_function tlua_arrange_functions[] = {
    {0},
};
