/* Protected calls, with tracebacks. */
#ifndef TLUA_RUN_H
#define TLUA_RUN_H

#include <lua.h>
#include <tlua/tensor.h>

/* lua_pcall, but an error becomes a string with a traceback. */
int tlua_pcall(lua_State *L, int arguments, int results);

/* Calls a function on one light userdata, and turns an error into a status. */
tl_status tlua_protect(lua_State *L, lua_CFunction body, void *argument);

#endif
