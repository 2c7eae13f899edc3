/* Reading and assigning by key. */
#ifndef TLUA_INDEXING_H
#define TLUA_INDEXING_H

#include "call.h"

/* Pushes one position along an axis of the first argument: a view, or a value if none is left. */
tl_status tlua_push_position(tlua_call *call, int axis, int64_t position);

tl_status tlua_assign_key(tlua_call *call);
tl_status tlua_get(tlua_call *call);

#endif
