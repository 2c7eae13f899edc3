/* The prompt, with line editing if the program was built with it and is on a terminal. */
#ifndef TLUA_CLI_EDITOR_H
#define TLUA_CLI_EDITOR_H

#include <lua.h>
#include <tlua/lua.h>

tl_status cli_prompt(lua_State *L);

#endif
