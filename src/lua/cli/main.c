/* The tlua program: lua5.4's steps, in lua5.4's order, in a state that has the tensor library. */
#include "editor.h"
#include "options.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each run_ function gives a Lua status, and leaves the message on the stack if it failed. */

static int run_text(lua_State *L, const char *code, const char *chunk_name) {
  int status = luaL_loadbuffer(L, code, strlen(code), chunk_name);
  return status == LUA_OK ? tl_lua_pcall_with_ctrl_c(L, 0, 0) : status;
}

/* A NULL path is the standard input. */
static int run_file(lua_State *L, const char *path) {
  int status = luaL_loadfile(L, path);
  return status == LUA_OK ? tl_lua_pcall_with_ctrl_c(L, 0, 0) : status;
}

static int run_init_variable(lua_State *L) {
  const char *chunk_name = getenv("LUA_INIT_5_4") ? "=LUA_INIT_5_4" : "=LUA_INIT";
  const char *value = getenv(chunk_name + 1);
  if (!value) return LUA_OK;
  return value[0] == '@' ? run_file(L, value + 1) : run_text(L, value, chunk_name);
}

/* The request is "module" or "global=module". */
static int run_require(lua_State *L, const char *request) {
  size_t name_length = strcspn(request, "=");
  const char *global = lua_pushlstring(L, request, name_length);
  lua_getglobal(L, "require");
  lua_pushstring(L, request[name_length] == '=' ? request + name_length + 1 : request);
  int status = tl_lua_pcall_with_ctrl_c(L, 1, 1);
  if (status != LUA_OK) return status;
  lua_setglobal(L, global);
  lua_pop(L, 1);
  return LUA_OK;
}

/* -e, -l and -W take effect in the order given. */
static int run_options(lua_State *L, char **words) {
  int status = LUA_OK, place = 1;
  while (status == LUA_OK) {
    cli_option option = cli_next_option(words, &place);
    if (option.kind == OPTION_NONE) break;
    if (option.kind == OPTION_EXECUTE) status = run_text(L, option.text, "=(command line)");
    if (option.kind == OPTION_REQUIRE) status = run_require(L, option.text);
    if (option.kind == OPTION_WARNINGS) lua_warning(L, "@on", 0);
  }
  return status;
}

/* They come from the global `arg`, which LUA_INIT, -e and -l have had the chance to change. */
static int push_script_arguments(lua_State *L) {
  if (lua_getglobal(L, "arg") != LUA_TTABLE) luaL_error(L, "'arg' is not a table");
  int table = lua_gettop(L);
  int count = (int)luaL_len(L, table);
  luaL_checkstack(L, count, "too many arguments to script");
  for (int i = 1; i <= count; i++) lua_rawgeti(L, table, i);
  lua_remove(L, table);
  luaL_checkstack(L, LUA_MINSTACK, "too many arguments to script");
  return lua_gettop(L) - table + 1;
}

static int run_script(lua_State *L, const cli_options *options) {
  int status = luaL_loadfile(L, options->script_is_stdin ? NULL : options->words[options->script]);
  return status == LUA_OK ? tl_lua_pcall_with_ctrl_c(L, push_script_arguments(L), 0) : status;
}

static bool has_work(const cli_options *options) {
  return options->script || options->executes || options->banner;
}

static int run_command_line(lua_State *L, const cli_options *options) {
  int status = options->no_environment ? LUA_OK : run_init_variable(L);
  if (status == LUA_OK) status = run_options(L, options->words);
  if (status == LUA_OK && options->script) status = run_script(L, options);
  return status != LUA_OK || has_work(options) ? status : run_file(L, NULL);
}

static void set_arg_table(lua_State *L, const cli_options *options) {
  lua_newtable(L);
  for (int place = 0; options->words[place]; place++) {
    lua_pushstring(L, options->words[place]);
    lua_rawseti(L, -2, place - options->script);
  }
  lua_setglobal(L, "arg");
}

static int protected_main(lua_State *L) {
  const cli_options *options = lua_touserdata(L, 1);
  set_arg_table(L, options);
  return run_command_line(L, options) == LUA_OK ? 0 : lua_error(L);
}

/* Gives the message of a failure, or NULL. */
static const char *run_all(lua_State *L, cli_options *options) {
  lua_pushcfunction(L, protected_main);
  lua_pushlightuserdata(L, options);
  if (lua_pcall(L, 1, 0, 0) != LUA_OK)
    return lua_isstring(L, -1) ? lua_tostring(L, -1) : "(error object is not a string)";
  return options->interactive && cli_prompt(L) ? tl_last_error() : NULL;
}

static bool interpret(cli_options *options, const char *program) {
  if (!has_work(options) && isatty(STDIN_FILENO)) options->interactive = options->banner = true;
  if (options->banner) cli_print_version();
  lua_State *L = tl_lua_new(&(tl_lua_options){.ignores_environment = options->no_environment});
  const char *failure = L ? run_all(L, options) : tl_last_error();
  if (failure) fprintf(stderr, "%s: %s\n", program, failure);
  if (L) lua_close(L);
  return !failure;
}

static void explain_mistake(cli_option mistake, const char *program) {
  if (mistake.kind == OPTION_LACKS_VALUE)
    fprintf(stderr, "%s: '%s' needs argument\n", program, mistake.text);
  else
    fprintf(stderr, "%s: unrecognized option '%s'\n", program, mistake.text);
  cli_print_usage(stderr, program);
}

int main(int count, char **words) {
  if (count < 1) return EXIT_FAILURE;
  const char *program = words[0][0] ? words[0] : "tlua";
  cli_options options = cli_parse_options(words);
  switch (options.instead.kind) {
  case OPTION_NONE: return interpret(&options, program) ? EXIT_SUCCESS : EXIT_FAILURE;
  case OPTION_HELP: cli_print_usage(stdout, program); return EXIT_SUCCESS;
  case OPTION_VERSION: cli_print_version(); return EXIT_SUCCESS;
  default: explain_mistake(options.instead, program); return EXIT_FAILURE;
  }
}
