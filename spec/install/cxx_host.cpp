// A host in C++, on a Lua that is built as C++ and so throws its errors through tlua.
#include <tlua/lua.h>

#include <lua.hpp>

#include <cstdio>
#include <memory>

namespace {
int unwound = 0;

struct witness {
  ~witness() { unwound++; }
};

int first_element(lua_State *L) {
  witness unwinding;
  tl_ref ref;
  tl_tensor *tensor = tl_lua_check(L, 1);
  if (tl_acquire(tensor, TL_TO_READ, &ref)) return 0;
  lua_pushnumber(L, *static_cast<double *>(tl_ref_begin(&ref).element));
  return tl_unacquire(tensor, &ref) == TL_OK;
}
} // namespace

int main() {
  std::unique_ptr<lua_State, void (*)(lua_State *)> state(tl_lua_new(nullptr), lua_close);
  lua_register(state.get(), "first", first_element);
  if (tl_lua_run(state.get(), "assert(first(tl.ones(2) + 1) == 2)\n"
                              "assert(not pcall(tl.map, {1}, first))\n"
                              "assert(not pcall(tl.add, {1, 2}, {1, 2, 3}))"))
    std::puts(tl_last_error());
  std::printf("unwound %d\n", unwound);
}
