/* Runs a script in a state that has a memory cap and an interrupt flag, in a folder of its own, and
 * lets it stage what only a host can: an interrupt, a revoked loan, and allocations that fail. */
#include <tlua/lua.h>

#include <dirent.h>
#include <lauxlib.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { MEMORY_CAP = 32 << 20, TICK_MICROSECONDS = 4000, TICKS_TO_GIVE_UP = 2500 };

/* Calls the function at an index with the values above it, and leaves what pcall would. */
static int protected_call(lua_State *L, int index) {
  bool succeeded = lua_pcall(L, lua_gettop(L) - index, LUA_MULTRET, 0) == LUA_OK;
  lua_pushboolean(L, succeeded);
  lua_replace(L, index - 1);
  return lua_gettop(L) - index + 2;
}

/* ---- Interrupts ---- */

static int flag;
static atomic_int ticks;
static const char *label = "";

static void tick(int number) {
  (void)number;
  __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
  if (++ticks < TICKS_TO_GIVE_UP) return;
  static const char complaint[] = "the interrupt flag did not stop this call: ";
  _exit(write(2, complaint, sizeof complaint - 1) + write(2, label, strlen(label)) ? 2 : 3);
}

static void tick_every(int microseconds) {
  setitimer(ITIMER_PROF, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

/* host.watched(label, fn, ...) is a pcall whose flag goes up after a tick of processor time. */
static int watched(lua_State *L) {
  label = lua_pushstring(L, luaL_checkstring(L, 1));
  lua_insert(L, 1);
  ticks = 0;
  tick_every(TICK_MICROSECONDS);
  int results = protected_call(L, 3);
  tick_every(0);
  __atomic_store_n(&flag, 0, __ATOMIC_RELAXED);
  return results;
}

/* ---- Allocations: the linker sends the library's here, and so the capped Lua heap's too ---- */

static _Atomic int64_t allocations, first_to_fail, last_to_fail, to_interrupt;

static bool fails(void) {
  int64_t number = ++allocations;
  if (number == to_interrupt) __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
  return number >= first_to_fail && number <= last_to_fail;
}

/* Lua skips a finalizer that it has no memory to call, and in one it answers -1 here. */
static lua_State *spared;
static bool is_spared(void) { return spared && lua_gc(spared, LUA_GCISRUNNING) < 0; }

#define WRAP(name, failure, parameters, arguments)           \
  void *__real_##name parameters, *__wrap_##name parameters; \
  void *__wrap_##name parameters { return fails() ? (failure) : __real_##name arguments; }

WRAP(malloc, NULL, (size_t bytes), (bytes))
WRAP(calloc, NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(realloc, is_spared() ? __real_realloc(block, bytes) : NULL, (void *block, size_t bytes),
     (block, bytes))
WRAP(aligned_alloc, NULL, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(open_memstream, NULL, (char **text, size_t *length), (text, length))
WRAP(mmap, MAP_FAILED, (void *at, size_t bytes, int access, int flags, int file, off_t offset),
     (at, bytes, access, flags, file, offset))

static void *call_with_failures(void *L) {
  allocations = 0;
  first_to_fail = lua_tointeger(L, 1);
  last_to_fail = first_to_fail + lua_tointeger(L, 2) - 1;
  to_interrupt = lua_tointeger(L, 2) ? 0 : first_to_fail;
  protected_call(L, 3);
  last_to_fail = to_interrupt = 0;
  __atomic_store_n(&flag, 0, __ATOMIC_RELAXED);
  return NULL;
}

/* host.failing(first, run, fn, ...) is a pcall in which a run of allocations fails; for a run of
 * 0, the first raises the interrupt flag instead. It gives the count of allocations before its
 * results. The cache is emptied, and a new thread has kept no memory for reuse. */
static int failing(lua_State *L) {
  pthread_t thread;
  tl_set_memory_limit(0);
  if (pthread_create(&thread, NULL, call_with_failures, L)) return luaL_error(L, "no thread");
  pthread_join(thread, NULL);
  lua_pushinteger(L, allocations);
  lua_replace(L, 1);
  return lua_gettop(L);
}

/* host.spare_finalizers() keeps the failures from Lua's heap while it calls one. */
static int spare_finalizers(lua_State *L) {
  spared = L;
  return 0;
}

/* ---- The rest ---- */

/* host.revoked() gives a loan whose memory is gone. */
static int revoked(lua_State *L) {
  double *memory = calloc(4, sizeof *memory);
  tl_ref ref = tl_ref_row_major(memory, 2, 2, 2, (tl_type){TL_FLOAT64, TL_CPU});
  tl_tensor *loan;
  if (tl_lend(&ref, &loan) || tl_revoke(loan)) abort();
  free(memory);
  tl_lua_push(L, loan);
  tl_release(loan);
  return 1;
}

/* host.entries(folder) gives the number of its files. */
static int entries(lua_State *L) {
  DIR *folder = opendir(luaL_checkstring(L, 1));
  if (!folder) return luaL_error(L, "no such folder");
  int count = -2;
  while (readdir(folder)) count++;
  closedir(folder);
  lua_pushinteger(L, count);
  return 1;
}

static tl_status run_in_new_state(tl_status run(lua_State *, const char *), const char *text);

/* host.in_new_state(code) runs it where none of the library's parts has been loaded. */
static int in_new_state(lua_State *L) {
  if (run_in_new_state(tl_lua_run, luaL_checkstring(L, 1))) luaL_error(L, "%s", tl_last_error());
  return 0;
}

static char folder[] = "/tmp/tlua-faults-XXXXXX";

/* host.enter_folder() comes after the script's last `require`. */
static int enter_folder(lua_State *L) { return luaL_fileresult(L, chdir(folder) == 0, folder); }

static tl_status run_in_new_state(tl_status run(lua_State *, const char *), const char *text) {
  static const luaL_Reg functions[] = {
      {"watched", watched},           {"failing", failing}, {"spare_finalizers", spare_finalizers},
      {"revoked", revoked},           {"entries", entries}, {"in_new_state", in_new_state},
      {"enter_folder", enter_folder}, {NULL, NULL}};
  lua_State *L = tl_lua_new(&(tl_lua_options){.memory_cap = MEMORY_CAP, .interrupt_flag = &flag});
  if (!L) return TL_NO_MEMORY;
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  luaL_newlib(L, functions);
  lua_setfield(L, -2, "host");
  tl_status status = run(L, text);
  if (spared == L) spared = NULL;
  lua_close(L);
  return status;
}

static void remove_folder(void) {
  DIR *files = opendir(folder);
  if (!files) return;
  for (struct dirent *file; (file = readdir(files));) unlinkat(dirfd(files), file->d_name, 0);
  closedir(files);
  rmdir(folder);
}

int main(int count, char **arguments) {
  if (count != 2 || !mkdtemp(folder)) return EXIT_FAILURE;
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
  tl_status status = run_in_new_state(tl_lua_run_file, arguments[1]);
  remove_folder();
  if (status) fprintf(stderr, "%s\n", tl_last_error());
  if (tl_memory().live) fprintf(stderr, "%zu bytes of tensors have leaked\n", tl_memory().live);
  return status || tl_memory().live;
}
