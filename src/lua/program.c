/* The program's streams are files in memory. With no pipe, neither side can wait on the other for
 * ever, and a program that ends early raises no SIGPIPE. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "program.h"
#include "ctrl_c.h"
#include "module.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { INPUT, OUTPUT, ERRORS, DATA, STREAMS }; /* their numbers in the program */
enum { MOST_WORDS = 8 };

static int close_streams(lua_State *L) {
  const int *streams = lua_touserdata(L, 1);
  for (int i = 0; i < STREAMS; i++)
    if (streams[i] >= 0) close(streams[i]);
  return 0;
}

/* They are closed when the calling function returns or raises. */
static int *push_streams(lua_State *L) {
  int *streams = lua_newuserdatauv(L, STREAMS * sizeof *streams, 0);
  for (int i = 0; i < STREAMS; i++) streams[i] = -1;
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_streams);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);
  return streams;
}

/* Numbered above the program's own, so that handing one over overwrites no other. */
static int open_stream(const char *bytes, size_t length) {
  int file = memfd_create("tlua", MFD_CLOEXEC);
  if (file < 0) return -1;
  ssize_t step = 0;
  for (size_t done = 0; done < length && step >= 0; done += (size_t)step)
    step = pwrite(file, bytes + done, length - done, (off_t)done);
  int stream = step < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, STREAMS);
  close(file);
  return stream;
}

static void push_contents(lua_State *L, int stream) {
  enum { STEP = 1 << 16 };
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  lseek(stream, 0, SEEK_SET);
  for (ssize_t step; (step = read(stream, luaL_prepbuffsize(&buffer, STEP), STEP)) > 0;)
    luaL_addsize(&buffer, (size_t)step);
  luaL_pushresult(&buffer);
}

/* Gives 0 or an errno. */
static int start(const char **words, const int *streams, pid_t *child) {
  posix_spawn_file_actions_t actions;
  int problem = posix_spawn_file_actions_init(&actions);
  if (problem) return problem;
  for (int i = 0; i < STREAMS && !problem; i++)
    problem = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (!problem) problem = posix_spawnp(child, words[0], &actions, NULL, (char **)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return problem;
}

/* In a host that ignores SIGCHLD the status is lost, and counts as 0. */
static int wait_for(pid_t child, const tlua_state *state) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (tlua_is_interrupted(state) || __atomic_load_n(&tlua_ctrl_c_flag, __ATOMIC_RELAXED))
      kill(child, SIGKILL);
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int fail(lua_State *L, int problem) {
  lua_pushnil(L);
  lua_pushstring(L, strerror(problem));
  lua_pushboolean(L, problem == ENOENT);
  return 3;
}

int tlua_run_program(lua_State *L) {
  const char *words[MOST_WORDS + 1] = {0}, *bytes[STREAMS] = {0};
  size_t lengths[STREAMS] = {0};
  bytes[INPUT] = luaL_checklstring(L, 2, &lengths[INPUT]);
  bytes[DATA] = luaL_checklstring(L, 3, &lengths[DATA]);
  for (int i = 0; i < MOST_WORDS && lua_geti(L, 1, i + 1) == LUA_TSTRING; i++)
    words[i] = lua_tostring(L, -1);
  if (!words[0]) return fail(L, EINVAL);
  int *streams = push_streams(L);
  for (int i = 0; i < STREAMS; i++) {
    streams[i] = open_stream(bytes[i], lengths[i]);
    if (streams[i] < 0) return fail(L, errno);
  }
  pid_t child;
  int problem = start(words, streams, &child);
  if (problem) return fail(L, problem);
  lua_pushinteger(L, wait_for(child, tlua_find_state(L)));
  push_contents(L, streams[OUTPUT]);
  push_contents(L, streams[ERRORS]);
  return 3;
}
