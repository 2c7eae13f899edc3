/* Convolution and pooling of batches of images. */
#ifndef TLUA_NN_API_H
#define TLUA_NN_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
