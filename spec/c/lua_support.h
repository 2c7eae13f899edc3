/* What the C tests of the binding share. */
#ifndef SPEC_C_LUA_SUPPORT_H
#define SPEC_C_LUA_SUPPORT_H

#include "support.h"

#include <tlua/lua.h>

#include <lauxlib.h>
#include <lualib.h>

#define assert_runs(L, code) check_outcome(tl_lua_run(L, code), NULL, __LINE__)
#define assert_fails(call, words) check_outcome(call, words, __LINE__)

static inline void check_outcome(tl_status status, const char *words, int line) {
  if (words ? !status || !strstr(tl_last_error(), words) : status != TL_OK)
    fail_msg("line %d: %s", line, status ? tl_last_error() : "no error");
}

#endif
