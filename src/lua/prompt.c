/* The prompt's loop, and what lib/prompt.lua needs of the system. Entries are called from here, so
 * that their tracebacks show nothing of the prompt. */
#include "ctrl_c.h"
#include "embedded.h"
#include "module.h"
#include "run.h"

#include <tlua/lua.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char session_key;

static tl_lua_line push_plain_line(lua_State *L, const char *prompt) {
  int byte;
  luaL_Buffer line;
  fputs(prompt, stdout);
  fflush(stdout);
  clearerr(stdin); /* the last entry may have been interrupted in io.read */
  luaL_buffinit(L, &line);
  while ((byte = getchar()) != EOF && byte != '\n') luaL_addchar(&line, (char)byte);
  bool is_cancelled = byte == EOF && ferror(stdin) && errno == EINTR,
       is_empty = luaL_bufflen(&line) == 0;
  luaL_pushresult(&line);
  return is_cancelled ? TL_LINE_CANCELLED : byte == EOF && is_empty ? TL_LINE_END : TL_LINE_READ;
}

/* Gives the text, or false if it was cancelled, or nil at the end of the input. */
static int read_line(lua_State *L) {
  const tl_lua_editor *editor = lua_touserdata(L, lua_upvalueindex(1));
  const char *prompt = luaL_checkstring(L, 1), *text = NULL;
  fflush(stdout);
  tl_lua_line outcome =
      editor ? editor->read(editor->context, prompt, &text) : push_plain_line(L, prompt);
  if (outcome == TL_LINE_CANCELLED) lua_pushboolean(L, false);
  if (outcome == TL_LINE_READ && editor) lua_pushstring(L, text);
  return outcome != TL_LINE_END;
}

static int remember(lua_State *L) {
  const tl_lua_editor *editor = lua_touserdata(L, lua_upvalueindex(1));
  if (editor && editor->remember) editor->remember(editor->context, luaL_checkstring(L, 1));
  return 0;
}

static FILE *stream_at(lua_State *L, int index) {
  return luaL_checkoption(L, index, NULL, (const char *const[]){"stdout", "stderr", NULL}) ? stderr
                                                                                           : stdout;
}

static int write_text(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 2, &length);
  fflush(stdout);
  fwrite(text, 1, length, stream_at(L, 1));
  return 0;
}

/* Gives the terminal's width and whether it wants colour, or nothing if it is no terminal. */
static int describe_terminal(lua_State *L) {
  struct winsize size;
  const char *refusal = getenv("NO_COLOR"), *kind = getenv("TERM");
  if (ioctl(fileno(stream_at(L, 1)), TIOCGWINSZ, &size) != 0) return 0;
  lua_pushinteger(L, size.ws_col ? size.ws_col : 80);
  lua_pushboolean(L, !(refusal && refusal[0]) && kind && strcmp(kind, "dumb") != 0);
  return 2;
}

static int close_folder(lua_State *L) {
  DIR **folder = lua_touserdata(L, 1);
  if (*folder) closedir(*folder);
  return 0;
}

/* Gives the names in a folder, each with a slash if it is a folder too. */
static int list_folder(lua_State *L) {
  DIR **folder = lua_newuserdatauv(L, sizeof(void *), 0);
  *folder = NULL;
  lua_newtable(L);
  lua_pushcfunction(L, close_folder);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);
  if (!tlua_push_state(L)->is_untrusted) *folder = opendir(luaL_checkstring(L, 1));
  lua_newtable(L);
  struct stat facts;
  for (const struct dirent *entry; *folder && (entry = readdir(*folder));) {
    bool is_folder =
        fstatat(dirfd(*folder), entry->d_name, &facts, 0) == 0 && S_ISDIR(facts.st_mode);
    lua_pushfstring(L, "%s%s", entry->d_name, is_folder ? "/" : "");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
  return 1;
}

static void push_system(lua_State *L) {
  static const luaL_Reg functions[] = {{"read", read_line},   {"remember", remember},
                                       {"write", write_text}, {"terminal", describe_terminal},
                                       {"list", list_folder}, {"watch_resume", tlua_watch_resume},
                                       {NULL, NULL}};
  luaL_newlibtable(L, functions);
  lua_pushvalue(L, 1);
  luaL_setfuncs(L, functions, 1);
  luaopen_debug(L);
  lua_setfield(L, -2, "debug");
}

enum { SESSION = 2, MOST_TRIES = 5 };

/* An entry can break the prompt's own code, or leave it no memory. */
static void report_own_error(lua_State *L) {
  if (lua_type(L, -1) == LUA_TSTRING) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_pop(L, 1);
}

/* Pushes a chunk, or nil at the end. It gives up on a fault that keeps coming back. */
static void push_next_chunk(lua_State *L) {
  for (int tries = 1;; tries++) {
    lua_getfield(L, SESSION, "next_chunk");
    if (lua_pcall(L, 0, 1, 0) == LUA_OK) return;
    if (tries == MOST_TRIES) lua_error(L);
    report_own_error(L);
  }
}

/* With the chunk on top. Printing a tensor computes it, so that is a call like any other. */
static void run_entry(lua_State *L) {
  int status = tlua_pcall_entry(L, 0, LUA_MULTRET);
  if (status == LUA_OK) {
    luaL_checkstack(L, 3, "too many values to print");
    lua_getfield(L, SESSION, "show");
    lua_insert(L, SESSION + 1);
    status = tlua_pcall_entry(L, lua_gettop(L) - SESSION - 1, 0);
  }
  lua_getfield(L, SESSION, "finish");
  lua_insert(L, SESSION + 1);
  if (lua_pcall(L, status != LUA_OK, 0, 0) != LUA_OK) report_own_error(L);
}

static int run_session(lua_State *L) {
  tlua_push_embedded(L, "lib.prompt");
  push_system(L);
  lua_call(L, 1, 1);
  lua_pushvalue(L, SESSION);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &session_key);
  for (;;) {
    push_next_chunk(L);
    if (lua_isnil(L, -1)) break;
    run_entry(L);
  }
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &session_key);
  return 0;
}

tl_status tl_lua_prompt(lua_State *L, const tl_lua_editor *editor) {
  if (!editor && !isatty(STDIN_FILENO)) return tlua_protect(L, run_session, NULL);
  struct sigaction previous = tlua_disarm_ctrl_c();
  tl_status status = tlua_protect(L, run_session, (void *)editor);
  sigaction(SIGINT, &previous, NULL);
  return status;
}

typedef struct {
  const char *text;
  size_t typed;
  char *choices;
} completion;

static int complete(lua_State *L) {
  completion *asked = lua_touserdata(L, 1);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &session_key) == LUA_TNIL) return 0;
  lua_getfield(L, -1, "complete");
  lua_pushstring(L, asked->text);
  lua_call(L, 1, 2);
  asked->typed = (size_t)lua_tointeger(L, -1);
  if (lua_rawlen(L, -2)) asked->choices = strdup(lua_tostring(L, -2));
  return 0;
}

char *tl_lua_complete(lua_State *L, const char *text, size_t *typed) {
  completion asked = {text, 0, NULL};
  tlua_protect(L, complete, &asked);
  *typed = asked.typed;
  return asked.choices;
}
