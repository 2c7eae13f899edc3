/* Two things that only the whole of a table can show: its decimal mark, and whether its last rows
 * are data. */
#include "base/local.h"
#include "io/table_reader.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

#include <math.h>
#include <string.h>

enum { LAST_ROWS = 4 };

typedef struct {
  int marks;       /* of the first number that allows only one, or 0 */
  const char *row; /* of the first that allows two, with two values */
  int64_t column;
  tl_text text;
} evidence;

/* Only among semicolons, or beside a comma, might a lone point group thousands. */
static void weigh_row(const tl_table_reader *reader, tl_scanner *scanner, evidence *found) {
  const char *row = scanner->at;
  tl_cell cell = {0};
  for (int64_t i = 0; !cell.ends_row && !found->marks; i++) {
    cell = tl_next_cell(scanner);
    if (i >= reader->width || reader->columns[i].role < 0) continue;
    bool has_comma = memchr(cell.text, ',', cell.length);
    if (!has_comma && !memchr(cell.text, '.', cell.length)) continue;
    tl_spelling spelling = tl_spell(cell, reader->options->missing);
    if (spelling.marks != TL_WITH_EITHER)
      found->marks = spelling.marks;
    else if (!found->row && (has_comma || reader->delimiter == ';'))
      *found = (evidence){0, row, i, tl_cell_text(cell)};
  }
}

static bool may_have_commas(const tl_table_reader *reader) {
  size_t length = (size_t)(reader->end - reader->body);
  if (reader->delimiter == ';' && memchr(reader->body, '.', length)) return true;
  return memchr(reader->body, reader->delimiter == ',' ? '"' : ',', length);
}

tl_status tl_find_mark(tl_table_reader *reader) {
  reader->mark = reader->options->decimal ? reader->options->decimal : '.';
  if (reader->options->decimal || !may_have_commas(reader)) return TL_OK;
  evidence found = {0};
  tl_scanner scanner;
  tl_start_scanner(&scanner, reader->body, reader->end, reader->delimiter);
  while (scanner.at < reader->end && !found.marks && !tl_is_raised(tl_local.interrupt_flag)) {
    if (tl_is_body_comment(reader, scanner.at))
      scanner.at = tl_next_line(scanner.at);
    else
      weigh_row(reader, &scanner, &found);
  }
  tl_stop_scanner(&scanner);
  TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
  if (found.marks == TL_WITH_COMMA) reader->mark = ',';
  if (found.marks || !found.row) return TL_OK;
  return tl_invalid("%s: %s may have decimals or thousands: pass decimal=\",\" or decimal=\".\"",
                    tl_place_text(reader, found.row, found.column).text, found.text.text);
}

const char *tl_line_before(const char *top, const char *end, char delimiter) {
  while (end > top) {
    const char *line = end - 1;
    while (line > top && !tl_ends_line(line[-1])) line--;
    if (!tl_is_comment(line) && !tl_past_empty_row(line, delimiter)) return line;
    end = line;
  }
  return NULL;
}

/* Words that may also name a class count only if no row above has them. */
static bool says_total(const tl_table_reader *reader, const char *line, tl_cell label) {
  tl_cell word = {.text = label.text};
  while (word.length < label.length && !strchr(" :(", word.text[word.length])) word.length++;
  if (tl_is_among(word, "total totals subtotal summe gesamt totaal totale ")) return true;
  if (tl_is_among(label, "sum mean average avg "))
    return !memmem(reader->body, (size_t)(line - reader->body), label.text, label.length);
  if (!tl_is_among(word, "grand overall ") || word.length == label.length) return false;
  size_t used = word.length + 1;
  return tl_is_among((tl_cell){.text = label.text + used, .length = label.length - used},
                     "total total: totals ");
}

/* Whether the row starts with the label of a total. */
static bool is_labelled_total(const tl_table_reader *reader, const char *line) {
  tl_scanner scanner;
  tl_start_scanner(&scanner, line, reader->end, reader->delimiter);
  tl_cell cell = tl_next_cell(&scanner);
  while (!cell.ends_row && !cell.length) cell = tl_next_cell(&scanner);
  bool is_total = says_total(reader, line, cell);
  tl_stop_scanner(&scanner);
  return is_total;
}

/* Whether the row is one text, padded out with delimiters. */
static bool is_note(const tl_table_reader *reader, const char *line) {
  tl_row row = tl_measure_row(reader, line, reader->delimiter);
  return row.filled == 1 && row.texts && reader->width > 1 && row.cells >= reader->width &&
         reader->matrix_width;
}

static double element(const tl_tensor *matrix, int64_t row, int64_t column) {
  return tl_as_double(
      tl_load_scalar(matrix->dtype, tl_element_at(matrix, row * matrix->lengths[1] + column)));
}

/* How many columns end with the sum of several values above, or 0 if any ends with another value.
 */
static int64_t count_sums(const tl_tensor *matrix, int least_terms, double tolerance) {
  int64_t last = matrix->lengths[0] - 1, sums = 0;
  for (int64_t column = 0; column < matrix->lengths[1]; column++) {
    double sum = 0, claimed = element(matrix, last, column);
    int64_t terms = 0;
    for (int64_t row = 0; row < last && !isnan(claimed); row++) {
      double value = element(matrix, row, column);
      terms += fabs(value) > 0;
      sum += isnan(value) ? 0 : value;
    }
    if (isinf(sum) || fabs(sum - claimed) > tolerance * fabs(sum)) return 0;
    sums += terms >= least_terms && sum != 0;
  }
  return sums;
}

/* A row whose first cell is filled needs more evidence. */
static bool ends_with_sums(const tl_table_reader *reader, const char *line) {
  const tl_tensor *matrix = reader->table->matrix;
  if (tl_measure_row(reader, line, reader->delimiter).starts_empty)
    return count_sums(matrix, 2, 1e-6);
  return reader->header && count_sums(matrix, 3, 1e-13) > 1;
}

/* With no rows at all, what looked like comments may have been them. */
static tl_status check_comments(const tl_table_reader *reader) {
  for (const char *at = reader->body; at < reader->end; at = tl_next_line(at)) {
    if (!tl_is_comment(at) || at[1] == ' ') continue;
    tl_row row = tl_measure_row(reader, at, reader->delimiter);
    if (row.numbers && row.cells > 1)
      return tl_invalid("line %" PRId64 " (%s) may be a comment or data, and there is no other "
                        "row: pass text={1} to read it, or skip= to leave it out",
                        tl_line_of(reader, at), tl_line_text(at).text);
  }
  return TL_OK;
}

tl_status tl_check_footer(const tl_table_reader *reader) {
  int64_t rows = reader->table->matrix->lengths[0], footer = 0;
  if (!rows) return check_comments(reader);
  if (reader->options->footer != TL_FOOTER_UNKNOWN) return TL_OK;
  const char *line = reader->end, *doubted = NULL;
  for (int64_t count = 1; count <= LAST_ROWS && count < rows; count++) {
    if (!(line = tl_line_before(reader->body, line, reader->delimiter))) break;
    bool is_last = footer == count - 1;
    if (!is_labelled_total(reader, line) && !(is_last && is_note(reader, line)) &&
        !(count == 1 && ends_with_sums(reader, line)))
      continue;
    doubted = line;
    footer = count;
  }
  if (!doubted) return TL_OK;
  return tl_invalid("line %" PRId64 " (%s) looks like a total or a note: pass footer=%" PRId64
                    " to leave it out, or footer=0 to read it as data",
                    tl_line_of(reader, doubted), tl_line_text(doubted).text, footer);
}
