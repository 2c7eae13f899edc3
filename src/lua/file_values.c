/* Tables are read raw, so no Lua code runs while they are walked. */
#include "file_values.h"
#include "arguments.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* A table that repeats its parts can be small and stand for far more fields than this. */
enum { MOST_FIELDS = 10000000, STACK_ROOM = 3 * TL_MAX_NESTING + LUA_MINSTACK };

typedef struct {
  const tlua_call *call;
  size_t fields, text_bytes;
  int depth;
  const void *tables[TL_MAX_NESTING];
  int keys[TL_MAX_NESTING]; /* the stack index of the key being visited in each */
} survey;

/* Names the value that is being visited. */
__attribute__((noreturn)) static void refuse_at(const survey *s, const char *problem,
                                                const char *detail) {
  lua_State *L = s->call->L;
  char path[400] = "value";
  for (int level = 0; level < s->depth; level++) {
    size_t used = strlen(path);
    if (lua_type(L, s->keys[level]) == LUA_TSTRING)
      snprintf(path + used, sizeof path - used, ".%.60s", lua_tostring(L, s->keys[level]));
    else
      snprintf(path + used, sizeof path - used, "[%lld]", lua_tointeger(L, s->keys[level]));
  }
  tlua_refuse(s->call, "%s %s %s", path, problem, detail);
}

bool tlua_is_list(lua_State *L, int index) {
  lua_Unsigned length = lua_rawlen(L, index), count = 0, inside = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), count++)
    inside += lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 < length;
  return length && inside == length && count == length;
}

static void survey_value(survey *s, int index);

static void survey_table(survey *s, int index) {
  lua_State *L = s->call->L;
  for (int level = 0; level < s->depth; level++)
    if (s->tables[level] == lua_topointer(L, index))
      refuse_at(s, "is a table that", "contains itself");
  if (s->depth == TL_MAX_NESTING)
    tlua_refuse(s->call, "tables are nested deeper than the limit of %d", TL_MAX_NESTING);

  s->tables[s->depth] = lua_topointer(L, index);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    int key = s->keys[s->depth] = lua_gettop(L) - 1;
    if (!lua_isinteger(L, key) && lua_type(L, key) != LUA_TSTRING)
      refuse_at(s, "has a key that is neither a string nor an integer:",
                tlua_describe(s->call, key).text);
    if (++s->fields > MOST_FIELDS)
      tlua_refuse(s->call, "the tables have more than the limit of %d fields; use tensors",
                  MOST_FIELDS);
    s->text_bytes += lua_rawlen(L, key);
    s->depth++;
    survey_value(s, key + 1);
    s->depth--;
  }
}

static void survey_value(survey *s, int index) {
  lua_State *L = s->call->L;
  int type = lua_type(L, index);
  if (type == LUA_TTABLE)
    survey_table(s, index);
  else if (type == LUA_TSTRING)
    s->text_bytes += lua_rawlen(L, index);
  else if (tlua_to_handle(L, index))
    tlua_tensor_of(s->call, tlua_to_handle(L, index));
  else if (type != LUA_TNUMBER && type != LUA_TBOOLEAN)
    refuse_at(s, "cannot be saved: it is", tlua_describe(s->call, index).text);
}

size_t tlua_survey_value(const tlua_call *call, int index) {
  survey s = {.call = call};
  tlua_reserve_stack(call->L, STACK_ROOM);
  survey_value(&s, index);
  tlua_check_room(call, (double)(2 * s.fields * sizeof(tl_data) + s.text_bytes));
  return 2 * s.fields;
}

/* Integers come first. Sorting makes equal tables give equal files. */
static int compare_keys(const void *first, const void *second) {
  const tl_data *a = first, *b = second;
  if (a->kind != b->kind) return a->kind == TL_DATA_NUMBER ? -1 : 1;
  if (a->kind == TL_DATA_NUMBER) return a->number.integer < b->number.integer ? -1 : 1;
  int order = memcmp(a->text, b->text, a->count < b->count ? a->count : b->count);
  return order ? order : a->count < b->count ? -1 : 1;
}

static tl_data to_list(const tlua_call *call, int index, tlua_items *spare) {
  size_t count = lua_rawlen(call->L, index);
  tl_data *items = spare->first;
  spare->first += count;
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(call->L, index, (lua_Integer)i + 1);
    items[i] = tlua_to_value(call, lua_gettop(call->L), spare);
    lua_pop(call->L, 1);
  }
  return (tl_data){TL_DATA_LIST, count, .items = items};
}

/* The pairs wait at the far end of the spare items, while the tables inside them are read. */
static tl_data to_map(const tlua_call *call, int index, tlua_items *spare) {
  lua_State *L = call->L;
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), count++) {
    tl_data *pair = spare->end -= 2;
    pair[0] = tlua_to_value(call, lua_gettop(L) - 1, spare);
    pair[1] = tlua_to_value(call, lua_gettop(L), spare);
  }
  tl_data *items = memmove(spare->first, spare->end, 2 * count * sizeof *items);
  spare->first += 2 * count;
  spare->end += 2 * count;
  qsort(items, count, 2 * sizeof *items, compare_keys);
  return (tl_data){TL_DATA_MAP, count, .items = items};
}

tl_data tlua_to_value(const tlua_call *call, int index, tlua_items *spare) {
  lua_State *L = call->L;
  tl_data value = {.kind = TL_DATA_NUMBER};
  if (tlua_to_scalar(L, index, &value.number)) return value;
  if (lua_istable(L, index))
    return (lua_rawlen(L, index) && tlua_is_list(L, index) ? to_list : to_map)(call, index, spare);
  if (lua_type(L, index) != LUA_TSTRING) return tl_data_of_tensor(*tlua_to_handle(L, index)->owner);
  value.kind = TL_DATA_TEXT;
  value.text = lua_tolstring(L, index, &value.count);
  return value;
}

static void push_table(tlua_call *call, const tl_data *table, int null) {
  lua_State *L = call->L;
  bool is_map = table->kind == TL_DATA_MAP;
  int room = table->count < INT_MAX ? (int)table->count : INT_MAX;
  const tl_data *item = table->items;
  tlua_reserve_stack(L, LUA_MINSTACK);
  lua_createtable(L, is_map ? 0 : room, is_map ? room : 0);
  for (size_t i = 0; i < table->count; i++) {
    if (is_map) tlua_push_value(call, item++, null);
    tlua_push_value(call, item++, null);
    if (is_map)
      lua_rawset(L, -3);
    else
      lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

void tlua_push_value(tlua_call *call, const tl_data *value, int null) {
  if (value->kind == TL_DATA_NUMBER) {
    tlua_push_scalar(call->L, value->number);
  } else if (value->kind == TL_DATA_TEXT) {
    lua_pushlstring(call->L, value->text, value->count);
  } else if (value->kind == TL_DATA_TENSOR) {
    tl_tensor **owner = tlua_push_result(call);
    *owner = tl_retain((tl_tensor *)value->tensor);
  } else if (value->kind != TL_DATA_NULL) {
    push_table(call, value, null);
  } else if (null) {
    lua_pushvalue(call->L, null);
  } else {
    lua_pushnil(call->L);
  }
}
