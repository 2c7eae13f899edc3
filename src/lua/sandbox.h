/* The part of Lua's standard library that an untrusted script may have. */
#ifndef TLUA_SANDBOX_H
#define TLUA_SANDBOX_H

#include <lua.h>

void tlua_open_safe_libraries(lua_State *L);

#endif
