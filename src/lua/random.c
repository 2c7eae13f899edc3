/* Random numbers, and generators of them. */
#include "arguments.h"

const tlua_function tlua_random_functions[] = {
    {0},
};
