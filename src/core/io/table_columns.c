/* Reads a table's names, and gives each column its role: a place in the matrix, text, or none. */
#include "io/table_reader.h"

#include <stdlib.h>
#include <string.h>

static tl_status add_name(tl_strings *names, tl_cell cell) {
  bool is_guarded =
      cell.length && *cell.text == '\'' && tl_needs_apostrophe(cell.text, cell.length);
  return tl_add_string(names, cell.text + is_guarded, cell.length - is_guarded);
}

/* Also counts the unnamed columns at the left, which label the rows. */
static tl_status read_names(tl_table_reader *reader, tl_scanner *scanner, int64_t *labels) {
  tl_strings *names = &reader->table->all_names;
  *labels = reader->header_is_short;
  if (*labels) TL_TRY(tl_add_string(names, "", 0));
  for (int64_t i = *labels; i < reader->width; i++) {
    tl_cell cell = tl_next_cell(scanner);
    if (cell.is_broken) return tl_refuse_cell(reader, reader->header, i, cell, TL_READ_NO_NUMBER);
    if (cell.ends_row && i + 1 < reader->width) return tl_refuse_width(reader, reader->header);
    *labels += *labels == i && !cell.length;
    TL_TRY(add_name(names, cell));
  }
  const char *name = names->bytes;
  for (int64_t i = 0; i < reader->width; i++, name += strlen(name) + 1)
    reader->columns[i].name = name;
  return TL_OK;
}

typedef struct {
  const char *name;
  tl_file_column *column;
} entry;

static int by_name(const void *a, const void *b) {
  return strcmp(((const entry *)a)->name, ((const entry *)b)->name);
}

static tl_status index_names(const tl_table_reader *reader, tl_strings *index) {
  TL_TRY(tl_reserve_strings(index, (size_t)reader->width * sizeof(entry)));
  entry *entries = (entry *)index->bytes;
  for (int64_t i = 0; i < reader->width; i++)
    entries[i] = (entry){reader->columns[i].name, &reader->columns[i]};
  qsort(entries, (size_t)reader->width, sizeof *entries, by_name);
  for (entry *e = entries + 1; e < entries + reader->width; e++)
    if (by_name(e - 1, e) == 0) e[-1].column->shares_name = e->column->shares_name = true;
  return TL_OK;
}

static tl_text name_text(const char *name) {
  return tl_cell_text((tl_cell){.text = name, .length = strlen(name)});
}

static tl_text known_names(const tl_table_reader *reader) {
  enum { ROOM = 64 /* for one more name */ };
  tl_text known = {""};
  char *end = known.text;
  int64_t i = 0;
  for (; i < reader->width && end + ROOM < known.text + sizeof known.text; i++)
    end = stpcpy(stpcpy(end, i ? ", " : ""), name_text(reader->columns[i].name).text);
  if (i < reader->width) stpcpy(end, "...");
  return known;
}

static tl_status find_column(const tl_table_reader *reader, const tl_strings *index,
                             tl_column wanted, tl_file_column **column) {
  if (!wanted.name) {
    if (wanted.position < -reader->width || wanted.position >= reader->width)
      return tl_invalid("the table has %" PRId64 " columns, so none is number %" PRId64,
                        reader->width,
                        wanted.position + (wanted.position >= 0 && wanted.position < INT64_MAX));
    *column = reader->columns + wanted.position + (wanted.position < 0 ? reader->width : 0);
    return TL_OK;
  }
  if (!index->bytes)
    return tl_invalid("no column is named %s, as there is no header", name_text(wanted.name).text);
  const entry key = {.name = wanted.name};
  const entry *found = bsearch(&key, index->bytes, (size_t)reader->width, sizeof key, by_name);
  if (!found)
    return tl_invalid("no column is named %s; the header, on line %" PRId64 ", has %s",
                      name_text(wanted.name).text, tl_line_of(reader, reader->header),
                      known_names(reader).text);
  if (found->column->shares_name)
    return tl_invalid("line %" PRId64 " has several columns named %s: pick one by its position",
                      tl_line_of(reader, reader->header), name_text(wanted.name).text);
  *column = found->column;
  return TL_OK;
}

static void keep_as_text(tl_table_reader *reader, tl_file_column *column, tl_column key) {
  reader->table->text_count += column->role != TL_ROLE_TEXT;
  column->role = TL_ROLE_TEXT;
  column->key = key;
}

static bool takes_as_text(tl_table_reader *reader, tl_file_column *column) {
  if (column->role == TL_ROLE_TEXT) return true;
  if (!reader->options->finds_text || column->leaning >= 0) return false;
  bool has_name = column->name && *column->name && !column->shares_name;
  keep_as_text(reader, column,
               (tl_column){has_name ? column->name : NULL, column - reader->columns});
  return true;
}

static tl_status pick(tl_table_reader *reader, tl_file_column *column) {
  if (takes_as_text(reader, column)) return TL_OK;
  if (column->role >= 0)
    return tl_invalid("column %td is picked twice", column - reader->columns + 1);
  column->role = reader->matrix_width++;
  if (!column->name) return TL_OK;
  return tl_add_string(&reader->table->names, column->name, strlen(column->name));
}

static tl_status pick_all(tl_table_reader *reader, int64_t labels) {
  for (int64_t i = 0; i < reader->width; i++) {
    tl_file_column *column = &reader->columns[i];
    if (i >= labels)
      TL_TRY(pick(reader, column));
    else if (!takes_as_text(reader, column) && column->has_fractions && column->leaning > 0)
      return tl_invalid("%s has no name, so it may hold data or the rows' labels: say which "
                        "columns to read with columns=",
                        tl_place_text(reader, reader->header, i).text);
  }
  return TL_OK;
}

static tl_status follow_options(tl_table_reader *reader, tl_strings *index, int64_t labels) {
  const tl_table_options *options = reader->options;
  if (reader->header && (options->columns.count || options->text.count || options->finds_text))
    TL_TRY(index_names(reader, index));
  tl_file_column *column;
  for (int64_t i = 0; i < options->text.count; i++) {
    TL_TRY(find_column(reader, index, options->text.items[i], &column));
    keep_as_text(reader, column, options->text.items[i]);
  }
  if (!options->columns.items) return pick_all(reader, labels);
  for (int64_t i = 0; i < options->columns.count; i++) {
    TL_TRY(find_column(reader, index, options->columns.items[i], &column));
    TL_TRY(pick(reader, column));
  }
  return TL_OK;
}

static tl_status list_texts(const tl_table_reader *reader) {
  if (!reader->table->text_count) return TL_OK;
  tl_column *key = reader->table->texts = malloc((size_t)reader->table->text_count * sizeof *key);
  if (!key) return tl_fail(TL_NO_MEMORY, "out of memory");
  for (int64_t i = 0; i < reader->width; i++)
    if (reader->columns[i].role == TL_ROLE_TEXT) *key++ = reader->columns[i].key;
  return TL_OK;
}

tl_status tl_assign_roles(tl_table_reader *reader) {
  for (int64_t i = 0; i < reader->width; i++) reader->columns[i].role = TL_ROLE_UNREAD;
  tl_status status = TL_OK;
  int64_t labels = 0;
  reader->table->has_header = reader->header;
  if (reader->header) {
    tl_scanner scanner;
    tl_start_scanner(&scanner, reader->header, reader->end, reader->delimiter);
    status = read_names(reader, &scanner, &labels);
    tl_stop_scanner(&scanner);
  }
  tl_strings index = {0};
  if (!status) status = follow_options(reader, &index, labels);
  tl_free_strings(&index);
  return status ? status : list_texts(reader);
}
