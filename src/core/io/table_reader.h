/* The steps of reading a table. A sample of its first rows shows the delimiter, the width and the
 * header; the options then give each column a role; and last the rows are read, every cell checked
 * against what the sample showed. */
#ifndef TL_IO_TABLE_READER_H
#define TL_IO_TABLE_READER_H

#include "io/table_cells.h"

typedef struct {
  const char *start, *next;
  int64_t cells;
  int64_t filled;                /* the cells up to the last that is not empty */
  int64_t numbers, words, texts; /* its cells of each kind */
  int64_t names;                 /* texts that are not likely to be mistyped numbers */
  int64_t marked;                /* numbers with a point or a comma */
  int64_t quoted_values;         /* numbers and words in quotes that they do not need */
  int64_t bare;                  /* other cells than those, quoted texts and empty ones */
  bool starts_empty, follows_gap;
  bool hides_delimiter; /* a likelier one than this row was cut at lies inside a text */
} tl_row;

enum { TL_SAMPLE_ROWS = 128 };

/* Comments, empty rows and rules are left out. */
typedef struct {
  char delimiter;
  int64_t width;
  int count;
  tl_row rows[TL_SAMPLE_ROWS];
} tl_sample;

enum { TL_ROLE_UNREAD = -1, TL_ROLE_TEXT = -2 };

typedef struct {
  int64_t role;     /* a TL_ROLE_ constant, or its place in the matrix */
  const char *name; /* NULL if there is no header */
  tl_column key;    /* of a text column */
  int leaning;      /* in the sample: its numbers less its texts */
  bool has_fractions, shares_name;
} tl_file_column;

typedef struct {
  const tl_table_options *options;
  tl_dtype dtype;
  const char *text;      /* line 1 */
  const char *top, *end; /* of what the options leave */
  const char *header;    /* NULL if there is none */
  const char *body;
  bool header_is_short; /* it has no cell above the row labels */
  char delimiter, mark;
  int64_t width, matrix_width;
  tl_file_column *columns; /* in `column_room` */
  tl_strings column_room;
  tl_table *table;
} tl_table_reader;

static inline bool tl_fits(const tl_row *row, int64_t width) {
  return row->filled <= width && width <= row->cells;
}

static inline bool tl_has_values(const tl_row *row) { return row->numbers || !row->texts; }

tl_row tl_measure_row(const tl_table_reader *reader, const char *start, char delimiter);
/* The next line if this one has nothing but blanks, delimiters and empty quotes, or NULL. */
const char *tl_past_empty_row(const char *line, char delimiter);
bool tl_is_rule(const char *line); /* such as ----+---- */

/* The steps, in order. */
tl_status tl_take_sample(tl_table_reader *reader, tl_sample *sample);
tl_status tl_find_header(tl_table_reader *reader, const tl_sample *sample);
tl_status tl_assign_roles(tl_table_reader *reader);
tl_status tl_find_mark(tl_table_reader *reader);
tl_status tl_read_rows(tl_table_reader *reader);
tl_status tl_check_footer(const tl_table_reader *reader);

/* Whether a line of the body is a comment. Among text, only a # that is not in a full row is. */
bool tl_is_body_comment(const tl_table_reader *reader, const char *line);

/* The start of the last line before `end` that is not empty or a comment, or NULL. */
const char *tl_line_before(const char *top, const char *end, char delimiter);

/* ---- Messages ---- */

int64_t tl_line_of(const tl_table_reader *reader, const char *place);
tl_text tl_cell_text(tl_cell cell);     /* "1.5 kg" */
tl_text tl_line_text(const char *line); /* the same */
tl_text tl_place_text(const tl_table_reader *reader, const char *at,
                      int64_t column); /* line 3, ... */

/* These fail with a message about a row, or one of its cells. */
tl_status tl_refuse_cell(const tl_table_reader *reader, const char *row, int64_t column,
                         tl_cell cell, tl_reading reading);
tl_status tl_refuse_width(const tl_table_reader *reader, const char *row);

#endif
