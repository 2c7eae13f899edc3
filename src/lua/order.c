/* Sorting, searching, order statistics and running totals. */
#include "arguments.h"

const tlua_function tlua_order_functions[] = {
    {0},
};
