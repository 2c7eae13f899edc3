/* Control functions that are also metamethods. */
#ifndef TLUA_CONTROL_H
#define TLUA_CONTROL_H

#include "call.h"

tl_status tlua_free(tlua_call *call);

#endif
