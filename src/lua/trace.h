/* The binding's side of tl.grad. A traced value is a handle with another tag, so every function in
 * C refuses it, and none can drop a gradient unseen. While a trace is open, a call that is given
 * one goes to lib/grad/ instead. */
#ifndef TLUA_TRACE_H
#define TLUA_TRACE_H

#include "call.h"

bool tlua_has_traced_argument(lua_State *L);

/* Hands the running function's arguments to its rule, and returns how many results that left. */
int tlua_run_traced(lua_State *L, const tlua_task *task);

extern const tlua_function tlua_grad_functions[], tlua_trace_functions[];

#endif
