/* tl.save and tl.load. They read their own options, as a table of data carries none, and as the
 * format decides which are known. */
#include "file_values.h"
#include "table_files.h"
#include "tables.h"

#include <stdlib.h>

typedef struct {
  const char *name, *save_options, *load_options;
  enum { ONE_TENSOR, TREE, TEXT_TABLE } holds;
} file_format;

static const file_format formats[] = {
    {"npy", "format", "format device", ONE_TENSOR},
    {"npz", "format compress", "format device flat", TREE},
    {"safetensors", "format metadata", "format device flat", TREE},
    {"json", "format indent", "format null", TREE},
    {"idx", "format compress", "format device", ONE_TENSOR},
    {"png", "format", "format device", ONE_TENSOR},
    {"jpeg", "format quality", "format device", ONE_TENSOR},
    {NULL, "format " TLUA_TABLE_SAVE_OPTIONS, "format device " TLUA_TABLE_LOAD_OPTIONS, TEXT_TABLE},
};

static const char *plain_string(const tlua_call *call, int index, const char *what) {
  const char *text = tlua_string(call, index, what);
  if (strlen(text) != lua_rawlen(call->L, index)) tlua_refuse(call, "%s has a 0 byte in it", what);
  return text;
}

/* Leaves each option's value on the stack. */
static void take_options(tlua_call *call, int index, const char *format, const char *known) {
  lua_State *L = call->L;
  tlua_reserve_stack(L, TLUA_MAX_OPTIONS + LUA_MINSTACK);
  for (lua_pushnil(L); lua_next(L, index);) {
    const char *name = plain_string(call, lua_gettop(L) - 1, "an option's name");
    if (!tlua_is_listed(known, name, strlen(name)) || call->option_count == TLUA_MAX_OPTIONS)
      tlua_refuse(call, "unknown option '%.40s' for %s (known: %s)", name, format, known);
    lua_insert(L, -2);
    call->options[call->option_count].name = name;
    call->options[call->option_count++].index = lua_gettop(L) - 1;
  }
}

typedef struct {
  const char *path, *name;
  const file_format *format;
} request;

/* The options are the last argument that the function can take. */
static tl_status read_request(tlua_call *call, bool is_saving, request *r) {
  lua_State *L = call->L;
  tlua_need_trust(call, is_saving ? "write files" : "read files");
  r->path = plain_string(call, tlua_given(call, 1), "the path");
  int options = tlua_given(call, call->function->most);
  const char *given = NULL;
  if (options && !lua_istable(L, options)) tlua_expected(call, options, "the options", "a table");
  if (options) {
    lua_pushliteral(L, "format");
    if (lua_rawget(L, options) != LUA_TNIL) given = plain_string(call, lua_gettop(L), "the format");
  }
  TLUA_TRY(tl_file_format(r->path, given, &r->name));
  for (r->format = formats; r->format->name && strcmp(r->format->name, r->name) != 0;) r->format++;
  if (options)
    take_options(call, options, r->name,
                 is_saving ? r->format->save_options : r->format->load_options);
  if (options) call->count--;
  return TL_OK;
}

static int bounded_option(const tlua_call *call, const char *name, int lowest, int highest) {
  int index = tlua_option(call, name);
  int64_t value = tlua_integer_or(call, index, name, 0);
  if (index && (value < lowest || value > highest))
    tlua_refuse(call, "%s must be from %d to %d, got %" PRId64, name, lowest, highest, value);
  return (int)value;
}

static tl_status save(tlua_call *call) {
  request r;
  TLUA_TRY(read_request(call, true, &r));
  if (!tlua_given(call, 2)) tlua_refuse(call, "expected a value to save, got nil");
  if (r.format->holds == TEXT_TABLE) return tlua_save_table(call, r.path, r.name);
  if (r.format->holds == ONE_TENSOR && (!lua_istable(call->L, 2) || tlua_is_list(call->L, 2)))
    TLUA_TRY(tlua_coerce(call, 2));
  tl_save_options options = {.format = r.name,
                             .compress = tlua_flag_option(call, "compress"),
                             .indent = bounded_option(call, "indent", 0, 16),
                             .quality = bounded_option(call, "quality", 1, 100)};
  int metadata = tlua_option(call, "metadata");
  size_t count = tlua_survey_value(call, 2) + (metadata ? tlua_survey_value(call, metadata) : 0);
  tl_data *items = malloc((count + 1) * sizeof *items);
  if (!items) return tl_set_last_error(TL_NO_MEMORY, "out of memory");
  tlua_items spare = {items, items + count};
  if (metadata) options.metadata = tlua_to_value(call, metadata, &spare);
  tl_status status = tl_save(r.path, tlua_to_value(call, 2, &spare), &options);
  free(items);
  call->results = 0;
  return status;
}

static int free_document(lua_State *L) {
  tl_document **document = luaL_checkudata(L, 1, "tlua.document");
  tl_document_free(*document);
  *document = NULL;
  return 0;
}

/* Pushes an owner that frees its document when the function returns or raises. */
static tl_document **push_document(lua_State *L) {
  tl_document **document = lua_newuserdatauv(L, sizeof(void *), 0);
  *document = NULL;
  if (luaL_newmetatable(L, "tlua.document"))
    luaL_setfuncs(L, (luaL_Reg[]){{"__close", free_document}, {"__gc", free_document}, {0}}, 0);
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);
  return document;
}

static tl_status load(tlua_call *call) {
  request r;
  TLUA_TRY(read_request(call, false, &r));
  int device = tlua_option(call, "device");
  tl_load_options options = {r.name, device ? tlua_device(call, device) : TL_CPU,
                             tlua_flag_option(call, "flat")};
  if (r.format->holds == TEXT_TABLE) return tlua_load_table(call, r.path);
  tl_document **document = push_document(call->L);
  TLUA_TRY(tl_load(r.path, &options, document));
  tlua_push_value(call, &(*document)->value, tlua_option(call, "null"));
  if ((*document)->metadata.kind == TL_DATA_NULL) return TL_OK;
  tlua_push_value(call, &(*document)->metadata, 0);
  call->results = 2;
  return TL_OK;
}

const tlua_function tlua_file_functions[] = {
    {"save", save, TLUA_PLAIN, 3, NULL},
    {"load", load, TLUA_PLAIN, 2, NULL},
    {0},
};
