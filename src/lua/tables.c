/* Nested tables are read raw, so no Lua code runs while they are walked, and twice: first to check
 * the shape and find the dtype, then to store the values. */
#include "tables.h"

enum { BATCH = 256, LUA_VALUE_BYTES = 16 };

static const char *const VALUES = "a tensor, a number or a nested table";

typedef struct {
  tlua_call *call;
  tl_shape shape;
  int64_t path[TL_MAX_AXES];
  tl_kind kind;   /* the highest of the numbers */
  tl_dtype dtype; /* the common one of the tensors */
  bool has_values;
  tl_device device; /* of the last tensor */
  const tl_tensor *target;
  int64_t stored;
  int waiting;
  tl_scalar batch[BATCH];
} reader;

static void add_axis(reader *r, int64_t length) {
  if (r->shape.ndim == TL_MAX_AXES)
    tlua_refuse(r->call, "the table is nested deeper than the limit of %d axes", TL_MAX_AXES);
  r->shape.lengths[r->shape.ndim++] = length;
}

/* Follows the first item down. A table that repeats its rows can be small and stand for a huge
 * tensor, so the size is checked before anything walks it. */
static void find_shape(reader *r, int index) {
  lua_State *L = r->call->L;
  double rows = 1;
  r->shape.ndim = 0;
  for (lua_pushvalue(L, index); lua_istable(L, -1); lua_remove(L, -2)) {
    int64_t length = (int64_t)lua_rawlen(L, -1);
    add_axis(r, length);
    rows *= (double)(length ? length : 1);
    lua_rawgeti(L, -1, 1);
  }
  const tl_tensor *tensor = tlua_to_handle(L, -1) ? tlua_tensor(r->call, -1) : NULL;
  for (int axis = 0; tensor && axis < tl_ndim(tensor); axis++)
    add_axis(r, tl_lengths(tensor)[axis]);
  lua_pop(L, 1);
  tlua_check_room(r->call, rows * sizeof(double));
}

__attribute__((noreturn)) static void refuse_item(const reader *r, int depth, const char *found) {
  if (depth == 0) tlua_refuse(r->call, "expected %s, got %s", VALUES, found);
  int axes = r->shape.ndim - depth;
  tlua_refuse(r->call, "the item at %s should be %s%s like the first, but is %s",
              tlua_list_text(r->path, depth).text, axes ? "of the shape " : "a number",
              axes ? tlua_list_text(r->shape.lengths + depth, axes).text : "", found);
}

static tl_status survey_tensor(reader *r, int depth) {
  const tl_tensor *tensor = tlua_tensor(r->call, -1);
  if (tl_ndim(tensor) != r->shape.ndim - depth ||
      memcmp(tl_lengths(tensor), r->shape.lengths + depth,
             (size_t)tl_ndim(tensor) * sizeof(int64_t)) != 0)
    refuse_item(r, depth, tlua_shape_text(tensor).text);
  r->has_values = true;
  r->device = tl_device_of(tensor);
  return tl_promote(r->dtype, tl_dtype_of(tensor), &r->dtype);
}

/* A table with named fields alone would otherwise pass for an empty row. */
static void survey_row(const reader *r, int depth) {
  lua_State *L = r->call->L;
  int64_t length = (int64_t)lua_rawlen(L, -1);
  if (depth == r->shape.ndim) refuse_item(r, depth, "a table");
  if (length != r->shape.lengths[depth])
    refuse_item(r, depth, lua_pushfstring(L, "a table of length %I", (lua_Integer)length));
  if (length || (depth == 0 && r->call->function->options)) return;
  lua_pushnil(L);
  if (lua_next(L, -2))
    tlua_refuse(r->call, "a table of values has the stray key %s", tlua_describe(r->call, -2).text);
}

/* These two take the value on top of the stack. */
static tl_status survey(reader *r, int depth) {
  lua_State *L = r->call->L;
  tl_scalar scalar;
  if (depth == r->shape.ndim && tlua_to_scalar(L, -1, &scalar)) {
    if (scalar.kind > r->kind) r->kind = scalar.kind;
    r->has_values = true;
    return TL_OK;
  }
  if (tlua_to_handle(L, -1)) return survey_tensor(r, depth);
  if (!lua_istable(L, -1)) refuse_item(r, depth, tlua_describe(r->call, -1).text);
  survey_row(r, depth);
  for (r->path[depth] = 1; r->path[depth] <= r->shape.lengths[depth]; r->path[depth]++) {
    lua_rawgeti(L, -1, r->path[depth]);
    TLUA_TRY(survey(r, depth + 1));
    lua_pop(L, 1);
  }
  return TL_OK;
}

static tl_status flush(reader *r) {
  TLUA_TRY(tl_store(r->target, r->stored, r->waiting, r->batch));
  r->stored += r->waiting;
  r->waiting = 0;
  return TL_OK;
}

static tl_status store_tensor(reader *r, int depth) {
  const tl_tensor *source = tlua_tensor(r->call, -1);
  tl_key keys[TL_MAX_AXES];
  tl_tensor *part;
  for (int axis = 0; axis < depth; axis++)
    keys[axis] = (tl_key){.kind = TL_KEY_POSITION, .start = r->path[axis] - 1};
  TLUA_TRY(flush(r));
  TLUA_TRY(tl_slice(r->target, keys, depth, &part));
  tl_status status = tl_assign(part, tl_of(source));
  tl_release(part);
  r->stored += tl_size(source);
  return status;
}

static tl_status store(reader *r, int depth) {
  lua_State *L = r->call->L;
  if (tlua_to_scalar(L, -1, &r->batch[r->waiting])) return ++r->waiting == BATCH ? flush(r) : TL_OK;
  if (depth == r->shape.ndim || !lua_istable(L, -1)) return store_tensor(r, depth);
  for (r->path[depth] = 1; r->path[depth] <= r->shape.lengths[depth]; r->path[depth]++) {
    lua_rawgeti(L, -1, r->path[depth]);
    TLUA_TRY(store(r, depth + 1));
    lua_pop(L, 1);
  }
  return TL_OK;
}

static tl_dtype found_dtype(const reader *r) {
  if (!r->has_values) return TL_FLOAT64;
  return r->kind > tl_dtype_kind(r->dtype) ? tl_kind_dtype(r->kind) : r->dtype;
}

tl_status tlua_push_values(tlua_call *call, int index, const tl_dtype *dtype) {
  lua_State *L = call->L;
  if (!index) tlua_refuse(call, "expected %s, got nil", VALUES);
  tlua_reserve_stack(L, TL_MAX_AXES + LUA_MINSTACK);
  tl_tensor **result = tlua_push_result(call);
  reader r;
  r.call = call;
  r.kind = TL_BOOLEAN;
  r.dtype = TL_BOOL;
  r.has_values = false;
  r.device = TL_CPU;
  r.stored = r.waiting = 0;
  find_shape(&r, index);
  lua_pushvalue(L, index);
  TLUA_TRY(survey(&r, 0));
  TLUA_TRY(tl_empty(&r.shape, (tl_type){dtype ? *dtype : found_dtype(&r), r.device}, result));
  r.target = *result;
  TLUA_TRY(store(&r, 0));
  lua_pop(L, 1);
  return flush(&r);
}

tl_status tlua_move_result(tlua_call *call, tl_device device) {
  tl_tensor **owner = tlua_to_handle(call->L, -1)->owner, *moved;
  if (tl_device_of(*owner) == device) return TL_OK;
  TLUA_TRY(tl_to(*owner, device, &moved));
  tl_release(*owner);
  *owner = moved;
  return TL_OK;
}

tl_status tlua_coerce(tlua_call *call, int index) {
  if (index && tlua_to_handle(call->L, index)) return TL_OK;
  TLUA_TRY(tlua_push_values(call, index, NULL));
  lua_replace(call->L, index);
  call->weak |= 1U << (index & 31);
  return TL_OK;
}

tl_operand tlua_operand(const tlua_call *call, int index) {
  tlua_handle *handle = index ? tlua_to_handle(call->L, index) : NULL;
  tl_scalar scalar;
  if (handle)
    return (tl_operand){.tensor = tlua_tensor_of(call, handle), .weak = tlua_is_weak(call, index)};
  if (!index || !tlua_to_scalar(call->L, index, &scalar))
    tlua_refuse(call, "expected %s, got %s", VALUES, tlua_describe(call, index).text);
  return tl_number(scalar);
}

typedef struct {
  tlua_call *call;
  tl_shape shape;
  int64_t size, read;
  int count, next;
  tl_scalar batch[BATCH];
} writer;

static tl_status push_next_value(writer *w) {
  if (w->next == w->count) {
    w->count = (int)(w->size - w->read < BATCH ? w->size - w->read : BATCH);
    TLUA_TRY(tl_read(tlua_tensor(w->call, 1), w->read, w->count, w->batch));
    w->read += w->count;
    w->next = 0;
  }
  tlua_push_scalar(w->call->L, w->batch[w->next++]);
  return TL_OK;
}

static tl_status push_level(writer *w, int depth) {
  if (depth == w->shape.ndim) return push_next_value(w);
  int64_t length = w->shape.lengths[depth];
  lua_createtable(w->call->L, (int)(length < INT32_MAX ? length : INT32_MAX), 0);
  for (int64_t i = 1; i <= length; i++) {
    TLUA_TRY(push_level(w, depth + 1));
    lua_rawseti(w->call->L, -2, i);
  }
  return TL_OK;
}

/* One transfer, in place of one for each element. */
static tl_status fetch_argument(tlua_call *call) {
  tl_tensor **result = tlua_push_result(call);
  TLUA_TRY(tl_to(tlua_tensor(call, 1), TL_CPU, result));
  lua_replace(call->L, 1);
  return TL_OK;
}

tl_status tlua_push_nested(tlua_call *call) {
  enum { TABLE_BYTES = 56 };
  tlua_reserve_stack(call->L, TL_MAX_AXES + LUA_MINSTACK);
  if (tl_device_of(tlua_tensor(call, 1)) != TL_CPU) TLUA_TRY(fetch_argument(call));
  writer w;
  w.call = call;
  w.shape = tl_shape_of(tlua_tensor(call, 1));
  w.size = tl_size(tlua_tensor(call, 1));
  w.read = w.count = w.next = 0;
  double tables = 1, bytes = 0;
  for (int axis = 0; axis < w.shape.ndim; tables *= (double)w.shape.lengths[axis++])
    bytes += tables * (TABLE_BYTES + LUA_VALUE_BYTES * (double)w.shape.lengths[axis]);
  tlua_check_room(call, bytes);
  return push_level(&w, 0);
}
