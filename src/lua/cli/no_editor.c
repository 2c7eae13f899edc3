/* The prompt of a build without libedit. */
#include "editor.h"

#include <stdio.h>
#include <unistd.h>

tl_status cli_prompt(lua_State *L) {
  if (isatty(STDIN_FILENO))
    puts("This tlua was built without line editing, history or completion.");
  return tl_lua_prompt(L, NULL);
}
