/* Keeps an op's tensors on one device. */
#ifndef TL_OPS_TRANSFER_H
#define TL_OPS_TRANSFER_H

#include "tensor/tensor.h"

/* Refuses an operand on another device, unless it is weak: then it becomes a copy, which the caller
 * releases. */
tl_status tl_bring(tl_operand *operand, tl_device device, tl_tensor **copy);

#endif
