/* The parts of the binding that are written in Lua, in lib/. The build embeds their text. */
#ifndef TLUA_EMBEDDED_H
#define TLUA_EMBEDDED_H

#include <lua.h>

extern const char *const tlua_lib_names[], *const tlua_lib_texts[];
extern const int tlua_lib_count;

/* Pushes the environment that they run in: a copy of the globals as they are now, so that a user's
 * `table = {}` breaks nothing, with a `require` of their own. */
void tlua_push_environment(lua_State *L);

/* Pushes one of them by its name, such as "lib.help", and loads it the first time. */
void tlua_push_embedded(lua_State *L, const char *name);

/* Lets `require` find the public modules, such as tlua.plot. It loads none of them. */
void tlua_preload_modules(lua_State *L);

/* The parts that are written in C. Each pushes its table. */
void tlua_push_terminal_part(lua_State *L);
void tlua_push_plot_part(lua_State *L);

#endif
