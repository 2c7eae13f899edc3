/* Rebuilds a tree from named arrays and a layout. Each array must be used exactly once, so none is
 * lost, and a small layout cannot stand for a huge tree. */
#include "io/json.h"
#include "io/nesting.h"
#include "io/values.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

#include <stdlib.h>
#include <string.h>

static const char *const ADVICE = "the option flat=true loads the arrays by name";

typedef struct {
  tl_arena *arena;
  tl_data arrays; /* sorted; one that has been used is null */
} rebuilding;

static int compare_names(const void *a, const void *b) {
  return strcmp(((const tl_data *)a)->text, ((const tl_data *)b)->text);
}

tl_status tl_sort_arrays(tl_data *arrays) {
  qsort((tl_data *)arrays->items, arrays->count, 2 * sizeof(tl_data), compare_names);
  for (size_t i = 2; i < 2 * arrays->count; i += 2)
    if (compare_names(&arrays->items[i - 2], &arrays->items[i]) == 0)
      return tl_invalid("two arrays have the name '%.200s'", arrays->items[i].text);
  return TL_OK;
}

static tl_status damaged(void) {
  return tl_invalid("the layout of its tables is damaged; %s", ADVICE);
}

static tl_status misfit(const tl_data *name) {
  return tl_invalid("the array '%.200s' does not fit the layout of the file's tables; %s",
                    name->text, ADVICE);
}

static tl_data number_at(const tl_tensor *tensor, int64_t index) {
  return (tl_data){TL_DATA_NUMBER,
                   .number = tl_load_scalar(tensor->dtype, tl_element_at(tensor, index))};
}

static tl_status rebuild_numbers(tl_arena *arena, const tl_tensor *tensor, tl_data *value) {
  tl_data *items;
  TL_TRY(tl_arena_table(arena, TL_DATA_LIST, (size_t)tensor->size, value, &items));
  for (int64_t i = 0; i < tensor->size; i++) items[i] = number_at(tensor, i);
  return TL_OK;
}

static tl_status rebuild_leaf(rebuilding *r, const tl_data *role, const tl_data *name,
                              tl_data *value) {
  if (name->kind != TL_DATA_TEXT) return damaged();
  tl_data *entry =
      bsearch(name, r->arrays.items, r->arrays.count, 2 * sizeof *entry, compare_names);
  if (!entry || entry[1].kind != TL_DATA_TENSOR) return misfit(name);
  const tl_tensor *tensor = entry[1].tensor;
  entry[1].kind = TL_DATA_NULL;
  if (tl_data_is_text(role, "numbers") && tensor->ndim == 1)
    return rebuild_numbers(r->arena, tensor, value);
  if (tl_data_is_text(role, "bytes") && tensor->ndim == 1 && tensor->dtype == TL_UINT8)
    return tl_arena_text(r->arena, tensor->storage->data, (size_t)tensor->size, value);
  bool is_number = tl_data_is_text(role, "number") && tensor->ndim == 0;
  *value = is_number ? number_at(tensor, 0) : tl_data_of_tensor(tensor);
  return is_number || tl_data_is_text(role, "tensor") ? TL_OK : misfit(name);
}

/* Replaces a node of the layout with the value that it describes. */
static tl_status rebuild(rebuilding *r, tl_data *node) {
  if (node->kind == TL_DATA_MAP) {
    if (node->count != 1) return damaged();
    const tl_data *tag = &node->items[0], *inner = &node->items[1];
    if (!tl_data_is_text(tag, "table")) return rebuild_leaf(r, tag, inner, node);
    if (inner->kind != TL_DATA_LIST || inner->count % 2) return damaged();
    *node = (tl_data){TL_DATA_MAP, inner->count / 2, .items = inner->items};
  }
  for (size_t i = 0; i < tl_item_count(node); i++) TL_TRY(rebuild(r, (tl_data *)&node->items[i]));
  return TL_OK;
}

tl_status tl_unflatten(tl_arena *arena, tl_data layout, tl_data *arrays) {
  tl_data parsed;
  tl_status status =
      tl_json_parse(arena, layout, (tl_json_rules){2 * TL_MAX_NESTING + 2, true}, &parsed);
  if (status) return status == TL_INVALID ? damaged() : status;
  const tl_data *version = tl_data_find(&parsed, "version"), *root = tl_data_find(&parsed, "value");
  if (tl_data_is_integer(version) && version->number.integer > TL_LAYOUT_VERSION)
    return tl_invalid("its tables have layout %" PRId64 ", from a later tlua; %s",
                      version->number.integer, ADVICE);
  if (!tl_data_is_integer(version) || !root) return damaged();
  TL_TRY(tl_sort_arrays(arrays));
  rebuilding r = {arena, *arrays};
  *arrays = *root;
  TL_TRY(rebuild(&r, arrays));
  for (size_t i = 0; i < 2 * r.arrays.count; i += 2)
    if (r.arrays.items[i + 1].kind == TL_DATA_TENSOR) return misfit(&r.arrays.items[i]);
  return tl_check_data(arrays, TL_MAX_NESTING);
}
