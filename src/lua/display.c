/* What shows work to a person. */
#include "arguments.h"

const tlua_function tlua_display_functions[] = {
    {0},
};
