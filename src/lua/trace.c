/* Finds traced arguments, and gives lib/grad/ what it cannot do in Lua. */
#include "trace.h"
#include "arguments.h"
#include "embedded.h"

/* A traced value that lies beyond so many items of a table is refused, as it is in a named field.
 */
enum { MOST_ITEMS = 1 << 20 };

static bool holds_traced(lua_State *L, int index, int depth, int *items) {
  if (!lua_istable(L, index)) return tlua_to_traced(L, index) != NULL;
  bool found = false;
  for (lua_Integer i = 1; !found && depth < TL_MAX_AXES && ++*items < MOST_ITEMS; i++) {
    int type = lua_rawgeti(L, index, i);
    found = type != LUA_TNUMBER && holds_traced(L, lua_gettop(L), depth + 1, items);
    lua_pop(L, 1);
    if (type == LUA_TNIL) break;
  }
  return found;
}

bool tlua_has_traced_argument(lua_State *L) {
  tlua_reserve_stack(L, TL_MAX_AXES + LUA_MINSTACK);
  for (int index = 1, count = lua_gettop(L); index <= count; index++)
    if (holds_traced(L, index, 0, &(int){0})) return true;
  return false;
}

static void push_name(lua_State *L, const tlua_task *task) {
  const tlua_function *row = tlua_linalg_functions;
  while (row->name && row != task->function) row++;
  const char *name = task->op ? tl_op_name(task->op) : task->function->name;
  if (row->name || (task->op && task->function->receiver == TLUA_WRITES))
    lua_pushfstring(L, row->name ? "linalg.%s" : "%s_", name);
  else
    lua_pushstring(L, name);
}

int tlua_run_traced(lua_State *L, const tlua_task *task) {
  lua_Debug own;
  tlua_push_embedded(L, "lib.grad.dispatch");
  push_name(L, task);
  lua_pushboolean(L, task->op && task->function->receiver != TLUA_WRITES);
  lua_getstack(L, 0, &own);
  lua_getinfo(L, "f", &own);
  lua_rotate(L, 1, 4);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

static tl_status grad(tlua_call *call) {
  if (!lua_isfunction(call->L, 1))
    tlua_expected(call, tlua_given(call, 1), "the argument", "a function");
  tlua_push_embedded(call->L, "lib.grad");
  lua_pushvalue(call->L, 1);
  lua_call(call->L, 1, 1);
  return TL_OK;
}

/* What is not traced is detached already. A table may hold traced values under any key. */
static tl_status detach(tlua_call *call) {
  if (!tlua_given(call, 1)) tlua_expected(call, 0, "the argument", "a tensor or a number");
  if (call->state->traces && lua_istable(call->L, 1))
    tlua_run_traced(call->L, &(tlua_task){call->function, NULL, call->state});
  else
    lua_pushvalue(call->L, 1);
  return TL_OK;
}

const tlua_function tlua_grad_functions[] = {
    {"grad", grad, TLUA_PLAIN, 1, NULL},
    {"detach", detach, TLUA_ANY, 1, NULL},
    {0},
};

/* A new, traced handle on a plain tensor's values. */
static tl_status mark(tlua_call *call) {
  tl_tensor **result = tlua_push_result(call);
  *result = tl_retain(tlua_tensor(call, 1));
  tlua_to_handle(call->L, -1)->tag = &tlua_traced_tag;
  return TL_OK;
}

/* Takes a table whose keys are traced handles, and makes them plain. */
static tl_status unmark(tlua_call *call) {
  luaL_checktype(call->L, 1, LUA_TTABLE);
  for (lua_pushnil(call->L); lua_next(call->L, 1); lua_pop(call->L, 1)) {
    tlua_handle *handle = tlua_to_traced(call->L, -2);
    if (handle) handle->tag = &tlua_handle_tag;
  }
  call->results = 0;
  return TL_OK;
}

static tl_status count_traces(tlua_call *call) {
  call->state->traces += (int)tlua_integer(call, 1, "the change");
  call->results = 0;
  return TL_OK;
}

/* Whether nothing else can see its memory, and it can be written. */
static tl_status is_private(tlua_call *call) {
  const tl_tensor *tensor = tlua_tensor(call, 1);
  lua_pushboolean(call->L, !tl_is_readonly(tensor) && !tl_shares_storage(tensor));
  return TL_OK;
}

/* A copy that stays pending unless it is small, and that tl.sync and the collector leave so. */
static tl_status keep(tlua_call *call) {
  tl_tensor **result = tlua_push_result(call);
  const tl_tensor *tensor = tlua_tensor(call, 1);
  return tl_astype(tensor, tl_dtype_of(tensor), result);
}

/* Makes a handle that was traced stand for the second argument's tensor, unless that has gone. */
static tl_status rebind(tlua_call *call) {
  tlua_unpack_arguments(call);
  tlua_handle *handle = tlua_to_handle(call->L, 1), *other = tlua_to_handle(call->L, 2);
  call->results = 0;
  if (!handle || !other || !*handle->owner || !*other->owner) return TL_OK;
  tl_tensor *tensor = tl_retain(*other->owner);
  tlua_free_handle(handle);
  *handle->owner = tensor;
  return TL_OK;
}

const tlua_function tlua_trace_functions[] = {
    {"mark", mark, TLUA_WRITES, 1, NULL},
    {"unmark", unmark, TLUA_PLAIN, 1, NULL},
    {"count_traces", count_traces, TLUA_PLAIN, 1, NULL},
    {"is_private", is_private, TLUA_WRITES, 1, NULL},
    {"keep", keep, TLUA_WRITES, 1, NULL},
    {"rebind", rebind, TLUA_PLAIN, 2, NULL},
    {0},
};
