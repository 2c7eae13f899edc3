/* The smallest host: a script works on the host's own array.
 *
 *   cc smallest_host.c $(pkg-config --cflags --libs tlua) */
#include <lua.h>
#include <stdio.h>
#include <tlua/lua.h>

int main(void) {
  float samples[] = {1, -4, 2};
  tl_ref ref = tl_ref_of(samples, &(tl_shape){1, {3}}, (tl_type){TL_FLOAT32, TL_CPU});
  tl_tensor *x = NULL;
  lua_State *L = tl_lua_new(NULL);
  bool failed = !L || tl_wrap(&ref, NULL, NULL, &x) || tl_lua_set(L, "x", x) ||
                tl_lua_run(L, "x:div_(x:abs():max())");
  if (failed) fprintf(stderr, "%s\n", tl_last_error());
  printf("%g %g %g\n", samples[0], samples[1], samples[2]);
  tl_release(x);
  if (L) lua_close(L);
  return failed;
}
