/* The Lua 5.4 binding of the tlua engine. For lua_close and the rest, include Lua's own. */
#ifndef TLUA_LUA_H
#define TLUA_LUA_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct lua_State;

/* ---- In a state of the host's. Like Lua's own functions, these may raise an error ---- */

/* Pushes the module table, and lets `require` find tlua's other modules, such as tlua.plot. Opening
 * it again in the same state gives the same table. */
int luaopen_tlua(struct lua_State *L);

/* Pushes a tensor, with a reference of its own. */
void tl_lua_push(struct lua_State *L, tl_tensor *tensor);

/* The tensor at an index. It is borrowed: retain it before running Lua or allocating in it. For any
 * other value, the first gives NULL and the second raises. */
tl_tensor *tl_lua_test(struct lua_State *L, int index);
tl_tensor *tl_lua_check(struct lua_State *L, int index);

/* ---- A ready interpreter ---- */

/* All zeros are the defaults. */
typedef struct {
  /* No files, programs, environment, C modules, bytecode, debug library or GPU, and no say in the
   * process's settings. */
  bool untrusted;
  /* Bytes for the Lua heap and the scripts' tensors together. 0 is no cap, or if untrusted 256 MB.
   */
  size_t memory_cap;
  /* While it is not 0, scripts and tensor ops fail, as tl_swap_interrupt_flag describes. */
  const int *interrupt_flag;
  bool ignores_environment; /* LUA_PATH and LUA_CPATH */
} tl_lua_options;

/* A state with Lua's libraries and the global `tl`, which lua_close ends. The options may be NULL.
 * Gives NULL on failure, with the reason in tl_last_error. */
struct lua_State *tl_lua_new(const tl_lua_options *options);

/* ---- Running scripts, in either kind of state. These never raise, and leave the stack as it was.
 * A script's error is TL_SCRIPT_ERROR, with its traceback in tl_last_error; it is TL_INTERRUPTED
 * while the state's flag is up, and TL_NO_MEMORY if the Lua heap is full ---- */

/* Both take text, and not bytecode. */
tl_status tl_lua_run(struct lua_State *L, const char *code);
tl_status tl_lua_run_file(struct lua_State *L, const char *path);

/* Global variables. A Lua number or nested table comes back as a tensor too. */
tl_status tl_lua_set(struct lua_State *L, const char *name, tl_tensor *tensor);
tl_status tl_lua_get(struct lua_State *L, const char *name, tl_tensor **result);

/* Calls a global function. `result` may be NULL. */
tl_status tl_lua_call(struct lua_State *L, const char *name, tl_tensor *const *arguments, int count,
                      tl_tensor **result);

/* tl_revoke, after collecting the script's dead temporaries if that is cheaper than a copy for
 * them. */
tl_status tl_lua_revoke(struct lua_State *L, const tl_tensor *tensor);

/* ---- For a terminal. These handle SIGINT while they run, in one thread at a time ---- */

/* lua_pcall, with a traceback. Ctrl-C raises an error, and a second ends the program. */
int tl_lua_pcall_with_ctrl_c(struct lua_State *L, int arguments, int results);

typedef enum { TL_LINE_READ, TL_LINE_CANCELLED, TL_LINE_END } tl_lua_line;

/* Where the prompt gets its input. */
typedef struct {
  /* The text has no final newline, and lasts until the next call. A paste may have several lines.
   */
  tl_lua_line (*read)(void *context, const char *prompt, const char **text);
  void (*remember)(void *context, const char *entry); /* may be NULL */
  void *context;
} tl_lua_editor;

/* Runs the prompt on the standard output until its input ends. With no editor, it reads the
 * standard input. */
tl_status tl_lua_prompt(struct lua_State *L, const tl_lua_editor *editor);

/* For an editor that is reading: what could replace the last `*typed` bytes of the text, each ended
 * by a newline. The caller passes it to free. NULL if there is nothing. */
char *tl_lua_complete(struct lua_State *L, const char *text, size_t *typed);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
