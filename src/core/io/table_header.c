/* Sorts the first rows into titles, a header and data. A row is data if it has the table's width
 * and no text in a column of numbers. A line is passed over as a title only if it cannot be data.
 */
#include "base/numbers.h"
#include "io/table_reader.h"

#include <math.h>
#include <string.h>

enum { FIRST_YEAR = 1900, LAST_YEAR = 2100 };

typedef struct {
  tl_table_reader *reader;
  const tl_row *rows, *end;
  const tl_row *data; /* the first row that is surely data, or the end */
  bool is_wanted;     /* the options say or imply that there is a header */
  bool is_refused;
} search;

static bool names_any(tl_columns columns) {
  for (int64_t i = 0; i < columns.count; i++)
    if (columns.items[i].name) return true;
  return false;
}

/* Calls the test on each cell of a row that fits, and says whether all passed. */
typedef bool cell_test(tl_file_column *column, tl_spelling spelling);

static bool each_cell(const tl_table_reader *reader, const tl_row *row, cell_test *test) {
  tl_scanner scanner;
  tl_start_scanner(&scanner, row->start, reader->end, reader->delimiter);
  bool passed = true;
  for (int64_t i = 0; i < row->filled && passed; i++)
    passed = test(&reader->columns[i], tl_spell(tl_next_cell(&scanner), reader->options->missing));
  tl_stop_scanner(&scanner);
  return passed;
}

static bool tally(tl_file_column *column, tl_spelling spelling) {
  column->leaning += (spelling.kind == TL_CELL_NUMBER) - (spelling.kind == TL_CELL_TEXT);
  column->has_fractions |= spelling.has_mark;
  return true;
}

static bool suits_column(tl_file_column *column, tl_spelling spelling) {
  return spelling.kind != TL_CELL_TEXT || column->leaning < 0;
}

static bool could_be_data(const search *s, const tl_row *row) {
  return tl_fits(row, s->reader->width) && each_cell(s->reader, row, suits_column);
}

static void find_data(search *s) {
  for (const tl_row *row = s->rows; row < s->end; row++)
    if (tl_fits(row, s->reader->width) && tl_has_values(row)) each_cell(s->reader, row, tally);
  s->data = s->rows;
  while (s->data < s->end && !(tl_has_values(s->data) && could_be_data(s, s->data))) s->data++;
}

/* ---- What a row looks like ---- */

static bool is_all_names(const search *s, const tl_row *row) {
  return row->names && !row->numbers && row->filled >= tl_min(2, s->reader->width);
}

static bool has_text(const tl_row *row, const char *text) {
  return memmem(row->start, (size_t)(row->next - row->start), text, strlen(text));
}

/* Whether its delimiters may be the spaces or the punctuation of a sentence. */
static bool is_prose(const search *s, const tl_row *row) {
  const char spaced[] = {s->reader->delimiter, ' ', 0};
  if (spaced[0] == ' ') return !has_text(row, "\t");
  return has_text(row, spaced) && !has_text(row + 1, spaced);
}

/* Whether it is wholly in quotes, and no value below it is. */
static bool is_set_apart(const search *s, const tl_row *row) {
  for (const tl_row *below = row + 1; below < s->end; below++)
    if (below->quoted_values) return false;
  return !row->bare && row + 1 < s->end;
}

static double whole_number(tl_cell cell) {
  double value = NAN;
  if (!tl_spell(cell, NULL).has_mark) tl_read_cell(cell, '.', NULL, TL_FLOAT64, &value);
  return value;
}

/* Whether the rows from this one on start with first, first + 1, and so on. */
static bool is_numbered(const search *s, const tl_row *row, int first) {
  bool counts = row < s->end;
  for (; row < s->end && counts; row++) {
    tl_scanner scanner;
    tl_start_scanner(&scanner, row->start, s->reader->end, s->reader->delimiter);
    counts = whole_number(tl_next_cell(&scanner)) == first++;
    tl_stop_scanner(&scanner);
  }
  return counts;
}

typedef struct {
  int64_t counted; /* its numbers that go 0, 1, 2... */
  int64_t years;
} labels;

static labels labels_in(const search *s, const tl_row *row) {
  labels found = {0};
  tl_scanner scanner;
  tl_start_scanner(&scanner, row->start, s->reader->end, s->reader->delimiter);
  for (int64_t i = 0; i < row->filled; i++) {
    double value = whole_number(tl_next_cell(&scanner));
    found.counted += value == (double)found.counted;
    found.years += value >= FIRST_YEAR && value <= LAST_YEAR;
  }
  tl_stop_scanner(&scanner);
  return found;
}

/* Whether the numbers of the first row of data are as likely to be names. */
static bool may_be_labels(const search *s) {
  const tl_row *row = s->data;
  if (row->numbers < 2 || row->marked || row + 1 == s->end) return false;
  labels found = labels_in(s, row);
  bool fractions_follow = row->numbers > 2, years_follow = false;
  for (const tl_row *below = row + 1; below < s->end; below++) {
    fractions_follow &= below->marked == below->numbers;
    years_follow |= found.years && labels_in(s, below).years;
  }
  if (found.counted == row->numbers) return row->starts_empty || fractions_follow;
  return found.years == row->numbers && !years_follow;
}

/* pandas numbers the rows and columns that have no names. */
static bool is_default_header(const search *s) {
  return s->data->starts_empty && labels_in(s, s->data).counted == s->reader->width - 1 &&
         is_numbered(s, s->data + 1, 0);
}

/* Whether every row's first delimiter may be inside a number, as in 1,5 or 1 000. */
static bool may_split_numbers(const search *s) {
  const char stops[] = {s->reader->delimiter, '\r', '\n', 0};
  if (s->reader->options->delimiter || !strchr(", ", stops[0])) return false;
  for (const tl_row *row = s->data; row < s->end; row++) {
    size_t first = strcspn(row->start, stops);
    if (!first || row->start[first] != stops[0] || row->start[first + 1] == ' ') return false;
    tl_cell both = {.text = row->start,
                    .length = first + 1 + strcspn(row->start + first + 1, stops)};
    if (both.length == first + 1 || tl_spell(both, NULL).kind != TL_CELL_NUMBER) return false;
  }
  return true;
}

/* Two columns may be one if there is one name above, or a zero starts the second. */
static bool may_be_one_column(const search *s) {
  if (s->reader->width != 2 || !may_split_numbers(s)) return false;
  bool is_likely = s->data > s->rows && s->data[-1].cells == 1 && !s->data->follows_gap;
  for (const tl_row *row = s->data; row < s->end; row++) {
    const char *second = strchr(row->start, s->reader->delimiter) + 1;
    is_likely |= second[0] == '0' && second[1] >= '0' && second[1] <= '9';
  }
  return is_likely;
}

/* ---- Deciding ---- */

static tl_status take_header(const search *s, const tl_row *row) {
  s->reader->header = row->start;
  s->reader->body = row->next;
  return TL_OK;
}

static tl_status header_or_data(const search *s, const tl_row *row) {
  if (s->is_wanted || is_set_apart(s, row)) return take_header(s, row);
  int64_t line = tl_line_of(s->reader, row->start);
  return tl_invalid("line %" PRId64 " (%s) may be a header or data: pass header=true or "
                    "header=false, or skip=%" PRId64 " to leave it out",
                    line, tl_line_text(row->start).text, line);
}

static tl_status take_only_header(const search *s, const tl_row *row) {
  const tl_row *above = row > s->rows && !row->follows_gap ? row - 1 : NULL;
  if (!above || s->reader->width < 2 || !tl_fits(above, s->reader->width) ||
      !is_all_names(s, above) || above->texts + 1 < row->texts || is_prose(s, above))
    return take_header(s, row);
  int64_t upper = tl_line_of(s->reader, above->start), lower = tl_line_of(s->reader, row->start);
  return tl_invalid("lines %" PRId64 " and %" PRId64 " (%s) both look like headers: pass "
                    "header=%" PRId64 ", or header=%" PRId64 " and skip=%" PRId64,
                    upper, lower, tl_line_text(row->start).text, lower, upper, lower);
}

/* R names every column but the first, which has the rows' names or numbers. */
static bool may_be_short_header(const search *s, const tl_row *row) {
  if (row->cells != s->reader->width - 1 || row->filled != row->cells) return false;
  if (!row->bare && *tl_skip_blanks(s->data->start, s->reader->delimiter) == '"') return true;
  if (row->numbers || !row->names || (row->cells == 1 && row->bare)) return false;
  return s->reader->columns[0].leaning < 0 || (s->data + 1 < s->end && is_numbered(s, s->data, 1));
}

static tl_status take_short_header(const search *s, const tl_row *row) {
  s->reader->header_is_short = true;
  if (!row->bare || s->is_wanted || (!is_prose(s, row) && !may_split_numbers(s)))
    return take_header(s, row);
  int64_t line = tl_line_of(s->reader, row->start);
  return tl_invalid("line %" PRId64 " (%s) is one cell shorter than the rows: pass header=true if "
                    "their first column labels them, or skip=%" PRId64 " if it is a title",
                    line, tl_line_text(row->start).text, line);
}

/* A row above the data that is not of its width. */
static bool is_title(const search *s, const tl_row *row) {
  if (row->numbers > row->texts || !row->texts) return false;
  if (row->filled == 1 || row[1].follows_gap) return true;
  return is_prose(s, row) && !(row->numbers && s->reader->columns[0].leaning < 0);
}

/* Starts the body after the titles. */
static tl_status pass_titles(const search *s) {
  for (const tl_row *row = s->rows; row < s->data; row++) {
    if (tl_fits(row, s->reader->width) && (row->filled > 1 || s->reader->width == 1)) break;
    if (could_be_data(s, row)) return s->is_refused ? TL_OK : header_or_data(s, row);
    if (!is_title(s, row)) return tl_refuse_width(s->reader, row->start);
    s->reader->body = row->next;
  }
  return TL_OK;
}

/* NumPy writes its header as a comment. With spaces between, a remark looks the same. */
static bool take_comment(const search *s) {
  tl_table_reader *reader = s->reader;
  const char *line = NULL;
  for (const char *at = reader->body; at < s->data->start; at = tl_next_line(at))
    if (*at == '#' && tl_is_comment(at)) line = at;
  if (!line || reader->options->header == TL_HEADER_PRESENT) return false;
  if (!s->is_wanted && (reader->delimiter == ' ' || reader->width == 1)) return false;
  bool is_name = line[1] == reader->delimiter && line[1] != ' ' && line[1] != '\t';
  tl_row pair[] = {tl_measure_row(reader, line + !is_name, reader->delimiter), *s->data};
  if (pair->texts + pair->words != reader->width || !tl_fits(pair, reader->width)) return false;
  if (!pair->names || pair->next > s->data->start || (!s->is_wanted && is_prose(s, pair)))
    return false;
  return !take_header(s, pair);
}

static tl_status start_with_data(const search *s) {
  if (may_be_one_column(s))
    return tl_invalid("line %" PRId64 " (%s) may be one number or two: pass delimiter=\"%c\" for "
                      "two columns, or delimiter=\";\" for one",
                      tl_line_of(s->reader, s->data->start), tl_line_text(s->data->start).text,
                      s->reader->delimiter);
  TL_TRY(pass_titles(s));
  if (s->is_refused || s->reader->header || take_comment(s)) return TL_OK;
  if (is_default_header(s)) return take_header(s, s->data);
  if (s->is_wanted || is_set_apart(s, s->data) || may_be_labels(s))
    return header_or_data(s, s->data);
  return TL_OK;
}

static tl_status look_above_data(const search *s) {
  if (s->data > s->rows && may_be_short_header(s, s->data - 1))
    return take_short_header(s, s->data - 1);
  const tl_row *mixed = NULL;
  for (const tl_row *row = s->data; row-- > s->rows;) {
    if (!tl_fits(row, s->reader->width) || could_be_data(s, row)) continue;
    if (is_all_names(s, row) || (row->filled > 1 && is_set_apart(s, row)))
      return take_only_header(s, row);
    if (!mixed && (row->filled > 1 || s->reader->width == 1)) mixed = row;
  }
  return mixed ? header_or_data(s, mixed) : start_with_data(s);
}

/* With no numbers to tell by, the first full row is the header, unless text was asked for. */
static tl_status look_at_text(search *s) {
  const tl_table_options *options = s->reader->options;
  const tl_row *row = s->rows;
  while (row + 1 < s->end && row->filled != s->reader->width) row++;
  s->reader->body = row->start;
  for (int64_t i = 0; i < s->reader->width; i++) s->reader->columns[i].leaning = 0;
  for (const tl_row *below = row + 1; below < s->end; below++)
    if (tl_fits(below, s->reader->width)) each_cell(s->reader, below, tally);
  if (s->is_refused) return TL_OK;
  bool wants_text = options->finds_text || options->text.count;
  bool is_sure = is_all_names(s, row) && !(wants_text && row + 1 < s->end);
  return is_sure ? take_header(s, row) : header_or_data(s, row);
}

tl_status tl_find_header(tl_table_reader *reader, const tl_sample *sample) {
  const tl_table_options *options = reader->options;
  search s = {reader, sample->rows, sample->rows + sample->count,
              .is_refused = options->header == TL_HEADER_ABSENT};
  s.is_wanted = options->header == TL_HEADER_PRESENT || names_any(options->columns) ||
                names_any(options->text);
  find_data(&s);
  if (reader->header || !sample->count) return TL_OK;
  if (s.data == s.end) return look_at_text(&s);
  return s.is_refused ? start_with_data(&s) : look_above_data(&s);
}
