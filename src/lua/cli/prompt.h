/* The interactive prompt. */
#ifndef TLUA_CLI_PROMPT_H
#define TLUA_CLI_PROMPT_H

#include <lua.h>

/* Reads, runs and prints until the standard input ends. Call it in protected mode: errors in what
 * is typed are only printed, but running out of memory between entries raises. */
void cli_prompt(lua_State *L);

#endif
