/* Makes a ready state. Its allocator is not luaL_newstate's, so the handler for warnings that that
 * would install is here too. */
#include "heap.h"
#include "module.h"
#include "run.h"
#include "sandbox.h"

#include <tlua/lua.h>

#include <lualib.h>
#include <stdio.h>
#include <string.h>

enum { UNTRUSTED_CAP = 256 << 20, INSTRUCTIONS_BETWEEN_LOOKS = 1000 };

/* Warnings are off until a script or its host turns them on, and each comes in pieces. */
static void print_warning(void *context, const char *piece, int continues) {
  tlua_state *state = context;
  bool starts = !state->is_inside_warning;
  state->is_inside_warning = continues;
  if (starts && !continues && piece[0] == '@') {
    if (strcmp(piece, "@on") == 0) state->shows_warnings = true;
    if (strcmp(piece, "@off") == 0) state->shows_warnings = false;
  } else if (state->shows_warnings) {
    fprintf(stderr, "%s%s%s", starts ? "Lua warning: " : "", piece, continues ? "" : "\n");
  }
}

/* Coroutines inherit the hook. Once the flag is up it looks at every instruction, so that no loop
 * around a pcall can slip past. */
static void look_at_flag(lua_State *L, lua_Debug *event) {
  (void)event;
  bool is_raised = tlua_is_interrupted(tlua_find_state(L));
  lua_sethook(L, look_at_flag, LUA_MASKCOUNT, is_raised ? 1 : INSTRUCTIONS_BETWEEN_LOOKS);
  if (is_raised) luaL_error(L, "interrupted!");
}

/* With the preload entry, code that clears package.loaded still gets this copy of the engine. */
static void open_libraries(lua_State *L, const tl_lua_options *options) {
  lua_pushboolean(L, options->ignores_environment);
  lua_setfield(L, LUA_REGISTRYINDEX, "LUA_NOENV"); /* read by the package library */
  if (options->untrusted)
    tlua_open_safe_libraries(L);
  else
    luaL_openlibs(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, luaopen_tlua);
  lua_setfield(L, -2, "tlua");
  luaL_requiref(L, "tlua", luaopen_tlua, false);
  lua_setglobal(L, "tl");
}

typedef struct {
  tl_lua_options options;
  tl_budget *budget;
} plan;

/* Nothing made here is garbage, so collecting would only slow the start. */
static int prepare(lua_State *L) {
  const plan *given = lua_touserdata(L, 1);
  lua_gc(L, LUA_GCSTOP);
  open_libraries(L, &given->options);
  tlua_state *state = tlua_push_state(L);
  state->is_untrusted = given->options.untrusted;
  state->budget = given->budget;
  state->memory_cap = given->options.memory_cap;
  state->interrupt_flag = given->options.interrupt_flag;
  state->needs_guard = state->budget || state->interrupt_flag;
  lua_setwarnf(L, print_warning, state);
  if (state->interrupt_flag)
    lua_sethook(L, look_at_flag, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_LOOKS);
  lua_gc(L, LUA_GCRESTART);
  lua_gc(L, LUA_GCGEN, 0, 0);
  return 0;
}

/* The heap's charges keep the budget alive for as long as the state is. */
lua_State *tl_lua_new(const tl_lua_options *options) {
  plan given = {options ? *options : (tl_lua_options){0}, NULL};
  if (given.options.untrusted && !given.options.memory_cap)
    given.options.memory_cap = UNTRUSTED_CAP;
  if (tl_init() ||
      (given.options.memory_cap && tl_budget_new(given.options.memory_cap, &given.budget)))
    return NULL;
  lua_State *L = tlua_new_state(given.budget);
  tl_budget_release(given.budget);
  if (!L) tl_set_last_error(TL_NO_MEMORY, "not enough memory");
  if (!L || tlua_protect(L, prepare, &given) == TL_OK) return L;
  lua_close(L);
  return NULL;
}
