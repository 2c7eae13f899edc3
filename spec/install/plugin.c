/* A C module for the tlua program, which finds the library in the program itself. */
#include <lauxlib.h>
#include <tlua/lua.h>

static void triple(void *out, const void *const *in, size_t count, void *context) {
  (void)context;
  for (size_t i = 0; i < count; i++) ((double *)out)[i] = 3 * ((const double *)in[0])[i];
}

int luaopen_plugin(lua_State *L) {
  tl_op_definition op = {.name = "triple", .arity = 1, .forms[TL_FLOAT64].loop = triple};
  return tl_register_op(&op, NULL) ? luaL_error(L, "%s", tl_last_error()) : 0;
}
