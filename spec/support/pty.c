/* The Lua module `pty`: runs a shell command on a pseudo-terminal of 80 columns. */
#include <lauxlib.h>
#include <lua.h>

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 20 * 1000 };

typedef struct {
  int terminal;
  pid_t child;
} session;

static int start(lua_State *L) {
  const char *command = luaL_checkstring(L, 1);
  session *own = lua_newuserdatauv(L, sizeof *own, 0);
  own->child = forkpty(&own->terminal, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 80});
  if (own->child < 0) return luaL_error(L, "there is no pseudo-terminal");
  if (own->child == 0) {
    signal(SIGINT, SIG_DFL);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
  }
  luaL_setmetatable(L, "pty");
  return 1;
}

static int type_text(lua_State *L) {
  const session *own = luaL_checkudata(L, 1, "pty");
  size_t length;
  const char *text = luaL_checklstring(L, 2, &length);
  return write(own->terminal, text, length) == (ssize_t)length ? 0 : luaL_error(L, "cannot type");
}

/* Gives the next output, or nothing if the command has ended or has hung. */
static int read_some(lua_State *L) {
  const session *own = luaL_checkudata(L, 1, "pty");
  char text[4096];
  if (poll(&(struct pollfd){own->terminal, POLLIN, 0}, 1, PATIENCE_MS) != 1) return 0;
  ssize_t length = read(own->terminal, text, sizeof text);
  if (length > 0) lua_pushlstring(L, text, (size_t)length);
  return length > 0;
}

/* Kills it if it has not ended. Gives its exit status, or 128 and the signal that ended it. */
static int end_by_force(lua_State *L) {
  session *own = luaL_checkudata(L, 1, "pty");
  int status = 0;
  if (!own->child) return 0;
  kill(own->child, SIGKILL);
  waitpid(own->child, &status, 0);
  close(own->terminal);
  own->child = 0;
  lua_pushinteger(L, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return 1;
}

__attribute__((visibility("default"))) int luaopen_pty(lua_State *L);

int luaopen_pty(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"type", type_text}, {"read", read_some}, {"kill", end_by_force}, {NULL, NULL}};
  luaL_newmetatable(L, "pty");
  luaL_newlib(L, methods);
  lua_setfield(L, -2, "__index");
  lua_pushcfunction(L, start);
  return 1;
}
