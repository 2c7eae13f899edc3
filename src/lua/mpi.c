/* The part of tlua.mpi that Lua cannot do. lib/mpi/steps.lua describes the functions. */
#include "arguments.h"
#include "mpi/job.h"

#include <stdlib.h>

/* A storage can be acquired only so often, so tensors past this many are sent from copies. */
enum { MOST_PINNED = 200 };
enum { PEER = 1, TENSOR, FIRST, COUNT, FIELDS = COUNT }; /* of a message, in a flat list */

static tl_status join(tlua_call *call) {
  int rank, size;
  TLUA_TRY(tlua_join_job(&rank, &size));
  lua_pushinteger(call->L, rank + 1);
  lua_pushinteger(call->L, size);
  call->results = 2;
  return TL_OK;
}

/* A tensor's dtype and shape as text, or nothing for any other value. */
static tl_status kind_of(tlua_call *call) {
  call->results = tlua_to_handle(call->L, 1) != NULL;
  if (!call->results) return TL_OK;
  const tl_tensor *tensor = tlua_tensor(call, 1);
  const char *dtype = tl_dtype_name(tl_dtype_of(tensor));
  lua_pushfstring(call->L, "%s %s", dtype, tlua_shape_text(tensor).text);
  return TL_OK;
}

/* ---- Steps. Nothing is allocated in Lua while tensors are held ---- */

typedef struct {
  const tl_tensor *given;
  tl_tensor *copy;
  tl_ref ref;
} held_tensor;

typedef struct {
  tlua_message *messages;
  held_tensor *held;
  size_t count, held_count;
} cargo;

static tl_status hold(cargo *load, const tl_tensor *tensor, tl_purpose purpose) {
  if (load->held_count && load->held[load->held_count - 1].given == tensor) return TL_OK;
  held_tensor *next = &load->held[load->held_count];
  next->given = tensor;
  next->copy = NULL;
  if (purpose == TL_TO_READ && load->held_count >= MOST_PINNED)
    TLUA_TRY(tl_clone(tensor, &next->copy));
  tl_status status = tl_acquire(next->copy ? next->copy : tensor, purpose, &next->ref);
  if (status) tl_release(next->copy);
  load->held_count += status == TL_OK;
  return status;
}

static void let_go(const cargo *load) {
  for (size_t i = 0; i < load->held_count; i++) {
    const held_tensor *each = &load->held[i];
    tl_unacquire(each->copy ? each->copy : each->given, &each->ref);
    tl_release(each->copy);
  }
}

static int64_t integer_at(lua_State *L, int list, size_t place) {
  lua_rawgeti(L, list, (lua_Integer)place);
  int64_t value = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return value;
}

static tl_status load_message(lua_State *L, int list, size_t at, tl_purpose purpose, cargo *load) {
  lua_rawgeti(L, list, (lua_Integer)at + TENSOR);
  const tlua_handle *handle = tlua_to_handle(L, -1);
  const tl_tensor *tensor = handle ? *handle->owner : NULL;
  lua_pop(L, 1);
  int64_t first = integer_at(L, list, at + FIRST) - 1, count = integer_at(L, list, at + COUNT);
  if (!tensor || !tl_is_contiguous(tensor) || tl_device_of(tensor) != TL_CPU || first < 0 ||
      count < 0 || count > tl_size(tensor) - first)
    return tl_set_last_error(TL_INVALID, "a tensor was freed or replaced during the call");
  TLUA_TRY(hold(load, tensor, purpose));
  const tl_ref *ref = &load->held[load->held_count - 1].ref;
  load->messages[load->count++] = (tlua_message){(int)integer_at(L, list, at + PEER) - 1,
                                                 count ? tl_ref_past(ref, first) : NULL,
                                                 (size_t)count * tl_dtype_size(ref->dtype)};
  return TL_OK;
}

static tl_status push_notes(tlua_call *call) {
  int rank, size;
  TLUA_TRY(tlua_join_job(&rank, &size));
  lua_createtable(call->L, size, 0);
  for (int other = 0; other < size; other++) {
    size_t length;
    const char *note = tlua_note_of(other, &length);
    lua_pushlstring(call->L, note, length);
    lua_rawseti(call->L, -2, other + 1);
  }
  return TL_OK;
}

static tl_status step(tlua_call *call) {
  enum { NOTE = 1, SENDS, RECEIVES, ROOT };
  lua_State *L = call->L;
  tlua_step taken = {.note = tlua_string(call, NOTE, "the note"),
                     .note_length = lua_rawlen(L, NOTE),
                     .sends = lua_rawlen(L, SENDS) / FIELDS,
                     .root = (int)tlua_integer_or(call, tlua_given(call, ROOT), "the root", 0) - 1};
  taken.count = taken.sends + lua_rawlen(L, RECEIVES) / FIELDS;
  cargo load = {malloc((taken.count + 1) * sizeof *load.messages),
                malloc((taken.count + 1) * sizeof *load.held), 0, 0};
  tl_status status = load.messages && load.held ? TL_OK : TL_NO_MEMORY;
  if (status) tl_set_last_error(status, "out of memory");
  for (size_t i = 0; i < taken.count && !status; i++)
    status = i < taken.sends
                 ? load_message(L, SENDS, i * FIELDS, TL_TO_READ, &load)
                 : load_message(L, RECEIVES, (i - taken.sends) * FIELDS, TL_TO_WRITE, &load);
  bool is_agreed = true;
  taken.messages = load.messages;
  if (!status) status = tlua_take_step(&taken, &is_agreed);
  let_go(&load);
  free(load.messages);
  free(load.held);
  call->results = !is_agreed;
  return status || is_agreed ? status : push_notes(call);
}

const tlua_function tlua_mpi_functions[] = {
    {"join", join, TLUA_PLAIN, 0, NULL},
    {"kind_of", kind_of, TLUA_PLAIN, 1, NULL},
    {"step", step, TLUA_PLAIN, 4, NULL},
    {0},
};
