/* The public functions for text tables: checks their options, and brings the text into memory. */
#include "io/text_tables.h"
#include "base/buffer.h"
#include "base/local.h"
#include "base/numbers.h"
#include "io/formats.h"
#include "ops/create.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_CAPACITY = 16, READ_BYTES = 16 << 20 };

void tl_free_strings(tl_strings *strings) {
  if (strings->bytes) tl_buffer_free(strings->bytes, strings->capacity);
  *strings = (tl_strings){0};
}

tl_status tl_reserve_strings(tl_strings *strings, size_t more) {
  if (strings->bytes && more <= strings->capacity - strings->length) return TL_OK;
  tl_strings grown = {NULL, strings->length, strings->length + more};
  grown.capacity = tl_max(tl_max(grown.capacity, 2 * strings->capacity), LEAST_CAPACITY);
  TL_TRY(tl_buffer_new(grown.capacity, &grown.bytes));
  if (strings->bytes) memcpy(grown.bytes, strings->bytes, strings->length);
  tl_free_strings(strings);
  *strings = grown;
  return TL_OK;
}

tl_status tl_add_string(tl_strings *strings, const char *text, size_t length) {
  TL_TRY(tl_reserve_strings(strings, length + 1));
  memcpy(strings->bytes + strings->length, text, length);
  strings->length += length;
  strings->bytes[strings->length++] = 0;
  return TL_OK;
}

void tl_free_table(tl_table *table) {
  tl_release(table->matrix);
  tl_free_strings(&table->names);
  tl_free_strings(&table->all_names);
  tl_free_strings(&table->text_cells);
  free(table->texts);
  *table = (tl_table){0};
}

static tl_status check_marks(char delimiter, char decimal) {
  if (decimal && decimal != '.' && decimal != ',')
    return tl_invalid("decimal must be \".\" or \",\", got \"%c\"", decimal);
  if (delimiter && !strchr(",;\t |:!$%&*/<>?@\\^_`~\x1f", delimiter))
    return tl_invalid("\"%c\" cannot be a delimiter, as it has a meaning in numbers or rows",
                      delimiter);
  return TL_OK;
}

static tl_status check_options(tl_dtype dtype, const tl_table_options *options) {
  TL_TRY(tl_check_type((tl_type){dtype, TL_CPU}));
  TL_TRY(check_marks(options->delimiter, options->decimal));
  if (options->skip < 0 || options->header < TL_HEADER_PRESENT ||
      options->footer < TL_FOOTER_ABSENT || options->columns.count < 0 || options->text.count < 0)
    return tl_invalid("a count of lines or columns is negative");
  return tl_read_table ? TL_OK : tl_built_without("libcsv");
}

static tl_status cannot_read(void) { return tl_invalid("%s", strerror(errno)); }

/* The size is only a hint, as a pipe has none and a file may grow. */
static tl_status read_all(int file, tl_strings *text) {
  struct stat about;
  if (fstat(file, &about) != 0) return cannot_read();
  TL_TRY(tl_reserve_strings(text, (size_t)about.st_size + TL_TABLE_PADDING));
  for (;;) {
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    TL_TRY(tl_reserve_strings(text, TL_TABLE_PADDING));
    char *place = text->bytes + text->length;
    ssize_t count = read(file, place, tl_min(text->capacity - text->length, READ_BYTES));
    if (count < 0 && errno != EINTR) return cannot_read();
    if (count > 0) text->length += (size_t)count;
    if (count == 0 || (count > 0 && text->bytes[0] == 0)) return TL_OK; /* a zero ends it anyway */
  }
}

static tl_status pad_and_read(tl_strings *text, tl_dtype dtype, const tl_table_options *options,
                              tl_table *table) {
  static const char padding[TL_TABLE_PADDING] = "\n";
  size_t length = text->length;
  TL_TRY(tl_add_string(text, padding, sizeof padding - 1));
  tl_table read = {0};
  tl_status status = tl_read_table(text->bytes, length, dtype, options, &read);
  if (status)
    tl_free_table(&read);
  else
    *table = read;
  return status;
}

static const tl_table_options no_options;

tl_status tl_load_table(const char *path, tl_dtype dtype, const tl_table_options *options,
                        tl_table *table) {
  if (!options) options = &no_options;
  TL_TRY(check_options(dtype, options));
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (file < 0) return tl_blame(cannot_read(), path);
  bool is_pipe = lseek(file, 0, SEEK_CUR) < 0;
  tl_strings text = {0};
  tl_status status = read_all(file, &text);
  close(file);
  if (!status) status = pad_and_read(&text, dtype, options, table);
  tl_free_strings(&text);
  return tl_blame(tl_without_retry(status, is_pipe), path);
}

tl_status tl_parse_table(const char *text, size_t length, tl_dtype dtype,
                         const tl_table_options *options, tl_table *table) {
  if (!options) options = &no_options;
  TL_TRY(check_options(dtype, options));
  tl_strings copy = {0};
  TL_TRY(tl_reserve_strings(&copy, length + TL_TABLE_PADDING));
  if (length) memcpy(copy.bytes, text, length);
  copy.length = length;
  tl_status status = pad_and_read(&copy, dtype, options, table);
  tl_free_strings(&copy);
  return status;
}

static tl_status settle_style(const tl_tensor *tensor, tl_table_style *style) {
  if (tensor->ndim < 1 || tensor->ndim > 2)
    return tl_invalid("a text table holds a vector or a matrix, got the shape %s",
                      tl_shape_text(tensor).text);
  int64_t width = tensor->ndim == 2 ? tensor->lengths[1] : 1;
  if (style->names && style->name_count != width)
    return tl_invalid("the columns number %" PRId64 ", but their names %" PRId64, width,
                      style->name_count);
  TL_TRY(check_marks(style->delimiter, style->decimal));
  if (!style->decimal) style->decimal = '.';
  if (!style->delimiter) style->delimiter = style->decimal == ',' ? ';' : ',';
  if (style->delimiter == style->decimal)
    return tl_invalid("the delimiter and the decimal mark are both \"%c\"", style->decimal);
  return tl_write_table ? TL_OK : tl_built_without("libcsv");
}

tl_status tl_save_table(const char *path, const tl_tensor *tensor, const tl_table_style *style) {
  tl_table_style settled = style ? *style : (tl_table_style){0};
  TL_TRY(settle_style(tensor, &settled));
  tl_tensor *local;
  TL_TRY(tl_to(tensor, TL_CPU, &local));
  tl_status status = tl_eval(local);
  if (!status) status = tl_write_table(path, local, &settled);
  tl_release(local);
  return status;
}
