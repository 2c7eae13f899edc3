/* A plain prompt. An entry is one line, or as many as it takes to finish an expression or a
 * statement; the values that it gives are printed. */
#include "prompt.h"

#include "call.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

static void show_prompt(lua_State *L, const char *global, const char *fallback) {
  int top = lua_gettop(L);
  lua_pushglobaltable(L);
  lua_pushstring(L, global);
  /* Raw, as a script may have made reading an undefined global an error. */
  fputs(lua_rawget(L, -2) == LUA_TNIL ? fallback : luaL_tolstring(L, -1, NULL), stdout);
  fflush(stdout);
  lua_settop(L, top);
}

/* Pushes a line without its newline; at the end of the input, pushes nothing and gives false. */
static bool push_line(lua_State *L) {
  clearerr(stdin); /* the last entry may have been interrupted in io.read */
  int byte = getchar();
  if (byte == EOF) return false;
  luaL_Buffer line;
  luaL_buffinit(L, &line);
  for (; byte != EOF && byte != '\n'; byte = getchar()) luaL_addchar(&line, (char)byte);
  luaL_pushresult(&line);
  return true;
}

/* Pushes the chunk, or the error, that the prefix and the text at the given index compile to. */
static int compile_with(lua_State *L, const char *prefix, int text) {
  lua_pushstring(L, prefix);
  lua_pushvalue(L, text);
  lua_concat(L, 2);
  size_t length;
  const char *code = lua_tolstring(L, -1, &length);
  int status = luaL_loadbuffer(L, code, length, "=stdin");
  lua_remove(L, -2);
  return status;
}

/* Lua's only sign that more text could help is the end of its message. */
static bool is_unfinished(lua_State *L, int status) {
  static const char ending[] = "<eof>";
  if (status != LUA_ERRSYNTAX) return false;
  size_t length, ending_length = sizeof ending - 1;
  const char *message = lua_tolstring(L, -1, &length);
  return length >= ending_length && strcmp(message + length - ending_length, ending) == 0;
}

static bool ends_with_semicolon(lua_State *L, int text) {
  size_t length;
  const char *code = lua_tolstring(L, text, &length);
  return length > 0 && code[length - 1] == ';';
}

/* Pushes a chunk or an error. Text that can be an expression is read as one, so that its values
 * show, unless a final semicolon marks it as a statement. */
static int compile_text(lua_State *L, int text) {
  if (ends_with_semicolon(L, text)) return compile_with(L, "", text);
  int as_expression = compile_with(L, "return ", text);
  if (as_expression == LUA_OK) return LUA_OK;
  bool may_continue = is_unfinished(L, as_expression);
  int as_statement = compile_with(L, "", text);
  bool use_expression = may_continue && as_statement != LUA_OK && !is_unfinished(L, as_statement);
  lua_remove(L, use_expression ? -1 : -2);
  return use_expression ? as_expression : as_statement;
}

static bool append_line(lua_State *L, int text) {
  show_prompt(L, "_PROMPT2", ">> ");
  if (!push_line(L)) return false;
  lua_pushvalue(L, text);
  lua_pushliteral(L, "\n");
  lua_rotate(L, -3, -1);
  lua_concat(L, 3);
  lua_replace(L, text);
  return true;
}

/* lua5.4 still takes "=expression", the way to see a value before Lua 5.3. */
static void expand_equals_sign(lua_State *L, int text) {
  const char *line = lua_tostring(L, text);
  if (line[0] != '=') return;
  lua_pushfstring(L, "return %s", line + 1);
  lua_replace(L, text);
}

/* Replaces the first line of an entry, on top of the stack, by the entry's chunk or an error. */
static int compile_entry(lua_State *L) {
  int text = lua_gettop(L);
  expand_equals_sign(L, text);
  int status = compile_text(L, text);
  while (is_unfinished(L, status) && append_line(L, text)) {
    lua_pop(L, 1);
    status = compile_text(L, text);
  }
  lua_remove(L, text);
  return status;
}

static int print_values(lua_State *L) {
  lua_getglobal(L, "print");
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 0);
  return 0;
}

/* Printing a tensor computes it, which can fail or take long, so it is a call like any other. */
static int run_entry(lua_State *L) {
  int below = lua_gettop(L) - 1;
  int status = cli_call(L, 0, LUA_MULTRET);
  int values = lua_gettop(L) - below;
  if (status != LUA_OK || values == 0) return status;
  luaL_checkstack(L, 2, "too many values to print");
  lua_pushcfunction(L, print_values);
  lua_insert(L, below + 1);
  return cli_call(L, values, 0);
}

void cli_prompt(lua_State *L) {
  for (;;) {
    show_prompt(L, "_PROMPT", "> ");
    if (!push_line(L)) break;
    int status = compile_entry(L);
    if (status == LUA_OK) status = run_entry(L);
    cli_report(L, status, NULL);
  }
  putchar('\n');
}
