/* Allocators for a Lua state, which go away with it. */
#ifndef TLUA_HEAP_H
#define TLUA_HEAP_H

#include <lua.h>
#include <tlua/tensor.h>

/* Like luaL_newstate, but faster on small objects, and with no handlers set. If there is a budget,
 * the heap is charged to it instead. Gives NULL if memory is short. */
lua_State *tlua_new_state(tl_budget *budget);

#endif
