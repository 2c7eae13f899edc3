/* The table tl.cuda, and its streams and events. A pending result runs on the stream that is
 * current when it is evaluated, so whatever marks a point in a stream evaluates those first. */
#include "cuda.h"
#include "arguments.h"
#include "collector.h"
#include "control.h"

/* A stream or an event, whichever its metatable says. */
typedef struct {
  tl_stream *stream;
  tl_event *event;
} object;

static object *to_object(const tlua_call *call, int index, int kind) {
  lua_State *L = call->L;
  if (!tlua_given(call, index) || lua_type(L, index) != LUA_TUSERDATA ||
      !lua_getmetatable(L, index))
    return NULL;
  lua_getiuservalue(L, lua_upvalueindex(TLUA_STATE), kind);
  bool matches = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  return matches ? lua_touserdata(L, index) : NULL;
}

static tl_stream *stream_at(const tlua_call *call, int index) {
  const object *found = to_object(call, index, TLUA_STREAM_METATABLE);
  if (!found) tlua_expected(call, tlua_given(call, index), "the argument", "a stream");
  if (!found->stream) tlua_refuse(call, "the stream has been collected");
  return found->stream;
}

static tl_event *event_at(const tlua_call *call, int index) {
  const object *found = to_object(call, index, TLUA_EVENT_METATABLE);
  if (!found) tlua_expected(call, tlua_given(call, index), "the argument", "an event");
  if (!found->event) tlua_refuse(call, "the event has been collected");
  return found->event;
}

static object *push_object(const tlua_call *call, int kind) {
  object *made = lua_newuserdatauv(call->L, sizeof *made, 0);
  *made = (object){0};
  if (call->state->closed) tlua_refuse(call, "the Lua state is closing");
  lua_getiuservalue(call->L, lua_upvalueindex(TLUA_STATE), kind);
  lua_setmetatable(call->L, -2);
  return made;
}

int tlua_finalize_cuda_object(lua_State *L) {
  object *dead = lua_touserdata(L, 1);
  tl_stream_release(dead->stream);
  tl_event_release(dead->event);
  *dead = (object){0};
  return 0;
}

static tl_device device_argument(const tlua_call *call) {
  int index = tlua_parameter(call, 1, "device");
  tlua_need_trust(call, "use a GPU");
  return index ? tlua_device(call, index) : TL_CUDA;
}

static tl_status available(tlua_call *call) {
  tl_stream *unused;
  bool is_available =
      (call->state->is_untrusted
           ? tl_set_last_error(TL_UNSUPPORTED, "an untrusted script cannot use a GPU")
           : tl_current_stream(TL_CUDA, &unused)) == TL_OK;
  lua_pushboolean(call->L, is_available);
  if (!is_available) lua_pushstring(call->L, tl_last_error());
  call->results += !is_available;
  return TL_OK;
}

static tl_status count(tlua_call *call) {
  int devices;
  lua_pushinteger(call->L, call->state->is_untrusted || tl_cuda_count(&devices) ? 0 : devices);
  return TL_OK;
}

static tl_status info(tlua_call *call) {
  lua_State *L = call->L;
  tl_cuda_facts facts;
  TLUA_TRY(tl_cuda_info(device_argument(call), &facts));
  lua_newtable(L);
  lua_pushstring(L, facts.name);
  lua_setfield(L, -2, "name");
  lua_pushfstring(L, "%d.%d", facts.major, facts.minor);
  lua_setfield(L, -2, "capability");
  tlua_set_count(L, "total", facts.total);
  tlua_set_count(L, "free", facts.free);
  tlua_set_count(L, "live", facts.live);
  tlua_set_count(L, "peak", facts.peak);
  tlua_set_count(L, "cached", facts.cached);
  return TL_OK;
}

static tl_status trim(tlua_call *call) {
  tl_device device = device_argument(call);
  call->results = 0;
  tlua_collect(call);
  return tl_cuda_trim(device);
}

static tl_status counters(tlua_call *call) {
  tl_cuda_work work = tl_cuda_counters();
  lua_newtable(call->L);
  tlua_set_count(call->L, "launches", work.launches);
  tlua_set_count(call->L, "compiles", work.compiles);
  tlua_set_count(call->L, "loads", work.loads);
  tlua_set_count(call->L, "spills", work.spills);
  return TL_OK;
}

static tl_status new_stream(tlua_call *call) {
  tl_device device = device_argument(call);
  return tl_stream_new(device, &push_object(call, TLUA_STREAM_METATABLE)->stream);
}

/* On a stream, or on the current one of a device. */
static tl_status new_event(tlua_call *call) {
  object *made = push_object(call, TLUA_EVENT_METATABLE);
  tl_stream *stream;
  if (call->count && lua_type(call->L, 1) != LUA_TSTRING)
    stream = stream_at(call, 1);
  else
    TLUA_TRY(tl_current_stream(device_argument(call), &stream));
  TLUA_TRY(tlua_queue_pending(call, tl_stream_device(stream)));
  return tl_event_record(stream, &made->event);
}

const tlua_function tlua_cuda_functions[] = {
    {"available", available, TLUA_PLAIN, 0, ""},   {"count", count, TLUA_PLAIN, 0, ""},
    {"info", info, TLUA_PLAIN, 1, "device"},       {"trim", trim, TLUA_PLAIN, 1, "device"},
    {"counters", counters, TLUA_PLAIN, 0, ""},     {"stream", new_stream, TLUA_PLAIN, 1, "device"},
    {"event", new_event, TLUA_PLAIN, 1, "device"}, {0},
};

/* The function has run by the time this can fail, so it must not be tried again. */
static void finish_run(tlua_call *call, tl_device device, tl_stream *before, int outcome) {
  tl_status status = outcome == LUA_OK ? tlua_queue_pending(call, device) : TL_OK;
  if (status == TL_NO_MEMORY) {
    tlua_collect(call);
    status = tlua_queue_pending(call, device);
  }
  tl_swap_stream(before);
  if (outcome != LUA_OK) lua_error(call->L);
  if (status) tlua_refuse(call, "%s", tl_last_error());
}

static tl_status run(tlua_call *call) {
  lua_State *L = call->L;
  tl_stream *stream = stream_at(call, 1);
  if (!tlua_given(call, 2) || !lua_isfunction(L, 2))
    tlua_expected(call, tlua_given(call, 2), "what to run", "a function");
  TLUA_TRY(tlua_queue_pending(call, tl_stream_device(stream)));
  tl_stream *before = tl_swap_stream(stream);
  int outcome = lua_pcall(L, call->count - 2, LUA_MULTRET, 0);
  finish_run(call, tl_stream_device(stream), before, outcome);
  call->results = lua_gettop(L) - 1;
  return TL_OK;
}

static tl_status wait(tlua_call *call) {
  tl_stream *stream = stream_at(call, 1);
  lua_pushvalue(call->L, 1);
  if (to_object(call, 2, TLUA_EVENT_METATABLE)) return tl_stream_wait(stream, event_at(call, 2));
  if (!to_object(call, 2, TLUA_STREAM_METATABLE))
    tlua_expected(call, tlua_given(call, 2), "what to wait for", "an event or a stream");
  TLUA_TRY(tlua_queue_pending(call, tl_stream_device(stream_at(call, 2))));
  return tl_stream_follow(stream, stream_at(call, 2));
}

static tl_status sync_stream(tlua_call *call) {
  lua_pushvalue(call->L, 1);
  TLUA_TRY(tlua_queue_pending(call, tl_stream_device(stream_at(call, 1))));
  return tl_stream_sync(stream_at(call, 1));
}

static tl_status stream_is_done(tlua_call *call) {
  bool done;
  TLUA_TRY(tl_stream_is_done(stream_at(call, 1), &done));
  lua_pushboolean(call->L, done);
  return TL_OK;
}

const tlua_function tlua_stream_methods[] = {
    {"run", run, TLUA_PLAIN, TLUA_MANY, NULL},     {"wait", wait, TLUA_PLAIN, 2, NULL},
    {"sync", sync_stream, TLUA_PLAIN, 1, NULL},    {"event", new_event, TLUA_PLAIN, 1, NULL},
    {"done", stream_is_done, TLUA_PLAIN, 1, NULL}, {0},
};

static tl_status sync_event(tlua_call *call) {
  lua_pushvalue(call->L, 1);
  return tl_event_sync(event_at(call, 1));
}

static tl_status event_is_done(tlua_call *call) {
  bool done;
  TLUA_TRY(tl_event_is_done(event_at(call, 1), &done));
  lua_pushboolean(call->L, done);
  return TL_OK;
}

static tl_status since(tlua_call *call) {
  double seconds;
  TLUA_TRY(tl_event_seconds(event_at(call, 2), event_at(call, 1), &seconds));
  lua_pushnumber(call->L, seconds);
  return TL_OK;
}

const tlua_function tlua_event_methods[] = {
    {"sync", sync_event, TLUA_PLAIN, 1, NULL},
    {"done", event_is_done, TLUA_PLAIN, 1, NULL},
    {"since", since, TLUA_PLAIN, 2, NULL},
    {0},
};
