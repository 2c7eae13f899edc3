/* Runs another program, with no shell. */
#ifndef TLUA_PROGRAM_H
#define TLUA_PROGRAM_H

#include <lua.h>

/* A Lua function of a list of words, the standard input, and what the program finds in /dev/fd/3.
 * Gives the exit status (128 and the signal, if one ended it), the output and the error output; or
 * nil, the reason, and whether that is that there is no such program. */
int tlua_run_program(lua_State *L);

#endif
