/* Tensors to and from Lua strings. */
#ifndef TLUA_BYTES_H
#define TLUA_BYTES_H

#include "call.h"

tl_status tlua_frombytes(tlua_call *call);
tl_status tlua_tobytes(tlua_call *call);

#endif
