/* The program's Lua state. */
#ifndef TLUA_CLI_STATE_H
#define TLUA_CLI_STATE_H

#include <lua.h>

/* Like luaL_newstate, but on the program's own allocator. Gives NULL if memory is short. */
lua_State *cli_new_state(void);

#endif
