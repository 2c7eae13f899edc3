/* The one path into every function: pace the collector, sort out the arguments, run the body, and
 * turn a failure into a Lua error. */
#include "arguments.h"
#include "collector.h"
#include "ctrl_c.h"
#include "tables.h"
#include "trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int call_function(lua_State *L);

void tlua_push_blame(lua_State *L) {
  int level = 1;
  lua_Debug frame;
  for (bool is_inside = false; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sf", &frame);
    lua_CFunction function = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    is_inside = function ? is_inside : strncmp(frame.source, "=tlua ", strlen("=tlua ")) == 0;
    if (!is_inside && function != call_function && function != tlua_index) break;
  }
  luaL_where(L, level);
}

void tlua_refuse(const tlua_call *call, const char *format, ...) {
  char message[1200];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  const char *name = call->op ? tl_op_name(call->op) : call->function->name;
  bool in_place = call->op && call->function->receiver == TLUA_WRITES;
  tlua_push_blame(call->L);
  lua_pushfstring(call->L, "%s%s%s: %s", lua_tostring(call->L, -1), name, in_place ? "_" : "",
                  message);
  lua_error(call->L);
  __builtin_unreachable();
}

void tlua_need_trust(const tlua_call *call, const char *deed) {
  if (call->state->is_untrusted) tlua_refuse(call, "an untrusted script cannot %s", deed);
}

bool tlua_is_listed(const char *list, const char *name, size_t length) {
  while (*list) {
    size_t word = strcspn(list, " ");
    if (word == length && memcmp(list, name, length) == 0) return true;
    list += word + (list[word] == ' ');
  }
  return false;
}

/* With a key and its value on top: moves the value below the key if it is an option. */
static void take_field(tlua_call *call, lua_Integer items) {
  lua_State *L = call->L;
  const char *known = call->function->options;
  if (lua_type(L, -2) != LUA_TSTRING) {
    lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (position < 1 || position > items)
      tlua_refuse(call, "a list has the stray key %s", tlua_describe(call, -2).text);
    lua_pop(L, 1);
    return;
  }
  size_t length;
  const char *name = lua_tolstring(L, -2, &length);
  if (!tlua_is_listed(known, name, length))
    tlua_refuse(call, "unknown option '%.40s' (known: %s)", name, known[0] ? known : "none");
  if (tlua_option(call, name)) tlua_refuse(call, "the option '%s' is given twice", name);
  lua_insert(L, -2);
  call->options[call->option_count].name = name;
  call->options[call->option_count++].index = lua_gettop(L) - 1;
}

static void take_options(tlua_call *call) {
  lua_State *L = call->L;
  for (int index = 1; index <= call->count; index++) {
    if (lua_type(L, index) != LUA_TTABLE) continue;
    lua_Integer items = (lua_Integer)lua_rawlen(L, index);
    for (lua_pushnil(L); lua_next(L, index);) take_field(call, items);
  }
  bool is_data = call->count == 1 && call->function->receiver != TLUA_PLAIN;
  if (call->count && !is_data && lua_type(L, call->count) == LUA_TTABLE &&
      lua_rawlen(L, call->count) == 0)
    call->count--;
}

static void drop_trailing_nils(tlua_call *call) {
  while (call->count && lua_isnil(call->L, call->count)) call->count--;
}

static void sort_arguments(tlua_call *call) {
  const tlua_function *function = call->function;
  call->option_count = 0;
  if (function->options) {
    drop_trailing_nils(call);
    take_options(call);
    drop_trailing_nils(call);
  }
  if (call->count > function->most)
    tlua_refuse(call, "takes at most %d argument%s, got %d", function->most,
                function->most == 1 ? "" : "s", call->count);
}

static tl_status attempt(tlua_call *call) {
  const tlua_function *function = call->function;
  call->results = 1;
  if (function->receiver == TLUA_READS) TLUA_TRY(tlua_coerce(call, call->count ? 1 : 0));
  if (function->receiver == TLUA_WRITES) tlua_tensor(call, 1);
  return function->body(call);
}

/* Calls the running function again with the state's cap and interrupt flag in force, and under
 * protection, so that no error can leave them so. */
__attribute__((noinline)) static int run_guarded(lua_State *L, tlua_state *state) {
  lua_Debug own;
  lua_getstack(L, 0, &own);
  lua_getinfo(L, "f", &own);
  lua_insert(L, 1);
  tl_budget *budget = tl_swap_budget(state->budget);
  const int *flag = tl_swap_interrupt_flag(state->interrupt_flag);
  if (!state->interrupt_flag || flag == &tlua_ctrl_c_flag) tl_swap_interrupt_flag(flag);
  state->needs_guard = false;
  int outcome = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  state->needs_guard = true;
  tl_swap_interrupt_flag(flag);
  tl_swap_budget(budget);
  return outcome == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int run(lua_State *L, const tlua_task *task) {
  if (task->state->needs_guard) return run_guarded(L, task->state);
  if (task->state->traces && tlua_has_traced_argument(L)) return tlua_run_traced(L, task);
  tlua_call call;
  int top = call.count = lua_gettop(L);
  call.L = L;
  call.state = task->state;
  call.function = task->function;
  call.op = task->op;
  call.weak = 0;
  tlua_pace(&call);
  sort_arguments(&call);
  int count = call.count, option_count = call.option_count;
  tl_status status = attempt(&call);
  if (status == TL_NO_MEMORY) { /* the options are kept, as their table may be a tensor by now */
    lua_settop(L, top + option_count);
    call.count = count;
    call.option_count = option_count;
    tlua_collect(&call);
    status = attempt(&call);
  }
  if (status) tlua_refuse(&call, "%s", tl_last_error());
  return call.results;
}

int tlua_dispatch(lua_State *L, const tlua_function *function) {
  return run(L, &(tlua_task){function, NULL, lua_touserdata(L, lua_upvalueindex(TLUA_STATE))});
}

static int call_function(lua_State *L) {
  return run(L, lua_touserdata(L, lua_upvalueindex(TLUA_TASK)));
}

void tlua_push_function(lua_State *L, tlua_task task, int own) {
  *(tlua_task *)lua_newuserdatauv(L, sizeof task, 0) = task;
  lua_insert(L, -(TLUA_STATE + own));
  lua_pushcclosure(L, call_function, TLUA_STATE + own);
}

void tlua_push_iterator(tlua_call *call, const tlua_function *function, int own) {
  lua_pushvalue(call->L, lua_upvalueindex(TLUA_METATABLE));
  lua_pushvalue(call->L, lua_upvalueindex(TLUA_STATE));
  lua_rotate(call->L, -(own + 2), 2);
  tlua_push_function(call->L, (tlua_task){function, NULL, call->state}, own);
}
