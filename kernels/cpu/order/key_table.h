/* The table of kernels for keys of KEY_BITS, on one instruction set. */
#include "kernels/cpu/order/coding.h"
#include "kernels/cpu/order/quicksort.h"
#include "kernels/cpu/order/searches.h"

const tl_key_kernels PASTE(PASTE(tl_keys, KEY_BITS, _), ISA, ) = {
    .width = sizeof(key),
    .network_limit = NETWORK_LIMIT,
    .all = {KEY_MIN, KEY_MAX},
    .encode = encode,
    .decode = decode,
    .bounds = bounds,
    .split = split,
    .sort = sort,
    .sort_rows = sort_rows,
    .minima = minima,
    .filter = filter,
    .search = search,
};
