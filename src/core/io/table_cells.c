/* Finds each cell of a table. A plain one is read where it lies, and libcsv decodes a quoted one.
 */
#include "io/table_cells.h"

#include <string.h>

#define SYMBOL(function) TL_SYMBOL(tl_csv, function)

tl_csv_functions tl_csv;

tl_status tl_load_csv(void) {
  static const tl_symbol symbols[] = {TL_CSV_FUNCTIONS(SYMBOL){0}};
  static tl_library library = {.file = TL_CSV_FILE, .symbols = symbols};
  tl_need_powers();
  return tl_need_library(&library);
}

void tl_start_scanner(tl_scanner *scanner, const char *at, const char *end, char delimiter) {
  *scanner = (tl_scanner){.at = at, .end = end, .delimiter = delimiter};
  tl_csv.csv_init(&scanner->parser, CSV_STRICT | CSV_STRICT_FINI);
}

void tl_stop_scanner(tl_scanner *scanner) { tl_csv.csv_free(&scanner->parser); }

static void take_field(void *text, size_t length, void *place) {
  tl_cell *cell = place;
  if (length) cell->text = text;
  cell->length = length;
}

/* Just past the quote that closes the cell, or NULL. */
static const char *quoted_end(const char *start, const char *end) {
  const char *at = start;
  while (at < end && *at == '"') {
    at = memchr(at + 1, '"', (size_t)(end - at - 1));
    if (!at) return NULL;
    at++;
  }
  return at > start ? at : NULL;
}

static bool read_quoted(tl_scanner *scanner, tl_cell *cell) {
  const char *end = quoted_end(cell->text, scanner->end), *next = end;
  if (!end || !tl_pass_delimiter(&next, scanner->delimiter, &cell->ends_row)) return false;
  size_t length = (size_t)(end - cell->text);
  tl_csv.csv_set_blk_size(&scanner->parser, length);
  bool is_read = tl_csv.csv_parse(&scanner->parser, cell->text, length, NULL, NULL, NULL) == length;
  if (!is_read || tl_csv.csv_fini(&scanner->parser, take_field, NULL, cell)) return false;
  scanner->at = next;
  return true;
}

static const char *plain_end(const char *at, char delimiter) {
  char also = delimiter == ' ' ? '\t' : delimiter;
  while (*at != delimiter && *at != also && !tl_ends_line(*at)) at++;
  return at;
}

tl_cell tl_next_cell(tl_scanner *scanner) {
  tl_cell cell = {.text = tl_skip_blanks(scanner->at, scanner->delimiter)};
  if (*cell.text == '"') {
    cell.is_quoted = read_quoted(scanner, &cell);
    if (cell.is_quoted) return cell;
    cell.is_broken = true;
  }
  const char *end = scanner->at = plain_end(cell.text, scanner->delimiter);
  tl_pass_delimiter(&scanner->at, scanner->delimiter, &cell.ends_row);
  while (end > cell.text && (end[-1] == ' ' || end[-1] == '\t')) end--;
  cell.length = (size_t)(end - cell.text);
  return cell;
}

bool tl_is_comment(const char *line) {
  line = tl_skip_blanks(line, '\t');
  if (*line != '#') return line[0] == '`' && line[1] == '`' && line[2] == '`';
  size_t length = strcspn(line, " \t,;|\r\n");
  return !tl_is_among((tl_cell){.text = line, .length = length},
                      "#n/a #na #nv #div/0! #value! #ref! #name? #num! #null! ");
}
