/* Cuts a table's text into cells, and tells what a cell spells. Lines end with LF, CRLF or CR, and
 * the text is followed by a line feed, so that no scan needs a bound. */
#ifndef TL_IO_TABLE_CELLS_H
#define TL_IO_TABLE_CELLS_H

#include "io/decimal.h"
#include "io/text_tables.h"

#include <csv.h>

#define TL_CSV_FUNCTIONS(f) \
  f(csv_init) f(csv_parse) f(csv_fini) f(csv_free) f(csv_set_blk_size) f(csv_fwrite)

typedef struct {
  TL_CSV_FUNCTIONS(TL_POINTER_TO)
} tl_csv_functions;

extern tl_csv_functions tl_csv;
tl_status tl_load_csv(void);

static inline bool tl_ends_line(char c) { return c == '\n' || c == '\r'; }

/* A tab is a blank unless it is the delimiter. */
static inline const char *tl_skip_blanks(const char *at, char delimiter) {
  while (*at == ' ' || (*at == '\t' && delimiter != '\t')) at++;
  return at;
}

static inline const char *tl_line_end(const char *at) {
  while (!tl_ends_line(*at)) at++;
  return at;
}

static inline const char *tl_next_line(const char *at) {
  at = tl_line_end(at);
  return at + 1 + (at[0] == '\r' && at[1] == '\n');
}

/* Moves from the end of a cell to the next, if only blanks and a delimiter or a line's end lie
 * between. Where spaces are the delimiter, a lone # starts a remark, which ends the row. */
static inline bool tl_pass_delimiter(const char **place, char delimiter, bool *ends_row) {
  const char *at = *place;
  if (*at != delimiter || delimiter == ' ') at = tl_skip_blanks(at, delimiter);
  *ends_row = tl_ends_line(*at) || (delimiter == ' ' && at != *place && *at == '#' && at[1] == ' ');
  if (*ends_row)
    at = tl_next_line(at);
  else if (*at == delimiter)
    at++;
  else if (delimiter != ' ' || at == *place)
    return false;
  *place = at;
  return true;
}

typedef struct {
  const char *text; /* without quotes or the blanks around them; lasts until the next cell */
  size_t length;
  bool is_quoted, ends_row;
  bool is_broken; /* its quotes do not pair up, so it is taken as it stands */
} tl_cell;

typedef struct {
  const char *at, *end;
  char delimiter;
  struct csv_parser parser;
} tl_scanner;

void tl_start_scanner(tl_scanner *scanner, const char *at, const char *end, char delimiter);
void tl_stop_scanner(tl_scanner *scanner);
tl_cell tl_next_cell(tl_scanner *scanner);

/* Whether a line starts with #, other than as a spreadsheet's #N/A and its kin do, or is the
 * fence around a table that was pasted from Markdown. */
bool tl_is_comment(const char *line);

/* ---- Spellings ---- */

typedef enum {
  TL_CELL_EMPTY,
  TL_CELL_WORD, /* a missing value or an infinity, which might also be a name */
  TL_CELL_NUMBER,
  TL_CELL_TEXT
} tl_cell_kind;

/* The decimal marks that a number can be read with. */
enum { TL_WITH_POINT = 1, TL_WITH_COMMA = 2, TL_WITH_EITHER = 3 };

typedef struct {
  tl_cell_kind kind;
  int marks;
  bool has_mark; /* a point or comma, so that two possible marks give two values */
} tl_spelling;

/* `missing` may be NULL. */
tl_spelling tl_spell(tl_cell cell, const char *missing);

/* Stores a number, which may have its thousands grouped, or a word. An empty cell is NaN. */
tl_reading tl_read_cell(tl_cell cell, char mark, const char *missing, tl_dtype dtype,
                        void *element);

/* Whether the cell is among words with a space after each, whatever its case. */
bool tl_is_among(tl_cell cell, const char *words);

/* Whether a name is saved after an apostrophe: a spreadsheet would take it for a formula, it is
 * empty, or it looks like one that was so saved. */
bool tl_needs_apostrophe(const char *name, size_t length);

#endif
