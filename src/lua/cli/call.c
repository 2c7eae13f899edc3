/* Protected calls with tracebacks, and the SIGINT handler that is in force while they run. */
#include "call.h"

#include <lauxlib.h>
#include <signal.h>
#include <stdio.h>

static lua_State *volatile running_state;

static void raise_interruption(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  luaL_error(L, "interrupted!");
}

/* lua_sethook is the one function of Lua that is safe in a signal handler. */
static void request_interruption(int signal_number) {
  (void)signal_number;
  int every_event = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT;
  lua_sethook(running_state, raise_interruption, every_event, 1);
}

/* The handler serves once, so a second Ctrl-C kills code that never reaches the hook. Without
 * SA_RESTART, a blocked read returns and does reach it. */
static struct sigaction catch_interruption(lua_State *L) {
  struct sigaction action = {.sa_handler = request_interruption, .sa_flags = (int)SA_RESETHAND};
  struct sigaction previous;
  running_state = L;
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, &previous);
  return previous;
}

/* A signal that came as the call ended must not stop the next one. */
static void stop_catching(lua_State *L, const struct sigaction *previous) {
  sigaction(SIGINT, previous, NULL);
  if (lua_gethook(L) == raise_interruption) lua_sethook(L, NULL, 0, 0);
}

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

int cli_call(lua_State *L, int arguments, int results) {
  int handler = lua_gettop(L) - arguments;
  lua_pushcfunction(L, describe_error);
  lua_insert(L, handler);
  struct sigaction previous = catch_interruption(L);
  int status = lua_pcall(L, arguments, results, handler);
  stop_catching(L, &previous);
  lua_remove(L, handler);
  return status;
}

bool cli_report(lua_State *L, int status, const char *program) {
  if (status == LUA_OK) return true;
  const char *message = lua_tostring(L, -1);
  if (program) fprintf(stderr, "%s: ", program);
  fprintf(stderr, "%s\n", message ? message : "(error object is not a string)");
  lua_pop(L, 1);
  return false;
}
