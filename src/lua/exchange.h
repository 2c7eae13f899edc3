/* The parts of exchange.c that the rest of the binding uses. */
#ifndef TLUA_EXCHANGE_H
#define TLUA_EXCHANGE_H

#include "call.h"

extern const tlua_function tlua_push_row, tlua_take_row;

/* Like tl_lua_check, but evaluates it, and replaces a number or nested table by a tensor. */
tl_tensor *tlua_make_tensor(lua_State *L, int index);

#endif
