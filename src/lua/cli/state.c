/* Creates a state on the program's allocator. luaL_newstate takes no allocator, so the handlers for
 * warnings and panics that it would install are here too. */
#include "state.h"

#include "allocator.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  bool enabled;
  bool inside_message; /* a warning comes in pieces */
} warning_state;

static void obey_control_message(warning_state *warnings, const char *message) {
  if (strcmp(message, "@on") == 0) warnings->enabled = true;
  if (strcmp(message, "@off") == 0) warnings->enabled = false;
}

static void print_warning(void *context, const char *piece, int continues) {
  warning_state *warnings = context;
  bool starts = !warnings->inside_message;
  warnings->inside_message = continues;
  if (starts && !continues && piece[0] == '@')
    obey_control_message(warnings, piece);
  else if (warnings->enabled)
    fprintf(stderr, "%s%s%s", starts ? "Lua warning: " : "", piece, continues ? "" : "\n");
}

/* Lua aborts when this returns. */
static int print_panic(lua_State *L) {
  const char *message = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "no message";
  fprintf(stderr, "PANIC: error outside any protected call (%s)\n", message);
  return 0;
}

lua_State *cli_new_state(void) {
  static warning_state warnings;
  static cli_heap heap;
  lua_State *L = lua_newstate(cli_allocate, &heap);
  if (!L) return NULL;
  lua_atpanic(L, print_panic);
  lua_setwarnf(L, print_warning, &warnings);
  return L;
}
