/* Names the arrays of a tree after their paths, and describes the tree. */
#include "base/local.h"
#include "io/arrays.h"
#include "io/json.h"
#include "io/nesting.h"
#include "io/values.h"
#include "tensor/scalar.h"

#include <search.h>
#include <string.h>

/* A path is cut to this many bytes. The layout has the keys in full. */
enum { LONGEST_PATH = 500, SUFFIX_BYTES = 24 };

typedef struct {
  tl_arena *arena;
  tl_data *arrays; /* the next name's place */
  size_t renamed;
  void *names; /* a search tree of those that are taken */
  char path[LONGEST_PATH + SUFFIX_BYTES];
} flattening;

/* Whether a list holds numbers that are all of one kind, and so makes one array. */
static bool is_vector(const tl_data *value) {
  if (value->kind != TL_DATA_LIST || value->count == 0) return false;
  for (const tl_data *item = value->items; item < value->items + value->count; item++)
    if (item->kind != TL_DATA_NUMBER || item->number.kind != value->items->number.kind)
      return false;
  return true;
}

/* What the layout calls a value that is stored as an array, or NULL. */
static const char *role_of(const tl_data *value) {
  if (value->kind == TL_DATA_TENSOR) return "tensor";
  if (value->kind == TL_DATA_NUMBER) return "number";
  if (value->kind == TL_DATA_TEXT) return tl_is_utf8(value->text, value->count) ? NULL : "bytes";
  return is_vector(value) ? "numbers" : NULL;
}

static size_t count_arrays(const tl_data *value) {
  if (role_of(value)) return 1;
  size_t count = 0, step = value->kind == TL_DATA_MAP ? 2 : 1;
  for (size_t i = step - 1; i < tl_item_count(value); i += step)
    count += count_arrays(&value->items[i]);
  return count;
}

static tl_status make_array(tl_arena *arena, const tl_data *value, tl_data *array) {
  *array = *value;
  if (value->kind == TL_DATA_TENSOR) return TL_OK;
  bool is_text = value->kind == TL_DATA_TEXT, is_list = value->kind == TL_DATA_LIST;
  const tl_data *numbers = is_list ? value->items : value;
  tl_array_form form = {.shape = {is_text || is_list, {(int64_t)value->count}},
                        .dtype = is_text ? TL_UINT8 : tl_kind_dtype(numbers->number.kind)};
  tl_tensor *tensor;
  TL_TRY(tl_array_new(arena, &form, &tensor));
  if (is_text) memcpy(tensor->storage->data, value->text, value->count);
  for (int64_t i = 0; !is_text && i < tensor->size; i++)
    tl_store_scalar(form.dtype, numbers[i].number, tl_element_at(tensor, i));
  *array = tl_data_of_tensor(tensor);
  return TL_OK;
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }
static void keep_name(void *name) { (void)name; }

static bool is_taken(const flattening *f) {
  return strcmp(f->path, TL_LAYOUT_NAME) == 0 || strcmp(f->path, TL_METADATA_NAME) == 0 ||
         tfind(f->path, &f->names, compare_names);
}

static tl_status claim_name(flattening *f, size_t length, tl_data *name) {
  f->path[length] = '\0';
  while (is_taken(f)) snprintf(f->path + length, SUFFIX_BYTES, "~%zu", ++f->renamed);
  TL_TRY(tl_arena_text(f->arena, f->path, strlen(f->path), name));
  return tsearch(name->text, &f->names, compare_names) ? TL_OK
                                                       : tl_fail(TL_NO_MEMORY, "out of memory");
}

/* Returns the new length, which never ends inside a character. A zip archive's names can have no
 * control characters. */
static size_t extend_path(flattening *f, size_t length, const tl_data *key) {
  char digits[SUFFIX_BYTES];
  if (key->kind != TL_DATA_TEXT) snprintf(digits, sizeof digits, "%" PRId64, key->number.integer);
  tl_data text = key->kind == TL_DATA_TEXT ? *key : tl_data_of_text(digits);
  if (length && length < LONGEST_PATH) f->path[length++] = '.';
  size_t count = text.count < LONGEST_PATH - length ? text.count : LONGEST_PATH - length;
  while (count < text.count && (text.text[count] & 0xC0) == 0x80) count--;
  for (size_t i = 0; i < count; i++)
    f->path[length + i] = (char)((uint8_t)text.text[i] < ' ' ? '_' : text.text[i]);
  return length + count;
}

/* Makes the node {tag: inner}. */
static tl_status tag_node(tl_arena *arena, const char *tag, tl_data *node, tl_data **inner) {
  TL_TRY(tl_arena_table(arena, TL_DATA_MAP, 1, node, inner));
  *(*inner)++ = tl_data_of_text(tag);
  return TL_OK;
}

static tl_status describe(flattening *f, const tl_data *value, size_t length, tl_data *node);

static tl_status describe_table(flattening *f, const tl_data *table, size_t length, tl_data *node) {
  bool is_map = table->kind == TL_DATA_MAP;
  tl_data *nodes;
  if (is_map) TL_TRY(tag_node(f->arena, "table", node, &node));
  TL_TRY(tl_arena_table(f->arena, TL_DATA_LIST, tl_item_count(table), node, &nodes));
  const tl_data *item = table->items;
  for (size_t i = 0; i < table->count; i++) {
    tl_data key = {TL_DATA_NUMBER, .number = tl_integer((int64_t)i + 1)};
    if (is_map) *nodes++ = key = *item++;
    TL_TRY(describe(f, item++, extend_path(f, length, &key), nodes++));
  }
  return TL_OK;
}

/* The value's path is the first `length` bytes of f->path. */
static tl_status describe(flattening *f, const tl_data *value, size_t length, tl_data *node) {
  const char *role = role_of(value);
  TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
  *node = *value;
  if (!role) return value->kind < TL_DATA_LIST ? TL_OK : describe_table(f, value, length, node);
  TL_TRY(tag_node(f->arena, role, node, &node));
  TL_TRY(claim_name(f, length, node));
  *f->arrays++ = *node;
  return make_array(f->arena, value, f->arrays++);
}

static bool needs_layout(const tl_data *value, const tl_data *arrays) {
  if (value->kind != TL_DATA_MAP || value->count != arrays->count) return true;
  for (size_t i = 0; i < 2 * value->count; i += 2)
    if (!tl_data_is_text(&value->items[i], arrays->items[i].text) ||
        value->items[i + 1].kind != TL_DATA_TENSOR)
      return true;
  return false;
}

tl_status tl_flatten(tl_arena *arena, const tl_data *value, tl_data *arrays, tl_data *layout) {
  flattening f = {.arena = arena, .path = "value"};
  tl_data fields[] = {tl_data_of_text("version"),
                      {TL_DATA_NUMBER, .number = tl_integer(TL_LAYOUT_VERSION)},
                      tl_data_of_text("value"),
                      {0}};
  TL_TRY(tl_arena_table(arena, TL_DATA_MAP, count_arrays(value), arrays, &f.arrays));
  tl_status status = describe(&f, value, role_of(value) ? strlen(f.path) : 0, &fields[3]);
  tdestroy(f.names, keep_name);
  *layout = (tl_data){0};
  if (status || !needs_layout(value, arrays)) return status;
  return tl_json_text(arena, &(tl_data){TL_DATA_MAP, 2, .items = fields}, layout);
}
