/* Elementwise functions that other parts of the binding build on. */
#ifndef TLUA_ELEMENTWISE_H
#define TLUA_ELEMENTWISE_H

#include "call.h"

/* Pushes the mask of where the first two arguments are close, by the call's options. */
tl_status tlua_push_close(tlua_call *call);

#define TLUA_TOLERANCE_OPTIONS "rtol atol equal_nan"

extern const tlua_function tlua_elementwise_functions[];

#endif
