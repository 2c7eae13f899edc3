/* What shows work to a person: tl.progress, and what the embedded Lua asks about the terminal. */
#include "arguments.h"
#include "collector.h"
#include "embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && value[0] ? value : NULL;
}

/* By the environment, as a host need not have set the locale. */
static bool shows_unicode(void) {
  const char *locale = setting("LC_ALL");
  if (!locale) locale = setting("LC_CTYPE");
  if (!locale) locale = setting("LANG");
  const char *code = locale ? strchr(locale, '.') : NULL;
  return code && (strncasecmp(code, ".utf-8", 6) == 0 || strncasecmp(code, ".utf8", 5) == 0);
}

static void set_flag(lua_State *L, const char *name, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, name);
}

/* Gives nothing if the descriptor is no terminal, or one that cannot move its cursor. */
static int describe(lua_State *L) {
  enum { USUAL_COLUMNS = 80, USUAL_ROWS = 24 };
  struct winsize size;
  const char *kind = setting("TERM");
  if (ioctl((int)luaL_checkinteger(L, 1), TIOCGWINSZ, &size) != 0) return 0;
  if (kind && strcmp(kind, "dumb") == 0) return 0;
  lua_createtable(L, 0, 4);
  lua_pushinteger(L, size.ws_col ? size.ws_col : USUAL_COLUMNS);
  lua_setfield(L, -2, "columns");
  lua_pushinteger(L, size.ws_row ? size.ws_row : USUAL_ROWS);
  lua_setfield(L, -2, "rows");
  set_flag(L, "has_colour", !setting("NO_COLOR"));
  set_flag(L, "has_unicode", shows_unicode());
  return 1;
}

static int write_status(lua_State *L) {
  fputs(luaL_checkstring(L, 1), stderr);
  fflush(stderr);
  return 0;
}

static int read_clock(lua_State *L) {
  lua_pushnumber(L, tlua_clock());
  return 1;
}

void tlua_push_terminal_part(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"describe", describe}, {"write", write_status}, {"clock", read_clock}, {NULL, NULL}};
  luaL_newlib(L, functions);
}

static tl_status progress(tlua_call *call) {
  lua_State *L = call->L;
  call->results = 4; /* those of a generic for */
  tlua_push_embedded(L, "lib.progress");
  lua_insert(L, 1);
  lua_call(L, call->count, call->results + 1);
  if (!lua_isnil(L, -1)) tlua_refuse(call, "%s", lua_tostring(L, -1));
  lua_pop(L, 1);
  return TL_OK;
}

const tlua_function tlua_display_functions[] = {
    {"progress", progress, TLUA_PLAIN, 5, NULL},
    {0},
};
