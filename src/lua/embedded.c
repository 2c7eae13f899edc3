/* Loads the embedded parts. Scripts reach only those that modules.def makes public. */
#include "embedded.h"
#include "module.h"
#include "trace.h"

#include <tlua/lua.h>

#include <string.h>

/* Stock Lua looks for these names in tlua.so. */
#define MODULE(name, is_safe)                                                   \
  __attribute__((visibility("default"))) int luaopen_tlua_##name(lua_State *L); \
  int luaopen_tlua_##name(lua_State *L) { return open_module(L, #name, is_safe); }

static int open_module(lua_State *L, const char *name, bool is_safe) {
  if (tlua_push_state(L)->is_untrusted && !is_safe)
    return luaL_error(L, "an untrusted script cannot load the module 'tlua.%s'", name);
  tlua_push_embedded(L, lua_pushfstring(L, "lib.%s", name));
  return 1;
}

#include "modules.def"
#undef MODULE

static const luaL_Reg modules[] = {
#define MODULE(name, is_safe) {"tlua." #name, luaopen_tlua_##name},
#include "modules.def"
    {NULL, NULL}};

void tlua_preload_modules(lua_State *L) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  luaL_setfuncs(L, modules, 0);
  lua_pop(L, 1);
}

static int list_ops(lua_State *L) {
  const tl_op *op;
  tlua_add_new_ops(L);
  lua_newtable(L);
  for (int index = 0; (op = tl_op_at(index)); index++) {
    lua_createtable(L, 0, 2);
    lua_pushinteger(L, tl_op_arity(op));
    lua_setfield(L, -2, "arity");
    lua_pushstring(L, tl_op_help(op));
    lua_setfield(L, -2, "help");
    lua_pushstring(L, tl_op_derivative(op));
    lua_setfield(L, -2, "derivative");
    lua_setfield(L, -2, tl_op_name(op));
  }
  return 1;
}

/* Takes a function's name, a format and its arguments, and blames the script's line. */
static int refuse(lua_State *L) {
  luaL_checkstring(L, 2);
  lua_getfield(L, 2, "format");
  lua_insert(L, 2);
  lua_call(L, lua_gettop(L) - 2, 1);
  tlua_push_blame(L);
  lua_pushfstring(L, "%s%s: %s", lua_tostring(L, -1), luaL_checkstring(L, 1), lua_tostring(L, 2));
  return lua_error(L);
}

/* What they need of the binding, and cannot get from its module. */
static void push_native(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, list_ops);
  lua_setfield(L, -2, "ops");
  lua_pushcfunction(L, refuse);
  lua_setfield(L, -2, "refuse");
  tlua_push_kept(L, TLUA_METHODS);
  lua_setfield(L, -2, "members");
  lua_newtable(L);
  for (int index = 0; modules[index].name; index++) {
    lua_pushstring(L, modules[index].name + strlen("tlua."));
    lua_rawseti(L, -2, index + 1);
  }
  lua_setfield(L, -2, "modules");
}

static const struct {
  const char *name;
  void (*push)(lua_State *L); /* NULL if it is a table of the functions */
  const tlua_function *functions;
} c_parts[] = {{"lib.native", push_native, NULL},
               {"lib.terminal", tlua_push_terminal_part, NULL},
               {"lib.plot.native", tlua_push_plot_part, NULL},
               {"lib.trace_native", NULL, tlua_trace_functions},
               {"lib.nn_native", NULL, tlua_nn_functions},
               {"lib.mpi_native", NULL, tlua_mpi_functions}};

static void run_module(lua_State *L, const char *name) {
  int index = 0;
  while (index < tlua_lib_count && strcmp(name, tlua_lib_names[index]) != 0) index++;
  if (index == tlua_lib_count) luaL_error(L, "tlua has no part named %s", name);
  const char *text = tlua_lib_texts[index];
  if (luaL_loadbufferx(L, text, strlen(text), lua_pushfstring(L, "=tlua %s", name), "t"))
    lua_error(L);
  lua_remove(L, -2);
  tlua_push_kept(L, TLUA_ENVIRONMENT);
  lua_setupvalue(L, -2, 1);
  lua_call(L, 0, 1);
}

static void make_part(lua_State *L, const char *name) {
  for (size_t index = 0; index < sizeof c_parts / sizeof *c_parts; index++) {
    if (strcmp(name, c_parts[index].name) != 0) continue;
    if (c_parts[index].push)
      c_parts[index].push(L);
    else
      tlua_push_functions(L, c_parts[index].functions);
    return;
  }
  run_module(L, name);
}

/* The environment keeps each under its name, which has a dot and so is no variable's. */
void tlua_push_embedded(lua_State *L, const char *name) {
  tlua_push_kept(L, TLUA_ENVIRONMENT);
  if (lua_getfield(L, -1, name) == LUA_TNIL) {
    lua_pop(L, 1);
    make_part(L, name);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, name);
  }
  lua_remove(L, -2);
}

static int require_embedded(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  if (strcmp(name, "tlua") == 0) return luaopen_tlua(L);
  tlua_push_embedded(L, name);
  return 1;
}

void tlua_push_environment(lua_State *L) {
  enum { STANDARD_GLOBALS = 40 };
  lua_createtable(L, 0, STANDARD_GLOBALS);
  lua_pushglobaltable(L);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    /* Lua's own libraries and functions, and nothing that a script would expect to be collected. */
    bool is_standard = lua_iscfunction(L, -1);
    const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
    for (const char *const *library =
             (const char *const[]){"_G", "coroutine", "math", "string", "table", "utf8", NULL};
         *library; library++)
      is_standard |= strcmp(name, *library) == 0;
    if (!is_standard || !name[0]) continue;
    lua_pushvalue(L, -1);
    lua_setfield(L, -5, name);
  }
  lua_pop(L, 1);
  lua_pushcfunction(L, require_embedded);
  lua_setfield(L, -2, "require");
}
