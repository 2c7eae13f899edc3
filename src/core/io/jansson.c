/* Parses JSON with Jansson, and copies its tree into values. */
#include "base/local.h"
#include "base/memory.h"
#include "io/json.h"
#include "io/values.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS(f)                                                                    \
  f(json_loadb) f(json_delete) f(json_array_size) f(json_array_get) f(json_object_size) \
      f(json_object_iter) f(json_object_iter_next) f(json_object_iter_key)              \
          f(json_object_iter_value) f(json_string_value) f(json_string_length)          \
              f(json_integer_value) f(json_real_value) f(json_get_alloc_funcs)          \
                  f(json_set_alloc_funcs)
#define SYMBOL(function) TL_SYMBOL(jansson, function)

static struct { FUNCTIONS(TL_POINTER_TO) } jansson;

static tl_status convert(tl_arena *arena, json_t *node, int levels, tl_data *value);

static tl_status convert_array(tl_arena *arena, json_t *node, int levels, tl_data *value) {
  tl_data *items;
  TL_TRY(tl_arena_table(arena, TL_DATA_LIST, jansson.json_array_size(node), value, &items));
  for (size_t i = 0; i < value->count; i++)
    TL_TRY(convert(arena, jansson.json_array_get(node, i), levels, &items[i]));
  return TL_OK;
}

static tl_status convert_object(tl_arena *arena, json_t *node, int levels, tl_data *value) {
  tl_data *items;
  TL_TRY(tl_arena_table(arena, TL_DATA_MAP, jansson.json_object_size(node), value, &items));
  for (void *at = jansson.json_object_iter(node); at;
       at = jansson.json_object_iter_next(node, at)) {
    const char *key = jansson.json_object_iter_key(at);
    TL_TRY(tl_arena_text(arena, key, strlen(key), items++));
    TL_TRY(convert(arena, jansson.json_object_iter_value(at), levels, items++));
  }
  return TL_OK;
}

static tl_scalar scalar_of(json_t *node) {
  if (json_is_integer(node)) return tl_integer(jansson.json_integer_value(node));
  return json_is_real(node) ? tl_real(jansson.json_real_value(node))
                            : tl_boolean(json_is_true(node));
}

static tl_status convert(tl_arena *arena, json_t *node, int levels, tl_data *value) {
  if (json_is_array(node) || json_is_object(node)) {
    if (levels == 0) return tl_refuse_nesting();
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    return (json_is_array(node) ? convert_array : convert_object)(arena, node, levels - 1, value);
  }
  if (json_is_string(node))
    return tl_arena_text(arena, jansson.json_string_value(node), jansson.json_string_length(node),
                         value);
  *value = (tl_data){json_is_null(node) ? TL_DATA_NULL : TL_DATA_NUMBER, .number = scalar_of(node)};
  return TL_OK;
}

static size_t string_length(const char *quote) {
  const char *at = quote + 1;
  while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
  return (size_t)(at - quote) + (*at == '"');
}

static bool is_huge_integer(const char *number, size_t length) {
  char *end;
  errno = 0;
  (void)strtoll(number, &end, 10);
  return errno == ERANGE && end == number + length;
}

/* Jansson refuses an integer past 64 bits, which to Lua is a float. This writes each as one. */
static tl_status widen_integers(tl_arena *arena, tl_data *text) {
  char *widened;
  size_t used = 0;
  TL_TRY(tl_arena_take(arena, text->count + text->count / 8 + 1, 1, &widened));
  for (const char *at = text->text; at < text->text + text->count;) {
    size_t number = strspn(at, "+-.0123456789Ee");
    size_t length = *at == '"' ? string_length(at) : number + !number;
    memcpy(widened + used, at, length);
    used += length;
    if (number && is_huge_integer(at, number)) {
      widened[used++] = 'e';
      widened[used++] = '0';
    }
    at += length;
  }
  *text = (tl_data){TL_DATA_TEXT, used, .text = widened};
  return TL_OK;
}

/* When an allocation fails, Jansson may drop a character and go on. So its allocator, which a host
 * may have set, is watched. */
static json_malloc_t allocate;
static _Thread_local bool has_run_short;

static void *allocate_and_watch(size_t bytes) {
  void *memory = allocate(bytes);
  has_run_short |= !memory;
  return memory;
}

static void watch_allocator(void) {
  json_free_t release;
  jansson.json_get_alloc_funcs(&allocate, &release);
  jansson.json_set_alloc_funcs(allocate_and_watch, release);
}

static tl_status parse(tl_arena *arena, tl_data text, tl_json_rules rules, tl_data *value) {
  size_t flags =
      JSON_DECODE_ANY | JSON_ALLOW_NUL | (rules.refuses_duplicates ? JSON_REJECT_DUPLICATES : 0);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_allocator);
  has_run_short = false;
  json_error_t error;
  json_t *root = jansson.json_loadb(text.text, text.count, flags, &error);
  if (!root && !has_run_short && json_error_code(&error) == json_error_numeric_overflow) {
    TL_TRY(widen_integers(arena, &text));
    root = jansson.json_loadb(text.text, text.count, flags, &error);
  }
  if (has_run_short) {
    if (root) jansson.json_delete(root);
    return tl_fail(TL_NO_MEMORY, "out of memory");
  }
  if (!root && json_error_code(&error) == json_error_stack_overflow) return tl_refuse_nesting();
  if (!root)
    return tl_invalid("bad JSON at line %d, column %d: %s", error.line, error.column, error.text);
  tl_status status = convert(arena, root, rules.levels, value);
  jansson.json_delete(root); /* which leaves true, false and null alone */
  return status;
}

/* About what Jansson's tree will take, which counts as live while it lasts. */
static size_t tree_bytes(tl_data text) {
  enum { ITEM = 48, MEMBER = 96, TABLE = 192 };
  size_t bytes = text.count;
  for (size_t i = 0; i < text.count; i++) {
    char c = text.text[i];
    bytes +=
        (uint8_t)((c == ',' ? ITEM : 0) + (c == ':' ? MEMBER : 0) + ((c | 32) == '{' ? TABLE : 0));
  }
  return bytes;
}

tl_status tl_jansson_parse(tl_arena *arena, tl_data text, tl_json_rules rules, tl_data *value) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_JANSSON_FILE, .symbols = symbols};
  size_t bytes = tree_bytes(text);
  TL_TRY(tl_need_library(&library));
  TL_TRY(tl_claim_bytes(bytes));
  tl_status status = parse(arena, text, rules, value);
  tl_return_bytes(bytes);
  return status;
}
