/* Selecting by mask and position, and arranging tensors into new ones. */
#ifndef TLUA_SELECT_API_H
#define TLUA_SELECT_API_H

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
