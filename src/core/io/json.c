/* .json files. Text is written as the values are walked, so a tensor needs no tree of its own. */
#include "io/json.h"
#include "base/local.h"
#include "base/writer.h"
#include "io/decimal.h"
#include "io/formats.h"
#include "io/values.h"
#include "tensor/scalar.h"

#include <math.h>
#include <string.h>

enum { MOST_INDENT = 16 };

tl_status tl_json_parse(tl_arena *arena, tl_data text, tl_json_rules rules, tl_data *value) {
  return tl_jansson_parse ? tl_jansson_parse(arena, text, rules, value)
                          : tl_built_without("Jansson");
}

tl_status tl_read_json(tl_loading *loading) {
  char *text;
  size_t count = (size_t)loading->input.size;
  TL_TRY(tl_input_take(&loading->input, loading->arena, count, &text));
  if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0)
    return tl_invalid("the file is UTF-16, and JSON must be UTF-8");
  size_t mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  return tl_json_parse(loading->arena, (tl_data){TL_DATA_TEXT, count - mark, .text = text + mark},
                       (tl_json_rules){TL_MAX_NESTING, false}, &loading->document->value);
}

typedef struct {
  FILE *file;
  int indent, depth;
} printer;

static void put(const printer *p, char c) { putc_unlocked(c, p->file); }

static void put_bytes(const printer *p, const char *bytes, size_t count) {
  fwrite_unlocked(bytes, 1, count, p->file);
}

static tl_status print_text(const printer *p, const tl_data *text) {
  static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
  if (!tl_is_utf8(text->text, text->count))
    return tl_invalid("JSON holds UTF-8, which the string '%.*s' is not",
                      text->count < 60 ? (int)text->count : 60, text->text);
  put(p, '"');
  for (size_t i = 0; i < text->count; i++) {
    char c = text->text[i];
    if ((uint8_t)c >= ' ' && c != '"' && c != '\\')
      put(p, c);
    else if (c && strchr(special, c))
      put_bytes(p, (char[]){'\\', letters[strchr(special, c) - special]}, 2);
    else
      fprintf(p->file, "\\u%04x", c);
  }
  put(p, '"');
  return TL_OK;
}

static tl_status print_number(const printer *p, tl_dtype dtype, const void *element) {
  tl_scalar number = tl_load_scalar(dtype, element);
  if (number.kind == TL_REAL && !isfinite(number.real))
    return tl_invalid("JSON cannot hold %s; npz and safetensors can",
                      isnan(number.real) ? "NaN" : "an infinity");
  char text[TL_DECIMAL_ROOM];
  const char *end = dtype == TL_BOOL ? stpcpy(text, number.integer ? "true" : "false")
                                     : tl_print_decimal(text, '.', dtype, element);
  put_bytes(p, text, (size_t)(end - text));
  return TL_OK;
}

static tl_status print_scalar(const printer *p, tl_scalar number) {
  tl_dtype dtype = tl_kind_dtype(number.kind);
  uint64_t element;
  tl_store_scalar(dtype, number, &element);
  return print_number(p, dtype, &element);
}

static void break_line(const printer *p) {
  if (!p->indent) return;
  put(p, '\n');
  for (int i = 0; i < p->indent * p->depth; i++) put(p, ' ');
}

/* Comes before each item of a list or map, which `inside` prints. */
static tl_status start_item(const printer *inside, size_t index) {
  if (index) put(inside, ',');
  break_line(inside);
  if (ferror_unlocked(inside->file)) return TL_INVALID; /* explained on closing */
  return tl_check_interrupt(tl_local.interrupt_flag);
}

static void end_table(const printer *inside, size_t count, char bracket) {
  if (count) break_line(&(printer){inside->file, inside->indent, inside->depth - 1});
  put(inside, bracket);
}

/* A row stays on one line. */
static tl_status print_elements(const printer *p, const tl_tensor *packed, int axis,
                                int64_t *next) {
  if (axis == packed->ndim) return print_number(p, packed->dtype, tl_element_at(packed, (*next)++));
  printer inside = {p->file, axis + 1 < packed->ndim ? p->indent : 0, p->depth + 1};
  put(p, '[');
  for (int64_t i = 0; i < packed->lengths[axis]; i++) {
    TL_TRY(start_item(&inside, (size_t)i));
    TL_TRY(print_elements(&inside, packed, axis + 1, next));
  }
  end_table(&inside, (size_t)packed->lengths[axis], ']');
  return TL_OK;
}

/* A tensor with no elements can still have any number of empty rows. */
static tl_status print_tensor(const printer *p, const tl_tensor *tensor) {
  double rows = 1;
  for (int axis = 0; axis < tensor->ndim && tensor->lengths[axis]; axis++)
    rows *= (double)tensor->lengths[axis];
  TL_TRY(tl_check_unpacked(rows));
  if (p->depth + tensor->ndim > TL_MAX_NESTING) return tl_refuse_nesting();
  tl_tensor *packed;
  TL_TRY(tl_array_pack(tensor, &packed));
  tl_status status = print_elements(p, packed, 0, &(int64_t){0});
  tl_release(packed);
  return status;
}

static tl_status print_key(const printer *p, const tl_data *key) {
  if (key->kind != TL_DATA_TEXT)
    return tl_invalid("JSON holds lists and tables with string keys, but the key %" PRId64
                      " is in a table that is neither",
                      key->number.integer);
  if (memchr(key->text, 0, key->count)) return tl_invalid("a key in JSON cannot have a 0 byte");
  TL_TRY(print_text(p, key));
  put_bytes(p, ": ", p->indent ? 2 : 1);
  return TL_OK;
}

static tl_status print_value(const printer *p, const tl_data *value);

static tl_status print_table(const printer *p, const tl_data *table) {
  bool is_map = table->kind == TL_DATA_MAP;
  printer inside = {p->file, p->indent, p->depth + 1};
  const tl_data *item = table->items;
  put(p, is_map ? '{' : '[');
  for (size_t i = 0; i < table->count; i++) {
    TL_TRY(start_item(&inside, i));
    if (is_map) TL_TRY(print_key(p, item++));
    TL_TRY(print_value(&inside, item++));
  }
  end_table(&inside, table->count, is_map ? '}' : ']');
  return TL_OK;
}

static tl_status print_value(const printer *p, const tl_data *value) {
  switch (value->kind) {
  case TL_DATA_NUMBER: return print_scalar(p, value->number);
  case TL_DATA_TEXT: return print_text(p, value);
  case TL_DATA_TENSOR: return print_tensor(p, value->tensor);
  case TL_DATA_NULL: put_bytes(p, "null", 4); return TL_OK;
  default: return print_table(p, value);
  }
}

/* A failed write is left for whoever closes the file to report. */
static tl_status print_all(FILE *file, int indent, const tl_data *value) {
  tl_need_powers();
  tl_status status = print_value(&(printer){file, indent, 0}, value);
  return ferror(file) ? TL_OK : status;
}

tl_status tl_write_json(tl_saving *saving) {
  int indent = saving->options.indent;
  if (indent < 0 || indent > MOST_INDENT)
    return tl_invalid("the indent must be from 0 to %d, got %d", MOST_INDENT, indent);
  TL_TRY(print_all(saving->output.file, indent, &saving->value));
  return tl_output_write(&saving->output, "\n", 1);
}

tl_status tl_json_text(tl_arena *arena, const tl_data *value, tl_data *text) {
  tl_writer writer;
  char *written;
  TL_TRY(tl_writer_open(&writer));
  tl_status status = print_all(writer.file, 0, value);
  TL_TRY(tl_writer_close(&writer, &written));
  if (!status) status = tl_arena_text(arena, written, writer.length, text);
  free(written);
  return status;
}
