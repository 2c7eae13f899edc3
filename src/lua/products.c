/* The products. */
#include "arguments.h"

const tlua_function tlua_product_functions[] = {
    {0},
};
