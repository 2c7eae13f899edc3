/* What the functions that make tensors from nothing share. */
#ifndef TLUA_CREATE_H
#define TLUA_CREATE_H

#include "call.h"

#define TLUA_TYPE_OPTIONS "dtype device"

/* tlua_push_result, after a collection if a tensor of this size is worth making room for. */
tl_tensor **tlua_push_sized(tlua_call *call, const tl_shape *shape, tl_type type);

#endif
