/* Reads a table: marks off the lines that the options leave out, then takes each step in turn. */
#include "base/local.h"
#include "base/numbers.h"
#include "io/table_reader.h"

#include <string.h>

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static tl_status check_encoding(const tl_table_reader *reader) {
  const char *text = reader->text, *zero = memchr(text, 0, (size_t)(reader->end - text));
  if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
    return tl_invalid("the text is in UTF-16, which Excel calls Unicode Text: save it as UTF-8");
  if (starts_with(text, "PK\3\4"))
    return tl_invalid("this is a ZIP archive, such as an Excel workbook: save it as CSV");
  if (!zero) return TL_OK;
  return tl_invalid("line %" PRId64 " has a zero byte, so this is UTF-16 or not text: save it as "
                    "UTF-8",
                    tl_line_of(reader, zero));
}

static const char *after_lines(const tl_table_reader *reader, int64_t count) {
  const char *at = reader->text;
  for (; count > 0 && at < reader->end; count--) at = tl_next_line(at);
  return at < reader->end ? at : reader->end;
}

/* Excel takes the delimiter from a first line such as sep=; */
static void follow_sep_line(tl_table_reader *reader) {
  const char *line = reader->text;
  if (!tl_is_among((tl_cell){.text = line, .length = 4}, "sep= ") || !line[4]) return;
  if (!strchr(",;\t |:", line[4]) || !tl_past_empty_row(line + 5, line[4])) return;
  if (!reader->delimiter) reader->delimiter = line[4];
  if (reader->top == line) reader->top = after_lines(reader, 1);
}

static tl_status mark_off_top(tl_table_reader *reader) {
  const tl_table_options *options = reader->options;
  while (starts_with(reader->text, "\xef\xbb\xbf")) reader->text += 3;
  reader->top = after_lines(reader, options->skip);
  follow_sep_line(reader);
  if (options->header > 0) {
    reader->header = after_lines(reader, options->header - 1);
    if (reader->header == reader->end)
      return tl_invalid("the text ends before line %" PRId64 ", the header", options->header);
    if (reader->header > reader->top) reader->top = reader->header;
  }
  reader->body = reader->top;
  return TL_OK;
}

static void mark_off_footer(tl_table_reader *reader) {
  const char *top = reader->header == reader->top ? tl_next_line(reader->top) : reader->top;
  for (int64_t i = 0; i < reader->options->footer && reader->end > top; i++) {
    const char *line = tl_line_before(top, reader->end, reader->delimiter);
    reader->end = line ? line : top;
  }
}

static tl_status make_columns(tl_table_reader *reader, int64_t count) {
  size_t bytes = (size_t)(count + 1) * sizeof *reader->columns;
  TL_TRY(tl_reserve_strings(&reader->column_room, bytes));
  reader->columns = memset(reader->column_room.bytes, 0, bytes);
  return TL_OK;
}

/* A header that is given by its line may be a comment, and may be one short. */
static tl_status place_given_header(tl_table_reader *reader) {
  if (*reader->header == '#' && tl_is_comment(reader->header)) reader->header++;
  tl_row row = tl_measure_row(reader, reader->header, reader->delimiter);
  if (!row.filled)
    return tl_invalid("line %" PRId64 ", the header, is empty", reader->options->header);
  reader->header_is_short = row.cells == reader->width - 1;
  reader->width = tl_max(reader->width, row.filled);
  if (row.next > reader->body) reader->body = row.next;
  return TL_OK;
}

/* With no header to go by, empty cells at the end of the first rows are a column if any row fills
 * them, and otherwise just trailing delimiters. */
static tl_status widen(tl_table_reader *reader, int64_t most) {
  tl_scanner scanner;
  tl_start_scanner(&scanner, reader->body, reader->end, reader->delimiter);
  while (scanner.at < reader->end && reader->width < most &&
         !tl_is_raised(tl_local.interrupt_flag)) {
    tl_cell cell = {.ends_row = tl_is_comment(scanner.at)};
    if (cell.ends_row) scanner.at = tl_next_line(scanner.at);
    int64_t filled = 0;
    for (int64_t column = 1; !cell.ends_row; column++)
      if ((cell = tl_next_cell(&scanner)).length) filled = column;
    if (filled <= most) reader->width = tl_max(reader->width, filled);
  }
  tl_stop_scanner(&scanner);
  return tl_check_interrupt(tl_local.interrupt_flag);
}

/* The cells that every sampled row of the table's width has. */
static int64_t common_cells(const tl_sample *sample) {
  int64_t cells = sample->count ? INT64_MAX : 0;
  for (const tl_row *row = sample->rows; row < sample->rows + sample->count; row++)
    if (tl_fits(row, sample->width)) cells = tl_min(cells, row->cells);
  return cells;
}

static tl_status find_layout(tl_table_reader *reader) {
  tl_sample sample;
  TL_TRY(tl_take_sample(reader, &sample));
  if (reader->options->footer > 0) {
    mark_off_footer(reader); /* now that the delimiter shows which lines are empty */
    TL_TRY(tl_take_sample(reader, &sample));
  }
  if (reader->header) TL_TRY(place_given_header(reader));
  int64_t most = tl_max(common_cells(&sample), reader->width);
  TL_TRY(make_columns(reader, most));
  TL_TRY(tl_find_header(reader, &sample));
  if (reader->body < reader->end && tl_is_rule(reader->body))
    reader->body = tl_next_line(reader->body);
  if (reader->body > reader->end) reader->body = reader->end;
  return reader->header ? TL_OK : widen(reader, most);
}

static tl_status take_steps(tl_table_reader *reader) {
  TL_TRY(check_encoding(reader));
  TL_TRY(mark_off_top(reader));
  TL_TRY(find_layout(reader));
  TL_TRY(tl_assign_roles(reader));
  TL_TRY(tl_find_mark(reader));
  TL_TRY(tl_read_rows(reader));
  return tl_check_footer(reader);
}

tl_status tl_read_table(const char *text, size_t length, tl_dtype dtype,
                        const tl_table_options *options, tl_table *table) {
  TL_TRY(tl_load_csv());
  tl_table_reader reader = {
      options, dtype, text, .end = text + length, .delimiter = options->delimiter, .table = table};
  tl_status status = take_steps(&reader);
  tl_free_strings(&reader.column_room);
  return status;
}
