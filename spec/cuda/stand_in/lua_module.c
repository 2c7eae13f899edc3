// The Lua module `stand_in`, which gives specs the calls of stand_in.h.
#include "stand_in.h"

#include <lauxlib.h>
#include <lua.h>

static void set_field(lua_State *state, const char *name, uint64_t value) {
  lua_pushinteger(state, (lua_Integer)value);
  lua_setfield(state, -2, name);
}

static int counters(lua_State *state) {
  StandInCounters now = stand_in_counters();
  lua_newtable(state);
#define SET(name) set_field(state, #name, now.name);
  STAND_IN_COUNTERS(SET)
#undef SET
  return 1;
}

static int faults(lua_State *state) {
  lua_newtable(state);
  for (size_t index = 0; stand_in_fault(index); index++) {
    lua_pushstring(state, stand_in_fault(index));
    lua_rawseti(state, -2, (lua_Integer)index + 1);
  }
  return 1;
}

static int set_memory(lua_State *state) {
  lua_Integer bytes = luaL_checkinteger(state, 1);
  luaL_argcheck(state, bytes >= 0, 1, "a capacity cannot be negative");
  stand_in_set_memory((uint64_t)bytes);
  return 0;
}

__attribute__((visibility("default"))) int luaopen_stand_in(lua_State *state);

int luaopen_stand_in(lua_State *state) {
  static const luaL_Reg functions[] = {
      {"counters", counters}, {"faults", faults}, {"set_memory", set_memory}, {NULL, NULL}};
  luaL_newlib(state, functions);
  return 1;
}
