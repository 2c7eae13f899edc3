/* Says where a table cannot be read, and which option would settle it. */
#include "io/table_reader.h"

#include <stdio.h>
#include <string.h>

enum { SHOWN = 40 /* bytes of a cell */, FOOTER_LINES = 8 };

int64_t tl_line_of(const tl_table_reader *reader, const char *place) {
  int64_t line = 1;
  for (const char *at = reader->text; at < place; at++)
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return line;
}

/* Cuts between characters, and passes no control characters on to a terminal. */
tl_text tl_cell_text(tl_cell cell) {
  size_t length = cell.length > SHOWN ? SHOWN : cell.length;
  while (length && length < cell.length && (cell.text[length] & 0xc0) == 0x80) length--;
  tl_text shown;
  snprintf(shown.text, sizeof shown.text, "\"%.*s%s\"", (int)length, cell.text,
           length < cell.length ? "..." : "");
  for (char *c = shown.text; *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\x7f') *c = ' ';
  return shown;
}

tl_text tl_line_text(const char *line) {
  return tl_cell_text((tl_cell){.text = line, .length = (size_t)(tl_line_end(line) - line)});
}

static tl_text key_text(const tl_table_reader *reader, int64_t column) {
  const char *name = reader->columns[column].name;
  if (name && *name) return tl_cell_text((tl_cell){.text = name, .length = strlen(name)});
  tl_text key;
  snprintf(key.text, sizeof key.text, "%" PRId64, column + 1);
  return key;
}

tl_text tl_place_text(const tl_table_reader *reader, const char *at, int64_t column) {
  tl_text place, key = key_text(reader, column);
  int used = snprintf(place.text, sizeof place.text, "line %" PRId64 ", column %" PRId64,
                      tl_line_of(reader, at), column + 1);
  if (key.text[0] == '"')
    snprintf(place.text + used, sizeof place.text - (size_t)used, " (%.60s)", key.text);
  return place;
}

/* How to leave the row out, if it comes before all the data or has none after it. */
static tl_text leaving_out(const tl_table_reader *reader, const char *row) {
  tl_text advice = {""};
  if (row == reader->header) return advice;
  int64_t line = tl_line_of(reader, row), footer = reader->options->footer;
  if (!tl_line_before(reader->body, row, reader->delimiter)) {
    int used = snprintf(advice.text, sizeof advice.text,
                        "; if it is above the data, pass skip=%" PRId64, line);
    if (reader->header)
      snprintf(advice.text + used, sizeof advice.text - (size_t)used, " and header=%" PRId64,
               tl_line_of(reader, reader->header));
    return advice;
  }
  const char *last = reader->end;
  for (int count = 1; count <= FOOTER_LINES; count++) {
    if (!(last = tl_line_before(reader->body, last, reader->delimiter))) break;
    if (last == row)
      snprintf(advice.text, sizeof advice.text, "; if it is below the data, pass footer=%" PRId64,
               count + (footer > 0 ? footer : 0));
    tl_row after = tl_measure_row(reader, last, reader->delimiter);
    if (last == row || (tl_fits(&after, reader->width) && !after.texts)) break;
  }
  return advice;
}

static tl_status refuse_text(const tl_table_reader *reader, const char *row, int64_t column,
                             tl_cell cell) {
  tl_text place = tl_place_text(reader, row, column), shown = tl_cell_text(cell);
  if (reader->columns[column].leaning < 0)
    return tl_invalid("%s: %s is text: pass text={%s} to get the column as a list, or pick the "
                      "others with columns=",
                      place.text, shown.text, key_text(reader, column).text);
  bool has_digits = strpbrk(shown.text, "0123456789") && shown.text[1] != '#';
  return tl_invalid("%s: %s is not a plain number%s; %s%s; or pass text={%s} to get the column as "
                    "a list",
                    place.text, shown.text, leaving_out(reader, row).text,
                    has_digits ? "if it is mistyped, mend it" : "if it means NaN, pass missing=",
                    has_digits ? "" : shown.text, key_text(reader, column).text);
}

tl_status tl_refuse_cell(const tl_table_reader *reader, const char *row, int64_t column,
                         tl_cell cell, tl_reading reading) {
  tl_text place = tl_place_text(reader, row, column), shown = tl_cell_text(cell);
  tl_spelling spelling = tl_spell(cell, reader->options->missing);
  if (cell.is_broken)
    return tl_invalid("%s: the quote that opens %s is not closed at the end of a cell", place.text,
                      shown.text);
  if (reading == TL_READ_NO_FIT)
    return tl_invalid("%s: %s does not fit %s: pass %s", place.text,
                      cell.length ? shown.text : "an empty cell", tl_dtype_name(reader->dtype),
                      reader->dtype == TL_FLOAT64 ? "text= to get the column as a list"
                                                  : "another dtype=");
  if (column == 0 && cell.ends_row && reader->width > 1) return tl_refuse_width(reader, row);
  if (spelling.kind != TL_CELL_NUMBER) return refuse_text(reader, row, column, cell);
  return tl_invalid("%s: %s is not a number if the decimal mark is \"%c\", as %s; pass decimal=, "
                    "or read the columns apart with columns=",
                    place.text, shown.text, reader->mark,
                    reader->options->decimal ? "the option says" : "other cells have it");
}

static tl_text delimiter_text(char delimiter) {
  if (delimiter == '\t') return (tl_text){"tabs"};
  if (delimiter == ' ') return (tl_text){"spaces"};
  return tl_cell_text((tl_cell){.text = &delimiter, .length = 1});
}

tl_status tl_refuse_width(const tl_table_reader *reader, const char *row) {
  tl_row measured = tl_measure_row(reader, row, reader->delimiter);
  int64_t cells = measured.cells < reader->width ? measured.cells : measured.filled;
  tl_text advice = leaving_out(reader, row);
  return tl_invalid("line %" PRId64 " (%s) ends at column %" PRId64 ", but the table has %" PRId64
                    " when cut at %s: mend the line, or pass delimiter=%s",
                    tl_line_of(reader, row), tl_line_text(row).text, cells, reader->width,
                    delimiter_text(reader->delimiter).text, advice.text);
}
