/* .safetensors files: the length of a JSON header, the header, and then the arrays' bytes, which
 * leave no gaps and do not overlap. */
#include "base/numbers.h"
#include "io/formats.h"
#include "io/json.h"
#include "io/nesting.h"
#include "io/values.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 100000000, ALIGNMENT = 8 };

static const char *const dtype_names[TL_DTYPE_COUNT] = {
    [TL_BOOL] = "BOOL",  [TL_INT8] = "I8",     [TL_INT16] = "I16",     [TL_INT32] = "I32",
    [TL_INT64] = "I64",  [TL_UINT8] = "U8",    [TL_UINT16] = "U16",    [TL_UINT32] = "U32",
    [TL_UINT64] = "U64", [TL_FLOAT16] = "F16", [TL_BFLOAT16] = "BF16", [TL_FLOAT32] = "F32",
    [TL_FLOAT64] = "F64"};

static bool is_text_map(const tl_data *value) {
  for (size_t i = 0; i < tl_item_count(value); i++)
    if (value->items[i].kind != TL_DATA_TEXT) return false;
  return value->kind == TL_DATA_MAP || value->kind == TL_DATA_NULL;
}

/* ---- Reading ---- */

typedef struct {
  tl_data name;
  tl_array_form form;
  int64_t begin, end;
} entry;

static bool read_counts(const tl_data *list, size_t most, int64_t *counts) {
  if (!tl_data_is(list, TL_DATA_LIST) || list->count > most) return false;
  for (size_t i = 0; i < list->count; i++)
    if (!tl_data_is_integer(&list->items[i]) || (counts[i] = list->items[i].number.integer) < 0)
      return false;
  return true;
}

static tl_status read_dtype(const tl_data *name, tl_dtype *dtype) {
  if (!tl_data_is(name, TL_DATA_TEXT)) return tl_invalid("the header gives no dtype");
  for (*dtype = 0; *dtype < TL_DTYPE_COUNT; ++*dtype)
    if (tl_data_is_text(name, dtype_names[*dtype])) return TL_OK;
  return tl_invalid("tlua has no dtype for %.40s", name->text);
}

static tl_status read_entry(const tl_data *fields, entry *e) {
  const tl_data *shape = tl_data_find(fields, "shape"),
                *range = tl_data_find(fields, "data_offsets");
  int64_t offsets[2] = {0}, bytes;
  TL_TRY(read_dtype(tl_data_find(fields, "dtype"), &e->form.dtype));
  if (!read_counts(shape, TL_MAX_AXES, e->form.shape.lengths))
    return tl_invalid("the shape must be a list of up to %d lengths", TL_MAX_AXES);
  if (!read_counts(range, 2, offsets) || range->count != 2)
    return tl_invalid("data_offsets must be a list of two offsets");
  e->form.shape.ndim = (int)shape->count;
  e->begin = offsets[0];
  e->end = offsets[1];
  TL_TRY(tl_array_bytes(&e->form, &bytes));
  if (e->end - e->begin == bytes) return TL_OK;
  return tl_invalid(
      "%s %s is %" PRId64 " bytes, but the header gives it %" PRId64, tl_dtype_name(e->form.dtype),
      tl_list_text(e->form.shape.lengths, e->form.shape.ndim).text, bytes, e->end - e->begin);
}

static int compare_places(const void *first, const void *second) {
  const entry *a = first, *b = second;
  if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
  return (a->end > b->end) - (a->end < b->end);
}

static tl_status check_places(entry *entries, size_t count, int64_t available) {
  int64_t end = 0;
  qsort(entries, count, sizeof *entries, compare_places);
  for (size_t i = 0; i < count; end = entries[i++].end)
    if (entries[i].begin != end)
      return tl_invalid("the array '%.200s' %s", entries[i].name.text,
                        entries[i].begin < end ? "overlaps another" : "comes after a gap");
  if (end == available) return TL_OK;
  return tl_invalid("the header describes %" PRId64 " bytes, but %" PRId64 " follow it", end,
                    available);
}

static tl_status read_arrays(tl_loading *loading, const entry *entries, size_t count) {
  tl_data *items;
  tl_stretch *stretches;
  TL_TRY(tl_check_unpacked((double)tl_input_left(&loading->input)));
  TL_TRY(tl_arena_table(loading->arena, TL_DATA_MAP, count, &loading->document->value, &items));
  TL_TRY(tl_arena_take(loading->arena, count, sizeof *stretches, &stretches));
  for (size_t i = 0; i < count; i++) {
    tl_tensor *tensor;
    TL_TRY(tl_array_new(loading->arena, &entries[i].form, &tensor));
    items[2 * i] = entries[i].name;
    items[2 * i + 1] = tl_data_of_tensor(tensor);
    stretches[i] = (tl_stretch){tensor->storage->data, entries[i].end - entries[i].begin};
  }
  TL_TRY(tl_input_scatter(&loading->input, loading->arena, stretches, count));
  for (size_t i = 0; i < count; i++) tl_array_settle((tl_tensor *)items[2 * i + 1].tensor, false);
  return TL_OK;
}

static tl_status read_header(tl_loading *loading, tl_data *header) {
  uint64_t length;
  char *text;
  TL_TRY(tl_input_read(&loading->input, &length, sizeof length));
  if (length > LONGEST_HEADER || length > (uint64_t)tl_input_left(&loading->input))
    return tl_invalid("this is not a whole safetensors file: it has %" PRId64
                      " bytes, and claims a header of %" PRIu64,
                      loading->input.size, length);
  TL_TRY(tl_input_take(&loading->input, loading->arena, length, &text));
  TL_TRY(tl_json_parse(loading->arena, (tl_data){TL_DATA_TEXT, length, .text = text},
                       (tl_json_rules){TL_MAX_NESTING, true}, header));
  return header->kind == TL_DATA_MAP ? TL_OK : tl_invalid("the header is not a JSON object");
}

/* Takes the layout out of the metadata, and applies it. */
static tl_status restore_nesting(tl_loading *loading) {
  tl_data *metadata = &loading->document->metadata;
  tl_data *found = (tl_data *)tl_data_find(metadata, TL_LAYOUT_NAME);
  if (!found) return TL_OK;
  tl_data layout = *found;
  memmove(found - 1, &metadata->items[2 * --metadata->count], 2 * sizeof *found);
  if (metadata->count == 0) metadata->kind = TL_DATA_NULL;
  return loading->options.flat ? TL_OK
                               : tl_unflatten(loading->arena, layout, &loading->document->value);
}

tl_status tl_read_safetensors(tl_loading *loading) {
  tl_data header;
  entry *entries;
  size_t count = 0;
  TL_TRY(read_header(loading, &header));
  TL_TRY(tl_arena_take(loading->arena, header.count, sizeof *entries, &entries));
  for (const tl_data *key = header.items; key < header.items + 2 * header.count; key += 2) {
    if (tl_data_is_text(key, TL_METADATA_NAME)) {
      loading->document->metadata = key[1];
      continue;
    }
    entries[count] = (entry){.name = *key};
    TL_TRY(tl_blame(read_entry(key + 1, &entries[count++]), key->text));
  }
  if (!is_text_map(&loading->document->metadata))
    return tl_invalid("the metadata must map strings to strings");
  TL_TRY(check_places(entries, count, tl_input_left(&loading->input)));
  TL_TRY(read_arrays(loading, entries, count));
  return restore_nesting(loading);
}

/* ---- Writing ---- */

/* The widest elements go first, so that every array is aligned. */
static int compare_widths(const void *first, const void *second) {
  const tl_data *a = first, *b = second;
  int wider = tl_width(b[1].tensor->dtype) - tl_width(a[1].tensor->dtype);
  return wider ? wider : strcmp(a->text, b->text);
}

static tl_status list_of(tl_arena *arena, const int64_t *counts, size_t count, tl_data *list) {
  tl_data *items;
  TL_TRY(tl_arena_table(arena, TL_DATA_LIST, count, list, &items));
  for (size_t i = 0; i < count; i++)
    items[i] = (tl_data){TL_DATA_NUMBER, .number = tl_integer(counts[i])};
  return TL_OK;
}

static tl_status describe_array(tl_arena *arena, const tl_tensor *tensor, int64_t *end,
                                tl_data *fields) {
  tl_data *items;
  int64_t begin = *end;
  if (__builtin_add_overflow(begin, tl_bytes_of(tensor), end))
    return tl_invalid("the tensors are too large for one file");
  TL_TRY(tl_arena_table(arena, TL_DATA_MAP, 3, fields, &items));
  items[0] = tl_data_of_text("dtype");
  items[1] = tl_data_of_text(dtype_names[tensor->dtype]);
  items[2] = tl_data_of_text("shape");
  items[4] = tl_data_of_text("data_offsets");
  TL_TRY(list_of(arena, tensor->lengths, tensor->ndim, &items[3]));
  return list_of(arena, (int64_t[]){begin, *end}, 2, &items[5]);
}

static tl_status gather_metadata(tl_saving *saving, tl_data layout, tl_data *metadata) {
  const tl_data *given = &saving->options.metadata;
  size_t count = tl_item_count(given);
  tl_data *items;
  if (!is_text_map(given)) return tl_invalid("the metadata must map strings to strings");
  if (tl_data_find(given, TL_LAYOUT_NAME))
    return tl_invalid("the metadata key %s is reserved", TL_LAYOUT_NAME);
  TL_TRY(tl_arena_table(&saving->arena, TL_DATA_MAP, count / 2 + 1, metadata, &items));
  if (count) memcpy(items, given->items, count * sizeof *items);
  items[count] = tl_data_of_text(TL_LAYOUT_NAME);
  items[count + 1] = layout;
  metadata->count -= layout.kind == TL_DATA_NULL;
  return TL_OK;
}

static tl_status make_header(tl_saving *saving, const tl_data *arrays, tl_data layout,
                             tl_data *text) {
  tl_data metadata, header, *items;
  int64_t end = 0;
  TL_TRY(gather_metadata(saving, layout, &metadata));
  TL_TRY(tl_arena_table(&saving->arena, TL_DATA_MAP, arrays->count + (metadata.count > 0), &header,
                        &items));
  if (metadata.count) {
    *items++ = tl_data_of_text(TL_METADATA_NAME);
    *items++ = metadata;
  }
  for (size_t i = 0; i < 2 * arrays->count; i += 2) {
    items[i] = arrays->items[i];
    TL_TRY(describe_array(&saving->arena, arrays->items[i + 1].tensor, &end, &items[i + 1]));
  }
  return tl_json_text(&saving->arena, &header, text);
}

tl_status tl_write_safetensors(tl_saving *saving) {
  tl_data arrays, layout, header;
  TL_TRY(tl_flatten(&saving->arena, &saving->value, &arrays, &layout));
  qsort((tl_data *)arrays.items, arrays.count, 2 * sizeof(tl_data), compare_widths);
  TL_TRY(make_header(saving, &arrays, layout, &header));
  int64_t length = tl_round_up((int64_t)header.count, ALIGNMENT);
  if (length > LONGEST_HEADER)
    return tl_invalid("the header would be %" PRId64 " bytes, and safetensors allows %d", length,
                      LONGEST_HEADER);
  TL_TRY(tl_output_write(&saving->output, &length, sizeof length));
  TL_TRY(tl_output_write(&saving->output, header.text, header.count));
  TL_TRY(tl_output_write(&saving->output, "        ", (size_t)length - header.count));
  for (size_t i = 0; i < arrays.count; i++)
    TL_TRY(tl_array_write(&saving->output, arrays.items[2 * i + 1].tensor));
  return TL_OK;
}
