/* The functions that steer and inspect evaluation, memory and threads. */
#include "control.h"
#include "arguments.h"
#include "collector.h"
#include "convert.h"
#include "embedded.h"

#include <stdlib.h>

#define STEER "change the settings of the process"

static tl_status eval(tlua_call *call) {
  lua_pushvalue(call->L, 1);
  return tl_eval(tlua_tensor(call, 1));
}

tl_status tlua_free(tlua_call *call) {
  tlua_handle *handle = tlua_to_handle(call->L, 1);
  if (!handle) tlua_expected(call, tlua_given(call, 1), "the argument", "a tensor");
  tlua_free_handle(handle);
  call->results = 0;
  return TL_OK;
}

static tl_status explain(tlua_call *call) { return tlua_push_text(call, tl_explain); }

static tl_status sync(tlua_call *call) {
  call->results = 0;
  TLUA_TRY(tlua_finish_pending(call));
  return tl_sync();
}

/* Evaluates what the function returns, and whatever else it deferred and did not use. */
static tl_status call_and_force(tlua_call *call) {
  lua_State *L = call->L;
  int top = lua_gettop(L);
  uint64_t deferred = call->state->deferred;
  lua_pushvalue(L, 1);
  lua_call(L, 0, LUA_MULTRET);
  for (int index = lua_gettop(L); index > top; index--) {
    const tlua_handle *handle = tlua_to_handle(L, index);
    if (handle && *handle->owner) TLUA_TRY(tl_eval(*handle->owner));
  }
  lua_settop(L, top);
  return call->state->deferred == deferred ? TL_OK : tlua_finish_pending(call);
}

static tl_status time_batch(tlua_call *call, int64_t calls, double *seconds) {
  if (tlua_is_interrupted(call->state)) tlua_refuse(call, "interrupted!");
  double start = tlua_clock();
  for (int64_t i = 0; i < calls && !tlua_is_interrupted(call->state); i++)
    TLUA_TRY(call_and_force(call));
  TLUA_TRY(tl_sync());
  *seconds = tlua_clock() - start;
  return TL_OK;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median over batches that are long enough for the clock. Shorter ones only warm up. */
static tl_status timeit(tlua_call *call) {
  enum { MOST_BATCHES = 101 };
  if (!lua_isfunction(call->L, 1))
    tlua_expected(call, tlua_given(call, 1), "the argument", "a function");
  double budget = tlua_real_option(call, "seconds", 0.2), each[MOST_BATCHES], seconds;
  int batches = 0;
  TLUA_TRY(tlua_finish_pending(call));
  TLUA_TRY(time_batch(call, 1, &seconds)); /* which may compile a kernel */
  double deadline = tlua_clock() + budget;
  for (int64_t calls = 1; batches < MOST_BATCHES && (!batches || tlua_clock() < deadline);) {
    TLUA_TRY(time_batch(call, calls, &seconds));
    if (batches || seconds >= budget / MOST_BATCHES || !(tlua_clock() < deadline))
      each[batches++] = seconds / (double)calls;
    else
      calls *= 2;
  }
  qsort(each, (size_t)batches, sizeof *each, compare_doubles);
  lua_pushnumber(call->L, each[(batches - 1) / 2]);
  return TL_OK;
}

static tl_status wall_clock(tlua_call *call) {
  lua_pushnumber(call->L, tlua_clock());
  return TL_OK;
}

static tl_status threads(tlua_call *call) {
  int64_t count = tlua_integer_or(call, tlua_given(call, 1), "the count", tl_threads());
  if (count < 1 || count > TL_MAX_THREADS)
    tlua_refuse(call, "the count must be from 1 to %d, got %" PRId64, TL_MAX_THREADS, count);
  if (call->count) tlua_need_trust(call, STEER);
  lua_pushinteger(call->L, count);
  return tl_set_threads((int)count);
}

static tl_status fusion(tlua_call *call) {
  if (call->count && !lua_isboolean(call->L, 1))
    tlua_expected(call, 1, "the setting", "true or false");
  if (call->count) tlua_need_trust(call, STEER);
  if (call->count) tl_set_fusion(lua_toboolean(call->L, 1));
  lua_pushboolean(call->L, tl_fusion());
  return TL_OK;
}

void tlua_set_count(lua_State *L, const char *name, uint64_t count) {
  lua_pushinteger(L, (lua_Integer)count);
  lua_setfield(L, -2, name);
}

static tl_status memory(tlua_call *call) {
  tl_memory_use use = tl_memory();
  lua_createtable(call->L, 0, 4);
  tlua_set_count(call->L, "live", use.live);
  tlua_set_count(call->L, "peak", use.peak);
  tlua_set_count(call->L, "cached", use.cached);
  tlua_set_count(call->L, "limit", use.limit);
  return TL_OK;
}

static tl_status reset_peak(tlua_call *call) {
  tlua_need_trust(call, STEER);
  tl_reset_peak();
  call->results = 0;
  return TL_OK;
}

static tl_status set_memory_limit(tlua_call *call) {
  double bytes = call->count ? tlua_real(call, 1, "the limit") : 0;
  if (call->count && !(bytes >= 1))
    tlua_expected(call, 1, "the limit", "a positive number of bytes, or nil");
  tlua_need_trust(call, STEER);
  tl_set_memory_limit(bytes < 0x1p63 ? (size_t)bytes : SIZE_MAX);
  call->results = 0;
  return TL_OK;
}

static tl_status counters(tlua_call *call) {
  tl_work work = tl_counters();
  lua_createtable(call->L, 0, 3);
  tlua_set_count(call->L, "passes", work.passes);
  tlua_set_count(call->L, "elements", work.elements);
  tlua_set_count(call->L, "allocations", work.allocations);
  return TL_OK;
}

static void set_text(lua_State *L, const char *name, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, name);
}

static void set_names(lua_State *L, const char *name, const char *name_at(int index)) {
  lua_newtable(L);
  for (int i = 0; name_at(i); i++) {
    lua_pushstring(L, name_at(i));
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, name);
}

static const char *op_name_at(int index) {
  return tl_op_at(index) ? tl_op_name(tl_op_at(index)) : NULL;
}

static tl_status info(tlua_call *call) {
  lua_State *L = call->L;
  lua_newtable(L);
  set_text(L, "version", TL_VERSION);
  set_text(L, "isa", tl_isa());
  set_names(L, "isas", tl_isa_at);
  set_names(L, "ops", op_name_at);
  tlua_set_count(L, "threads", (uint64_t)tl_threads());
  lua_pushboolean(L, tl_fusion());
  lua_setfield(L, -2, "fusion");
  return TL_OK;
}

static tl_status help(tlua_call *call) {
  lua_settop(call->L, 1);
  tlua_push_embedded(call->L, "lib.help");
  lua_getfield(call->L, -1, "about");
  lua_pushvalue(call->L, 1);
  lua_call(call->L, 1, 1);
  return TL_OK;
}

const tlua_function tlua_control_functions[] = {
    {"help", help, TLUA_PLAIN, 1, NULL},
    {"eval", eval, TLUA_READS, 1, NULL},
    {"free", tlua_free, TLUA_ANY, 1, NULL},
    {"explain", explain, TLUA_READS, 1, ""},
    {"sync", sync, TLUA_PLAIN, 0, ""},
    {"timeit", timeit, TLUA_PLAIN, 1, "seconds"},
    {"clock", wall_clock, TLUA_PLAIN, 0, ""},
    {"threads", threads, TLUA_PLAIN, 1, ""},
    {"fusion", fusion, TLUA_PLAIN, 1, ""},
    {"memory", memory, TLUA_PLAIN, 0, ""},
    {"reset_peak", reset_peak, TLUA_PLAIN, 0, ""},
    {"set_memory_limit", set_memory_limit, TLUA_PLAIN, 1, ""},
    {"counters", counters, TLUA_PLAIN, 0, ""},
    {"info", info, TLUA_PLAIN, 0, ""},
    {0},
};
