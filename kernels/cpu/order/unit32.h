/* The kernels on 32-bit keys, for one instruction set. */
#define KEY_BITS 32
#include "kernels/cpu/order/key_table.h"
