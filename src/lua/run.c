/* Runs scripts for a host that would rather not use Lua's stack. */
#include "run.h"
#include "exchange.h"
#include "module.h"

#include <tlua/lua.h>

#include <string.h>

/* An error object with __tostring chooses its whole message, so it gets no traceback. */
static int describe_error(lua_State *L) {
  if (lua_isstring(L, 1)) {
    luaL_traceback(L, L, lua_tostring(L, 1), 1);
  } else if (!luaL_callmeta(L, 1, "__tostring") || lua_type(L, -1) != LUA_TSTRING) {
    const char *text = lua_pushfstring(L, "(error object is a %s value)", luaL_typename(L, 1));
    luaL_traceback(L, L, text, 1);
  }
  return 1;
}

int tlua_pcall(lua_State *L, int arguments, int results) {
  int handler = lua_gettop(L) - arguments;
  lua_pushcfunction(L, describe_error);
  lua_insert(L, handler);
  int status = lua_pcall(L, arguments, results, handler);
  lua_remove(L, handler);
  return status;
}

tl_status tlua_protect(lua_State *L, lua_CFunction body, void *argument) {
  if (!lua_checkstack(L, 3)) return tl_set_last_error(TL_NO_MEMORY, "out of memory");
  lua_pushcfunction(L, body);
  lua_pushlightuserdata(L, argument);
  int outcome = tlua_pcall(L, 1, 0);
  if (outcome == LUA_OK) return TL_OK;
  const char *message = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error";
  tl_set_last_error(TL_SCRIPT_ERROR, message);
  lua_pop(L, 1);
  const tlua_state *state = tlua_find_state(L);
  if (state && tlua_is_interrupted(state)) return TL_INTERRUPTED;
  return outcome == LUA_ERRMEM ? TL_NO_MEMORY : TL_SCRIPT_ERROR;
}

typedef struct {
  const char *text; /* the code, the path or the global's name */
  tl_tensor *const *arguments;
  int count;
  tl_tensor **result;
} request;

static int call_if_loaded(lua_State *L, int outcome) {
  if (outcome != LUA_OK) return lua_error(L);
  tlua_add_new_ops(L);
  lua_call(L, 0, 0);
  return 0;
}

static int run_code(lua_State *L) {
  const request *asked = lua_touserdata(L, 1);
  return call_if_loaded(L, luaL_loadbufferx(L, asked->text, strlen(asked->text), "=script", "t"));
}

static int run_file(lua_State *L) {
  const request *asked = lua_touserdata(L, 1);
  return call_if_loaded(L, luaL_loadfilex(L, asked->text, "t"));
}

static int set_global(lua_State *L) {
  const request *asked = lua_touserdata(L, 1);
  tl_lua_push(L, asked->arguments[0]);
  lua_setglobal(L, asked->text);
  return 0;
}

static int hand_over(lua_State *L, const request *asked, const char *what) {
  if (lua_isnil(L, -1)) return luaL_error(L, "%s%s is nil, not a tensor", what, asked->text);
  *asked->result = tl_retain(tlua_make_tensor(L, -1));
  return 0;
}

static int get_global(lua_State *L) {
  const request *asked = lua_touserdata(L, 1);
  lua_getglobal(L, asked->text);
  return hand_over(L, asked, "");
}

static int call_global(lua_State *L) {
  const request *asked = lua_touserdata(L, 1);
  if (lua_getglobal(L, asked->text) == LUA_TNIL)
    return luaL_error(L, "there is no function %s", asked->text);
  tlua_add_new_ops(L);
  for (int i = 0; i < asked->count; i++) tl_lua_push(L, asked->arguments[i]);
  lua_call(L, asked->count > 0 ? asked->count : 0, 1);
  return asked->result ? hand_over(L, asked, "the result of ") : 0;
}

tl_status tl_lua_run(lua_State *L, const char *code) {
  return tlua_protect(L, run_code, &(request){.text = code});
}

tl_status tl_lua_run_file(lua_State *L, const char *path) {
  return tlua_protect(L, run_file, &(request){.text = path});
}

tl_status tl_lua_set(lua_State *L, const char *name, tl_tensor *tensor) {
  return tlua_protect(L, set_global, &(request){name, &tensor, 1, NULL});
}

tl_status tl_lua_get(lua_State *L, const char *name, tl_tensor **result) {
  return tlua_protect(L, get_global, &(request){name, NULL, 0, result});
}

tl_status tl_lua_call(lua_State *L, const char *name, tl_tensor *const *arguments, int count,
                      tl_tensor **result) {
  return tlua_protect(L, call_global, &(request){name, arguments, count, result});
}
