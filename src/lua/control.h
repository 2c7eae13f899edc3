/* Control functions that are also metamethods. */
#ifndef TLUA_CONTROL_H
#define TLUA_CONTROL_H

#include "call.h"

tl_status tlua_free(tlua_call *call);

/* Sets a field of the table on top of the stack. */
void tlua_set_count(lua_State *L, const char *name, uint64_t count);

#endif
