/* Finds a table's delimiter and width: of all the ways to cut its first rows, the one that gives
 * the most rows of one width, and the most numbers in them. */
#include "base/local.h"
#include "io/table_reader.h"

#include <string.h>

/* The likeliest first. Text has commas more often than tabs, and spaces most of all. */
static const char delimiters[] = "\t;|, ";

enum { ENOUGH_ROWS = 16, SEARCHED_BYTES = 1 << 20 };

#define TEXT_ROW_WEIGHT 1e-4 /* enough to break a tie */
#define DOUBT 0.1

static bool is_name(tl_cell cell) {
  if (cell.is_quoted) return true;
  if (cell.text[0] >= '0' && cell.text[0] <= '9') return false;
  for (size_t i = 0; i < cell.length; i++) {
    unsigned char c = cell.text[i], letter = c | ('a' - 'A');
    if (c > 127 || (letter >= 'a' && letter <= 'z')) return true;
  }
  return false;
}

static bool hides_delimiter(tl_cell cell, char delimiter) {
  for (const char *other = delimiters; *other != ' ' && *other != delimiter; other++)
    if (!cell.is_quoted && memchr(cell.text, *other, cell.length)) return true;
  return false;
}

static void count_cell(tl_row *row, tl_cell cell, tl_spelling spelling, char delimiter) {
  if (spelling.kind == TL_CELL_EMPTY) {
    row->starts_empty |= row->cells == 1;
    return;
  }
  row->filled = row->cells;
  if (spelling.kind == TL_CELL_TEXT) {
    row->texts++;
    row->names += is_name(cell);
    row->bare += !cell.is_quoted;
    row->hides_delimiter |= hides_delimiter(cell, delimiter);
    return;
  }
  bool is_quoted = cell.is_quoted && !memchr(cell.text, delimiter, cell.length);
  row->numbers += spelling.kind == TL_CELL_NUMBER;
  row->words += spelling.kind == TL_CELL_WORD;
  row->marked += spelling.has_mark;
  row->quoted_values += is_quoted;
  row->bare += !is_quoted;
}

tl_row tl_measure_row(const tl_table_reader *reader, const char *start, char delimiter) {
  tl_row row = {.start = start};
  tl_scanner scanner;
  tl_start_scanner(&scanner, start, reader->end, delimiter);
  for (tl_cell cell = {0}; !cell.ends_row;) {
    cell = tl_next_cell(&scanner);
    row.cells++;
    count_cell(&row, cell, tl_spell(cell, reader->options->missing), delimiter);
  }
  row.next = scanner.at;
  tl_stop_scanner(&scanner);
  return row;
}

const char *tl_past_empty_row(const char *line, char delimiter) {
  for (bool ends_row = false; !ends_row;) {
    line = tl_skip_blanks(line, delimiter);
    if (line[0] == '"' && line[1] == '"') line += 2;
    if (!tl_pass_delimiter(&line, delimiter, &ends_row)) return NULL;
  }
  return line;
}

bool tl_is_rule(const char *line) {
  if (!tl_ends_line(line[strspn(line, "-=_+|:;, \t")])) return false;
  line += strspn(line, "+|:;, \t");
  return strspn(line, "-=_") >= 3;
}

static tl_status cut_rows(const tl_table_reader *reader, char delimiter, tl_sample *sample) {
  sample->delimiter = delimiter;
  sample->count = 0;
  bool follows_gap = false;
  const char *at = reader->top;
  for (int found = 0; at < reader->end && found < ENOUGH_ROWS && sample->count < TL_SAMPLE_ROWS;) {
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    tl_row row = {0};
    if (!tl_is_comment(at) && !tl_is_rule(at)) row = tl_measure_row(reader, at, delimiter);
    row.follows_gap = follows_gap;
    follows_gap = !row.filled;
    if (row.filled) sample->rows[sample->count++] = row;
    found += row.numbers > row.texts || (row.numbers && row.cells > 2);
    at = row.next ? row.next : tl_next_line(at);
  }
  return TL_OK;
}

/* The share of a row's cells that hold values. */
static double weight_of(const tl_row *row, char delimiter) {
  if (!tl_has_values(row)) return row->filled > 1 ? TEXT_ROW_WEIGHT : TEXT_ROW_WEIGHT * DOUBT;
  double values = (double)(row->numbers + row->words);
  if (!row->texts && row->filled > 1) return 1;
  size_t length = (size_t)(row->next - row->start);
  bool hides_tab = delimiter == ' ' && row->texts && memchr(row->start, '\t', length);
  bool hides_space = row->filled == 1 && memchr(row->start, ' ', length) && delimiter != ' ';
  return values / (values + (double)row->texts) * (row->hides_delimiter || hides_tab ? DOUBT : 1) -
         (hides_space ? TEXT_ROW_WEIGHT * DOUBT : 0);
}

/* Sets the width that the rows agree on best, and returns how well. */
static double choose_width(tl_sample *sample) {
  double weights[TL_SAMPLE_ROWS], best = 0;
  for (int i = 0; i < sample->count; i++)
    weights[i] = weight_of(&sample->rows[i], sample->delimiter);
  sample->width = 0;
  for (int i = 0; i < sample->count; i++) {
    int64_t width = sample->rows[i].filled;
    if (width == sample->width) continue;
    double score = 0;
    for (int j = 0; j < sample->count; j++) score += weights[j] * tl_fits(&sample->rows[j], width);
    if (score <= best) continue;
    best = score;
    sample->width = width;
  }
  return best;
}

/* Whether the delimiter separates anything, and does more than indent. */
static double credit_of(const tl_sample *sample) {
  bool separates = false, indents = sample->delimiter == '\t';
  for (const tl_row *row = sample->rows; row < sample->rows + sample->count; row++) {
    if (!tl_fits(row, sample->width)) continue;
    separates |= row->numbers + row->words + row->texts > 1;
    indents &= row->starts_empty;
  }
  return separates ? 1 - indents * TEXT_ROW_WEIGHT : 0;
}

/* A table of one column is read as if it had a delimiter, so that a stray one is noticed. */
static char usual_delimiter(const tl_table_reader *reader) {
  return reader->options->decimal == ',' ? ';' : ',';
}

static bool is_worth_trying(const tl_table_reader *reader, char delimiter) {
  size_t length = (size_t)(reader->end - reader->top);
  if (length > SEARCHED_BYTES) length = SEARCHED_BYTES;
  return delimiter == usual_delimiter(reader) || memchr(reader->top, delimiter, length) ||
         (delimiter == ' ' && memchr(reader->top, '\t', length));
}

static tl_status try_delimiters(const tl_table_reader *reader, tl_sample *sample) {
  double best = -1;
  for (const char *delimiter = delimiters; *delimiter; delimiter++) {
    if (!is_worth_trying(reader, *delimiter)) continue;
    tl_sample trial;
    TL_TRY(cut_rows(reader, *delimiter, &trial));
    double score = choose_width(&trial);
    double credit = *delimiter == usual_delimiter(reader) ? 1 : credit_of(&trial);
    if (credit == 0 || score * credit <= best) continue;
    best = score * credit;
    memcpy(sample, &trial, offsetof(tl_sample, rows) + (size_t)trial.count * sizeof(tl_row));
  }
  return TL_OK;
}

tl_status tl_take_sample(tl_table_reader *reader, tl_sample *sample) {
  if (reader->delimiter) {
    TL_TRY(cut_rows(reader, reader->delimiter, sample));
    choose_width(sample);
  } else {
    TL_TRY(try_delimiters(reader, sample));
  }
  reader->delimiter = sample->delimiter;
  reader->width = sample->width;
  return TL_OK;
}
