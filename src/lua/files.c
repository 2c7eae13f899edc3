/* tl.save and tl.load. */
#include "arguments.h"

const tlua_function tlua_file_functions[] = {
    {0},
};
