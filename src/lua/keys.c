/* A key of any form is first read into entries, one for each comma of its text form, and those are
 * then checked against the tensor's axes. */
#include "keys.h"

typedef struct {
  enum { POSITION, KEPT_POSITION, RANGE, NEW_AXIS, ELLIPSIS, TENSOR } kind;
  bool has_first, has_last;
  int64_t first, last, step;
  const tl_tensor *tensor;
} entry;

typedef struct {
  const tlua_call *call;
  int count, axes; /* entries, and how many of them take an axis */
  bool has_ellipsis, has_tensors;
  entry entries[TLUA_MAX_KEYS];
} parsed_key;

static void add(parsed_key *key, entry next) {
  if (key->count == TLUA_MAX_KEYS)
    tlua_refuse(key->call, "the key has more than %d entries", TLUA_MAX_KEYS);
  if (next.kind == ELLIPSIS && key->has_ellipsis)
    tlua_refuse(key->call, "a key can have only one '...'");
  key->has_ellipsis |= next.kind == ELLIPSIS;
  key->axes += next.kind <= RANGE;
  key->entries[key->count++] = next;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_'; }

bool tlua_is_name(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (!is_letter(text[i]) && !(i && is_digit(text[i]))) return false;
  return length > 0 && strcmp(text, "new") != 0;
}

static const char *skip_spaces(const char *at) {
  while (*at == ' ' || (*at >= '\t' && *at <= '\r')) at++;
  return at;
}

static bool ends_field(char c) { return c == ':' || c == ',' || c == '\0'; }

/* Anything but short plain digits is left to Lua: 4.0, 1e+15, 0x10. */
static const char *read_lua_number(lua_State *L, const char *at, int64_t *value) {
  char field[64];
  size_t length = strcspn(at, ":,");
  int is_whole = 0;
  if (length >= sizeof field) return NULL;
  memcpy(field, at, length);
  field[length] = '\0';
  if (!lua_stringtonumber(L, field)) return NULL;
  *value = lua_tointegerx(L, -1, &is_whole);
  lua_pop(L, 1);
  return is_whole ? at + length : NULL;
}

/* Reads an integer or nothing, up to the next colon or comma. NULL if there is something else. */
static const char *read_field(lua_State *L, const char *at, bool *given, int64_t *value) {
  at = skip_spaces(at);
  *given = !ends_field(*at);
  if (!*given) return at;
  const char *digits = at + (*at == '-'), *end = digits;
  int64_t size = 0;
  for (; is_digit(*end) && end - digits < 18; end++) size = size * 10 + (*end - '0');
  if (end == digits || !ends_field(*end)) return read_lua_number(L, at, value);
  *value = digits == at ? size : -size;
  return end;
}

static const char *read_entry(lua_State *L, const char *at, entry *next) {
  at = skip_spaces(at);
  if ((*at == '.' && strncmp(at, "...", 3) == 0) || (*at == 'n' && strncmp(at, "new", 3) == 0)) {
    next->kind = *at == '.' ? ELLIPSIS : NEW_AXIS;
    return skip_spaces(at + 3);
  }
  bool has_step;
  at = read_field(L, at, &next->has_first, &next->first);
  if (!at || *at != ':') return next->has_first ? at : NULL;
  next->kind = RANGE;
  at = read_field(L, at + 1, &next->has_last, &next->last);
  return at && *at == ':' ? read_field(L, at + 1, &has_step, &next->step) : at;
}

static void read_text(parsed_key *key, int index) {
  size_t length;
  const char *at = lua_tolstring(key->call->L, index, &length), *end = at + length;
  do {
    entry next = {POSITION, .step = 1};
    at = read_entry(key->call->L, at, &next);
    if (!at || (*at != ',' && at != end))
      tlua_refuse(key->call,
                  "cannot read the key %s; between its commas go a whole number, "
                  "first:last:step, '...' or 'new'",
                  tlua_describe(key->call, index).text);
    add(key, next);
  } while (at++ != end);
}

static bool read_bound(const tlua_call *call, int place, int64_t *value) {
  bool given = lua_rawgeti(call->L, -1, place) != LUA_TNIL;
  if (given) *value = tlua_integer(call, -1, "a range's end or step");
  lua_pop(call->L, 1);
  return given;
}

/* The table on top of the stack has nothing but what was read from it, if the counts agree. */
static void check_no_others(const tlua_call *call, int read, const char *message) {
  for (lua_pushnil(call->L); lua_next(call->L, -2); lua_pop(call->L, 1))
    if (--read < 0) tlua_refuse(call, "%s", message);
}

static void read_range(parsed_key *key) {
  entry next = {RANGE, .step = 1};
  next.has_first = read_bound(key->call, 1, &next.first);
  next.has_last = read_bound(key->call, 2, &next.last);
  bool has_step = read_bound(key->call, 3, &next.step);
  check_no_others(key->call, next.has_first + next.has_last + has_step,
                  "a range in a key is {first, last, step}, with nothing more");
  if (next.has_first && !next.has_last && !has_step) next.kind = KEPT_POSITION;
  add(key, next);
}

static int axes_taken_by(const tl_tensor *tensor) {
  return tl_dtype_of(tensor) == TL_BOOL ? tl_ndim(tensor) : 1;
}

static void read_tensor(parsed_key *key, int index) {
  const tlua_handle *handle = tlua_to_handle(key->call->L, index);
  if (!handle) tlua_expected(key->call, index, "a key", "an integer, a tensor, a table or text");
  const tl_tensor *tensor = tlua_tensor_of(key->call, handle);
  add(key, (entry){TENSOR, .tensor = tensor});
  key->axes += axes_taken_by(tensor);
  key->has_tensors = true;
}

static void read_plain(parsed_key *key, int index, int type) {
  if (type == LUA_TSTRING)
    read_text(key, index);
  else if (type == LUA_TNUMBER)
    add(key, (entry){POSITION, .first = tlua_integer(key->call, index, "a position")});
  else if (type == LUA_TBOOLEAN)
    tlua_refuse(key->call, "a Lua boolean is not a key; == does not compare elements, :eq() does");
  else
    read_tensor(key, index);
}

static void read_table(parsed_key *key, int index) {
  lua_State *L = key->call->L;
  int count = 0;
  lua_pushvalue(L, index);
  for (int type; (type = lua_rawgeti(L, index, count + 1)) != LUA_TNIL; count++, lua_pop(L, 1)) {
    if (type == LUA_TTABLE)
      read_range(key);
    else
      read_plain(key, -1, type);
  }
  lua_pop(L, 1);
  check_no_others(key->call, count,
                  "a table key is a list with one entry for each axis, and no nil");
  lua_pop(L, 1);
}

/* An empty range may reach one past either end. */
static tl_key resolve_range(const tlua_call *call, const entry *range, int axis, int64_t length) {
  bool forward = range->step > 0;
  if (range->step == 0) tlua_refuse(call, "a range's step cannot be 0");
  int64_t first = range->has_first ? range->first : forward ? 1 : length;
  int64_t last = range->has_last ? range->last : forward ? length : 1;
  int64_t from = first < 0 ? first + length + 1 : first, to = last < 0 ? last + length + 1 : last;
  int64_t reach = forward ? from > to : from < to;
  if (range->has_first && (from < 1 - reach || from > length + reach))
    tlua_to_position(call, first, axis, length);
  if (range->has_last && (to < 1 - reach || to > length + reach))
    tlua_to_position(call, last, axis, length);
  if (reach) return (tl_key){TL_KEY_RANGE, 0, 0, 1};
  return (tl_key){TL_KEY_RANGE, from - 1, forward ? to : to - 2, range->step};
}

static tl_key resolve_axis(const tlua_call *call, const entry *next, int axis, int64_t length) {
  if (next->kind == RANGE) return resolve_range(call, next, axis, length);
  int64_t position = tlua_to_position(call, next->first, axis, length);
  return (tl_key){next->kind == POSITION ? TL_KEY_POSITION : TL_KEY_RANGE, position, position + 1,
                  1};
}

static void resolve(const parsed_key *key, const tl_tensor *tensor, tlua_selection *selection) {
  const int64_t *lengths = tl_lengths(tensor);
  int ndim = tl_ndim(tensor), axis = 0, positions = 0;
  if (key->axes > ndim)
    tlua_refuse(key->call, "the key names %d ax%cs, but the shape is %s", key->axes,
                key->axes == 1 ? 'i' : 'e', tlua_shape_text(tensor).text);
  tl_key *out = selection->keys;
  for (const entry *next = key->entries; next < key->entries + key->count; next++) {
    if (next->kind == NEW_AXIS) {
      *out++ = (tl_key){.kind = TL_KEY_NEW_AXIS};
    } else if (next->kind == ELLIPSIS) {
      for (int end = axis + ndim - key->axes; axis < end; axis++)
        *out++ = (tl_key){TL_KEY_RANGE, 0, lengths[axis], 1};
    } else if (next->kind == TENSOR) {
      *out++ = (tl_key){.kind = TL_KEY_RANGE};
      axis += axes_taken_by(next->tensor);
    } else {
      *out = resolve_axis(key->call, next, axis, lengths[axis]);
      selection->positions[axis++] = out++->start;
      positions += next->kind == POSITION;
    }
  }
  selection->count = (int)(out - selection->keys);
  selection->is_element = positions == ndim && selection->count == ndim;
}

/* As in NumPy, '...' parts the tensors and positions around it even if it stands for no axis. */
static void list_tensors(const parsed_key *key, int ndim, tlua_selection *selection) {
  const tl_tensor **out = selection->tensors;
  bool has_picked = false, is_parted = false, come_first = false;
  for (const entry *next = key->entries; next < key->entries + key->count; next++) {
    bool picks = next->kind == TENSOR || next->kind == POSITION;
    come_first |= picks && is_parted;
    is_parted |= has_picked && next->kind == ELLIPSIS;
    has_picked |= picks;
    for (int left = next->kind == ELLIPSIS ? ndim - key->axes : 1; left > 0; left--)
      *out++ = next->tensor;
  }
  selection->index =
      (tl_index){selection->keys, selection->tensors, selection->count, 1, come_first};
  selection->is_element = false;
}

void tlua_select(const tlua_call *call, int key, const tl_tensor *tensor,
                 tlua_selection *selection) {
  parsed_key parsed;
  int type = lua_type(call->L, key);
  parsed.call = call;
  parsed.count = parsed.axes = 0;
  parsed.has_ellipsis = parsed.has_tensors = false;
  if (type == LUA_TTABLE)
    read_table(&parsed, key);
  else
    read_plain(&parsed, key, type);
  resolve(&parsed, tensor, selection);
  selection->has_tensors = parsed.has_tensors;
  if (parsed.has_tensors) list_tensors(&parsed, tl_ndim(tensor), selection);
}
