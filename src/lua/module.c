/* Opens the module: makes the state, the metatable, and a closure for every row. */
#include "module.h"
#include "collector.h"
#include "cuda.h"
#include "elementwise.h"
#include "embedded.h"
#include "exchange.h"
#include "handle.h"
#include "trace.h"

#include <tlua/lua.h>

#include <string.h>
#include <unistd.h>

/* The stack while the module is being built. */
enum { STATE = 1, METATABLE, METHODS, MODULE };

static const char state_key;

static void push_closure(lua_State *L, const tlua_function *function, const tl_op *op) {
  lua_pushvalue(L, METATABLE);
  lua_pushvalue(L, STATE);
  tlua_push_function(L, (tlua_task){function, op, lua_touserdata(L, STATE)}, 0);
}

/* With the name on top of the stack. */
static void add_function(lua_State *L, const tlua_function *function, const tl_op *op) {
  lua_pushvalue(L, -1);
  bool is_property = op && lua_rawget(L, METHODS) == LUA_TLIGHTUSERDATA;
  lua_pop(L, 1);
  push_closure(L, function, op);
  if (function->receiver != TLUA_PLAIN && !is_property) {
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, METHODS);
  }
  lua_rawset(L, MODULE);
}

static void add_functions(lua_State *L) {
  static const tlua_function *const lists[] = {
      tlua_create_functions,  tlua_convert_functions, tlua_view_functions,
      tlua_write_functions,   tlua_reduce_functions,  tlua_elementwise_functions,
      tlua_iterate_functions, tlua_control_functions, tlua_select_functions,
      tlua_arrange_functions, tlua_random_functions,  tlua_order_functions,
      tlua_product_functions, tlua_file_functions,    tlua_display_functions,
      tlua_grad_functions,    tlua_dtype_functions,   NULL};
  for (int list = 0; lists[list]; list++) {
    for (const tlua_function *function = lists[list]; function->name; function++) {
      lua_pushstring(L, function->name);
      add_function(L, function, NULL);
    }
  }
  for (const tlua_function *property = tlua_properties; property->name; property++) {
    lua_pushlightuserdata(L, (void *)property);
    lua_setfield(L, METHODS, property->name);
  }
}

static void add_ops(lua_State *L) {
  tlua_state *state = lua_touserdata(L, STATE);
  for (const tl_op *op; (op = tl_op_at(state->op_count)); state->op_count++) {
    lua_pushstring(L, tl_op_name(op));
    add_function(L, tlua_op_function(op, false), op);
    lua_pushfstring(L, "%s_", tl_op_name(op));
    add_function(L, tlua_op_function(op, true), op);
  }
}

static int add_later_ops(lua_State *L) {
  lua_getiuservalue(L, STATE, TLUA_HANDLE_METATABLE);
  lua_getiuservalue(L, STATE, TLUA_METHODS);
  lua_getiuservalue(L, STATE, TLUA_MODULE);
  add_ops(L);
  return 0;
}

void tlua_add_new_ops(lua_State *L) {
  lua_pushcfunction(L, add_later_ops);
  if (tl_op_at(tlua_push_state(L)->op_count))
    lua_call(L, 1, 0);
  else
    lua_pop(L, 2);
}

static int find_new_op(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 2);
  tlua_add_new_ops(L);
  lua_rawget(L, 1);
  return 1;
}

static void add_operators(lua_State *L) {
  static const char *const events[] = {"__add",  "__sub",  "__mul", "__div",  "__idiv",
                                       "__mod",  "__pow",  "__unm", "__band", "__bor",
                                       "__bxor", "__bnot", "__shl", "__shr",  NULL};
  for (const char *const *event = events; *event; event++) {
    const char *name = strcmp(*event, "__unm") == 0 ? "neg" : *event + strlen("__");
    push_closure(L, &tlua_operator_function, tl_op_named(name));
    lua_setfield(L, METATABLE, *event);
  }
}

/* Scripts then cannot reach the metatable, so they can neither call a finalizer nor remove one. */
static void name_metatable(lua_State *L, int index, const char *name) {
  lua_pushstring(L, name);
  lua_setfield(L, index, "__name");
  lua_pushstring(L, name);
  lua_setfield(L, index, "__metatable");
}

static void add_metamethods(lua_State *L) {
  for (const tlua_metamethod *row = tlua_metamethods; row->event; row++) {
    push_closure(L, &row->function, NULL);
    lua_setfield(L, METATABLE, row->event);
  }
  lua_pushnil(L);
  lua_pushvalue(L, METATABLE);
  lua_pushvalue(L, STATE);
  lua_pushvalue(L, METHODS);
  lua_pushcclosure(L, tlua_index, TLUA_OWN);
  lua_setfield(L, METATABLE, "__index");
  name_metatable(L, METATABLE, "tensor");
}

/* Packed handles get a copy of the metatable as it was without the finalizer. */
static void add_finalizer(lua_State *L) {
  lua_newtable(L);
  for (lua_pushnil(L); lua_next(L, METATABLE); lua_rawset(L, -4)) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  lua_setiuservalue(L, STATE, TLUA_PACKED_METATABLE);
  lua_pushvalue(L, STATE);
  lua_pushcclosure(L, tlua_finalize_handle, 1);
  lua_setfield(L, METATABLE, "__gc");
}

static void push_table_of(lua_State *L, const tlua_function *function) {
  lua_newtable(L);
  for (; function->name; function++) {
    push_closure(L, function, NULL);
    lua_setfield(L, -2, function->name);
  }
}

static int make_table_of(lua_State *L) {
  const tlua_function *functions = lua_touserdata(L, 1);
  lua_settop(L, 0);
  tlua_push_state(L);
  lua_getiuservalue(L, STATE, TLUA_HANDLE_METATABLE);
  push_table_of(L, functions);
  return 1;
}

void tlua_push_functions(lua_State *L, const tlua_function *functions) {
  lua_pushcfunction(L, make_table_of);
  lua_pushlightuserdata(L, (void *)functions);
  lua_call(L, 1, 1);
}

static void add_cuda_type(lua_State *L, const char *name, const tlua_function *methods, int kind) {
  lua_newtable(L);
  push_table_of(L, methods);
  lua_setfield(L, -2, "__index");
  lua_pushcfunction(L, tlua_finalize_cuda_object);
  lua_setfield(L, -2, "__gc");
  name_metatable(L, lua_gettop(L), name);
  lua_setiuservalue(L, STATE, kind);
}

static void add_cuda(lua_State *L) {
  add_cuda_type(L, "stream", tlua_stream_methods, TLUA_STREAM_METATABLE);
  add_cuda_type(L, "event", tlua_event_methods, TLUA_EVENT_METATABLE);
  push_table_of(L, tlua_cuda_functions);
  lua_setfield(L, MODULE, "cuda");
}

/* The Array API has some of the products in both places. */
static void add_linalg(lua_State *L) {
  push_table_of(L, tlua_linalg_functions);
  for (const tlua_function *product = tlua_product_functions; product->name; product++) {
    if (!tlua_is_listed("matmul outer tensordot vecdot", product->name, strlen(product->name)))
      continue;
    push_closure(L, product, NULL);
    lua_setfield(L, -2, product->name);
  }
  lua_setfield(L, MODULE, "linalg");
}

static void push_new_state(lua_State *L) {
  tlua_state *state = lua_newuserdatauv(L, sizeof *state, TLUA_STATE_VALUES);
  *state = (tlua_state){0};
  tlua_start_pacing(&state->pacing);
  if (getentropy(&state->generator.seed, sizeof state->generator.seed) != 0)
    luaL_error(L, "tlua: the system gave no random seed");
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, tlua_finalize_state);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
}

static void keep_parts(lua_State *L) {
  push_closure(L, &tlua_push_row, NULL);
  lua_setiuservalue(L, STATE, TLUA_PUSH);
  push_closure(L, &tlua_take_row, NULL);
  lua_setiuservalue(L, STATE, TLUA_TAKE);
  tlua_push_environment(L);
  lua_setiuservalue(L, STATE, TLUA_ENVIRONMENT);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, find_new_op);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, MODULE);
  lua_setiuservalue(L, STATE, TLUA_MODULE);
  lua_setiuservalue(L, STATE, TLUA_METHODS);
  lua_setiuservalue(L, STATE, TLUA_HANDLE_METATABLE);
}

static int build_module(lua_State *L) {
  enum { ROOM = 256 };
  luaL_checkversion(L);
  if (tl_init()) return luaL_error(L, "tlua: %s", tl_last_error());
  push_new_state(L);
  lua_newtable(L);
  lua_createtable(L, 0, ROOM);
  lua_createtable(L, 0, ROOM);
  add_functions(L);
  add_ops(L);
  add_operators(L);
  add_metamethods(L);
  add_finalizer(L);
  add_cuda(L);
  add_linalg(L);
  lua_pushliteral(L, "new");
  lua_setfield(L, MODULE, "newaxis");
  lua_pushliteral(L, "...");
  lua_setfield(L, MODULE, "ellipsis");
  keep_parts(L);
  tlua_preload_modules(L);
  lua_pushvalue(L, STATE);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
  return 1;
}

tlua_state *tlua_push_state(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_pushcfunction(L, build_module);
    lua_call(L, 0, 1);
  }
  return lua_touserdata(L, -1);
}

tlua_state *tlua_find_state(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
  tlua_state *state = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return state;
}

void tlua_push_kept(lua_State *L, int which) {
  tlua_push_state(L);
  lua_getiuservalue(L, -1, which);
  lua_remove(L, -2);
}

int luaopen_tlua(lua_State *L) {
  tlua_add_new_ops(L);
  tlua_push_kept(L, TLUA_MODULE);
  return 1;
}
