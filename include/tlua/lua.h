/* The Lua 5.4 binding of the tlua engine. */
#ifndef TLUA_LUA_H
#define TLUA_LUA_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct lua_State;

/* Pushes the module table. Opening it again in the same state gives the same table. */
int luaopen_tlua(struct lua_State *L);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
