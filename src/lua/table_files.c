/* Turns the options of tl.load and tl.save into those of a text table, and a table into Lua values.
 * The strings that options point to are kept alive by the stack. */
#include "table_files.h"
#include "collector.h"
#include "tables.h"

static const char *whole_string(const tlua_call *call, int index, const char *what) {
  const char *text = tlua_string(call, index, what);
  if (strlen(text) != lua_rawlen(call->L, index)) tlua_refuse(call, "%s has a zero byte", what);
  return text;
}

static char character_option(const tlua_call *call, const char *name) {
  int index = tlua_option(call, name);
  if (!index) return 0;
  const char *text = whole_string(call, index, name);
  if (strlen(text) != 1) tlua_expected(call, index, name, "one character");
  return text[0];
}

static int64_t count_option(const tlua_call *call, const char *name) {
  int64_t count = tlua_integer_or(call, tlua_option(call, name), name, 0);
  if (count < 0) tlua_expected(call, tlua_option(call, name), name, "a number of lines");
  return count;
}

static int64_t header_option(const tlua_call *call) {
  int index = tlua_option(call, "header");
  if (!index) return TL_HEADER_UNKNOWN;
  if (lua_isboolean(call->L, index))
    return lua_toboolean(call->L, index) ? TL_HEADER_PRESENT : TL_HEADER_ABSENT;
  int64_t line = lua_type(call->L, index) == LUA_TNUMBER ? lua_tointeger(call->L, index) : 0;
  if (line < 1) tlua_expected(call, index, "header", "true, false or a line, counting from 1");
  return line;
}

static int64_t footer_option(const tlua_call *call) {
  int64_t lines = count_option(call, "footer");
  return lines || !tlua_option(call, "footer") ? lines : TL_FOOTER_ABSENT;
}

/* Pushes a private copy of a list, or a list of one value, and returns its length. */
static int64_t push_items(const tlua_call *call, int index) {
  lua_State *L = call->L;
  bool is_list = lua_istable(L, index);
  int64_t count = is_list ? (int64_t)lua_rawlen(L, index) : 1;
  lua_newtable(L);
  for (int64_t i = 1; i <= count; i++) {
    if (!is_list)
      lua_pushvalue(L, index);
    else if (lua_rawgeti(L, index, i) == LUA_TNIL)
      tlua_refuse(call, "a list of columns has no item %" PRId64, i);
    lua_rawseti(L, -2, i);
  }
  return count;
}

static tl_column column_at(const tlua_call *call, int index) {
  if (lua_type(call->L, index) == LUA_TSTRING)
    return (tl_column){whole_string(call, index, "a column's name"), 0};
  int64_t position = lua_type(call->L, index) == LUA_TNUMBER ? lua_tointeger(call->L, index) : 0;
  if (!position) tlua_expected(call, index, "a column", "a name or a position, counting from 1");
  return (tl_column){NULL, position - (position > 0)};
}

static tl_columns push_columns(const tlua_call *call, int index) {
  if (!index) return (tl_columns){0};
  int64_t count = push_items(call, index);
  tl_column *items = lua_newuserdatauv(call->L, (size_t)count * sizeof *items, 0);
  for (int64_t i = 0; i < count; i++) {
    lua_rawgeti(call->L, -2, i + 1);
    items[i] = column_at(call, lua_gettop(call->L));
    lua_pop(call->L, 1);
  }
  return (tl_columns){items, count};
}

static tl_table_options push_options(const tlua_call *call) {
  int text = tlua_option(call, "text"), missing = tlua_option(call, "missing");
  bool is_flag = text && lua_isboolean(call->L, text);
  tl_table_options options = {
      .delimiter = character_option(call, "delimiter"),
      .decimal = character_option(call, "decimal"),
      .header = header_option(call),
      .skip = count_option(call, "skip"),
      .footer = footer_option(call),
      .finds_text = is_flag && lua_toboolean(call->L, text),
      .missing = missing ? whole_string(call, missing, "missing") : NULL,
  };
  options.columns = push_columns(call, tlua_option(call, "columns"));
  options.text = push_columns(call, is_flag ? 0 : text);
  return options;
}

/* Pushes the string, and returns the one after it. */
static const char *push_next(lua_State *L, const char *string) {
  size_t length = strlen(string);
  lua_pushlstring(L, string, length);
  return string + length + 1;
}

static void push_names(lua_State *L, const tl_strings *names, int64_t count) {
  const char *name = names->bytes;
  lua_newtable(L);
  for (int64_t i = 1; i <= count; i++) {
    name = push_next(L, name);
    lua_rawseti(L, -2, i);
  }
}

static void push_texts(lua_State *L, const tl_table *table, int64_t rows) {
  lua_newtable(L); /* the same lists, in order */
  lua_newtable(L);
  const char *cell = table->text_cells.bytes;
  for (int64_t i = 0; i < table->text_count; i++) {
    tl_column key = table->texts[i];
    if (key.name)
      lua_pushstring(L, key.name);
    else
      lua_pushinteger(L, key.position + (key.position >= 0));
    lua_createtable(L, rows < INT32_MAX ? (int)rows : 0, 0);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -5, i + 1);
    lua_rawset(L, -3);
  }
  for (int64_t i = 0; i < rows * table->text_count; i++) {
    lua_rawgeti(L, -2, i % table->text_count + 1);
    cell = push_next(L, cell);
    lua_rawseti(L, -2, i / table->text_count + 1);
    lua_pop(L, 1);
  }
  lua_remove(L, -2);
}

typedef struct {
  tl_table table;
  tl_table_options options;
  tl_shape shape;
} loaded;

/* Runs under protection, so that the table is freed even if Lua runs out of memory. */
static int push_strings(lua_State *L) {
  const loaded *l = lua_touserdata(L, 1);
  if (l->table.has_header)
    push_names(L, &l->table.names, l->shape.lengths[1]);
  else
    lua_pushnil(L);
  if (l->options.text.items || l->options.finds_text) push_texts(L, &l->table, l->shape.lengths[0]);
  return lua_gettop(L) - 1;
}

/* The text may have come from a pipe, so only this step is tried again, and not the whole call. */
static tl_status move_matrix(tlua_call *call, const tl_tensor *matrix, tl_device device,
                             tl_tensor **result) {
  tl_status status = tl_to(matrix, device, result);
  if (status != TL_NO_MEMORY) return status;
  tlua_collect(call);
  return tl_to(matrix, device, result) ? TL_UNSUPPORTED : TL_OK;
}

tl_status tlua_load_table(tlua_call *call, const char *path) {
  lua_State *L = call->L;
  tlua_reserve_stack(L, LUA_MINSTACK);
  tl_type type = tlua_type_options(call, TL_FLOAT64);
  loaded l = {.options = push_options(call)};
  tl_tensor **matrix = tlua_push_result(call);
  int first = lua_gettop(L);
  TLUA_TRY(tl_load_table(path, type.dtype, &l.options, &l.table));
  l.shape = tl_shape_of(l.table.matrix);
  tl_status status = move_matrix(call, l.table.matrix, type.device, matrix);
  lua_pushcfunction(L, push_strings);
  lua_pushlightuserdata(L, &l);
  int outcome = status ? LUA_OK : lua_pcall(L, 1, LUA_MULTRET, 0);
  tl_free_table(&l.table);
  if (outcome != LUA_OK) lua_error(L);
  call->results = lua_gettop(L) - first + 1;
  return status;
}

static void push_header(const tlua_call *call, int index, tl_table_style *style) {
  style->name_count = push_items(call, index);
  const char **names = lua_newuserdatauv(call->L, (size_t)style->name_count * sizeof *names, 0);
  for (int64_t i = 0; i < style->name_count; i++) {
    lua_rawgeti(call->L, -2, i + 1);
    names[i] = whole_string(call, lua_gettop(call->L), "a column's name");
    lua_pop(call->L, 1);
  }
  style->names = names;
}

tl_status tlua_save_table(tlua_call *call, const char *path, const char *format) {
  tlua_reserve_stack(call->L, LUA_MINSTACK);
  tl_table_style style = {.delimiter = character_option(call, "delimiter"),
                          .decimal = character_option(call, "decimal")};
  if (!style.delimiter && strcmp(format, "csv") != 0)
    style.delimiter = strcmp(format, "tsv") == 0 ? '\t' : ' ';
  if (tlua_option(call, "columns")) push_header(call, tlua_option(call, "columns"), &style);
  TLUA_TRY(tlua_coerce(call, tlua_given(call, 2)));
  call->results = 0;
  return tl_save_table(path, tlua_tensor(call, 2), &style);
}
