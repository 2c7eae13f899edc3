/* Calls Lua code so that an error or Ctrl-C ends in a message, not in the program's death. */
#ifndef TLUA_CLI_CALL_H
#define TLUA_CLI_CALL_H

#include <lua.h>
#include <stdbool.h>

/* Like lua_pcall, but adds a traceback to an error, and turns SIGINT into one. */
int cli_call(lua_State *L, int arguments, int results);

/* Returns whether status is LUA_OK. If not, pops the error and prints it after the program's name,
 * which may be NULL. */
bool cli_report(lua_State *L, int status, const char *program);

#endif
