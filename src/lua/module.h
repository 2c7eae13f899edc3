/* What the rest of the binding asks of the module, outside a call of one of its functions. */
#ifndef TLUA_MODULE_H
#define TLUA_MODULE_H

#include "state.h"

/* Pushes the state's userdata, and opens the module first if need be. */
tlua_state *tlua_push_state(lua_State *L);

/* NULL if the module is not open. It never raises. */
tlua_state *tlua_find_state(lua_State *L);

/* Pushes one of the state's user values. */
void tlua_push_kept(lua_State *L, int which);

/* Pushes a table of closures, for a list that ends with a row that has no name. */
void tlua_push_functions(lua_State *L, const tlua_function *functions);

/* Adds the ops that hosts have registered since it last did. */
void tlua_add_new_ops(lua_State *L);

#endif
