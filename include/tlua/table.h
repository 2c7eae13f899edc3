/* Text tables: numbers in rows and columns. */
#ifndef TLUA_TABLE_API_H
#define TLUA_TABLE_API_H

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
