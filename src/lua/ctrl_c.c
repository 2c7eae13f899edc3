/* The handler sets a hook, as lua_sethook is the one function of Lua that is safe in it, and raises
 * the flag that the engine watches. */
#include "ctrl_c.h"
#include "run.h"

#include <tlua/lua.h>

#include <lauxlib.h>

static lua_State *volatile running; /* the innermost coroutine that is known */
int tlua_ctrl_c_flag;
static volatile sig_atomic_t presses, most_presses;

static void raise_interruption(lua_State *L, lua_Debug *event) {
  (void)event;
  if (presses < 2) {
    lua_sethook(L, NULL, 0, 0);
    __atomic_store_n(&tlua_ctrl_c_flag, 0, __ATOMIC_RELAXED);
  }
  if (presses) luaL_error(L, "interrupted!");
}

/* A hook that stays must spare calls, or it would stop the message handler too. */
static void set_hook(lua_State *L) {
  int every_event = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT;
  lua_sethook(L, raise_interruption, presses < 2 ? every_event : LUA_MASKCOUNT, 1);
}

/* The last press to be caught restores the default, which kills code that reaches no hook. */
static void request_interruption(int number) {
  if (++presses >= most_presses) signal(number, SIG_DFL);
  __atomic_store_n(&tlua_ctrl_c_flag, 1, __ATOMIC_RELAXED);
  set_hook(running);
}

/* Without SA_RESTART, a blocked read returns. */
static struct sigaction handle_with(void handler(int)) {
  struct sigaction action = {.sa_handler = handler}, previous;
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, &previous);
  return previous;
}

static void do_nothing(int number) { (void)number; }

struct sigaction tlua_disarm_ctrl_c(void) {
  return handle_with(do_nothing);
}

static int pcall_catching(lua_State *L, int arguments, int results, int most) {
  lua_State *outer = running;
  lua_Hook hook = lua_gethook(L);
  int mask = lua_gethookmask(L), count = lua_gethookcount(L), outer_most = most_presses;
  running = L;
  most_presses = most;
  const int *flag = tl_swap_interrupt_flag(&tlua_ctrl_c_flag);
  struct sigaction previous = handle_with(request_interruption);
  int status = tlua_pcall(L, arguments, results);
  sigaction(SIGINT, &previous, NULL);
  tl_swap_interrupt_flag(flag);
  /* A signal that came as the call ended must not stop the next one. */
  if (presses) lua_sethook(L, hook, mask, count);
  presses = tlua_ctrl_c_flag = 0;
  running = outer;
  most_presses = outer_most;
  return status;
}

int tl_lua_pcall_with_ctrl_c(lua_State *L, int arguments, int results) {
  return pcall_catching(L, arguments, results, 1);
}
int tlua_pcall_entry(lua_State *L, int arguments, int results) {
  return pcall_catching(L, arguments, results, 2);
}

/* The real one is called under protection, so that `running` is always put back. */
static int resume(lua_State *L) {
  lua_State *outer = running, *inner = lua_tothread(L, 1);
  luaL_argexpected(L, inner, 1, "coroutine");
  int before = presses;
  lua_pushvalue(L, 1); /* keeps it from being collected */
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_rotate(L, 1, 2);
  if (outer == L) running = inner;
  int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  running = outer;
  if (presses != before && outer == L) set_hook(L);
  return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

int tlua_watch_resume(lua_State *L) {
  lua_settop(L, 1);
  if (lua_tocfunction(L, 1) != resume) lua_pushcclosure(L, resume, 1);
  return 1;
}
