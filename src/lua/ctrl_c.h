/* Turns SIGINT into a Lua error, and stops the tensor op that is running. */
#ifndef TLUA_CTRL_C_H
#define TLUA_CTRL_C_H

#include <lua.h>
#include <signal.h>

extern int tlua_ctrl_c_flag; /* which the engine watches meanwhile */

/* From now until the handler is put back, Ctrl-C only makes a blocked read return. */
struct sigaction tlua_disarm_ctrl_c(void);

/* As tl_lua_pcall_with_ctrl_c, but a second Ctrl-C raises an error that pcall cannot hold back, and
 * it takes a third to end the program. */
int tlua_pcall_entry(lua_State *L, int arguments, int results);

/* Lets Ctrl-C reach code inside coroutines, by replacing coroutine.resume, which is given, with the
 * result. */
int tlua_watch_resume(lua_State *L);

#endif
