/* Reads a table's rows into its matrix. Threads each take parts that start at a line. If any part
 * fails, perhaps as it was cut inside quotes, one thread reads it all again, so that the result and
 * the message are those of reading in order. */
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "io/table_reader.h"
#include "ops/create.h"

#include <string.h>

enum { MOST_PARTS = 256, PART_BYTES = 32 << 10, BYTE_NANOSECONDS = 2 };

typedef struct {
  const char *start, *end;
  int64_t first, room; /* rows of the matrix */
  int64_t count;
  tl_status status;
} part;

typedef struct {
  const tl_table_reader *reader;
  const int *interrupt_flag;
  part *parts;
  char *elements;
  int64_t row_bytes;
} read_job;

static tl_status read_any_cell(const tl_table_reader *reader, tl_scanner *scanner, const char *row,
                               int64_t column, char *element, bool *ends_row) {
  tl_cell cell = tl_next_cell(scanner);
  *ends_row = cell.ends_row;
  tl_reading reading = cell.is_broken ? TL_READ_NO_NUMBER : TL_READ_OK;
  if (element)
    reading = tl_read_cell(cell, reader->mark, reader->options->missing, reader->dtype, element);
  if (reading) return tl_refuse_cell(reader, row, column, cell, reading);
  if (reader->columns[column].role != TL_ROLE_TEXT) return TL_OK;
  return tl_add_string(&reader->table->text_cells, cell.text, cell.length);
}

/* Most cells are a bare number, which is read in one go. */
static inline bool read_bare_number(const tl_table_reader *reader, const char **place,
                                    char *element, bool *ends_row) {
  const char *start = tl_skip_blanks(*place, reader->delimiter), *at = start;
  const char *missing = reader->options->missing;
  char mark = reader->mark == reader->delimiter ? '\0' : reader->mark;
  if (tl_read_decimal(&at, mark, reader->dtype, element)) return false;
  if (missing && strncmp(start, missing, (size_t)(at - start)) == 0) return false;
  if (!tl_pass_delimiter(&at, reader->delimiter, ends_row)) return false;
  *place = at;
  return true;
}

static tl_status read_row(const tl_table_reader *reader, tl_scanner *scanner, char *elements) {
  const char *row = scanner->at;
  int size = tl_width(reader->dtype);
  bool ends_row = false;
  for (int64_t column = 0; column < reader->width; column++) {
    if (ends_row) return tl_refuse_width(reader, row);
    int64_t role = reader->columns[column].role;
    char *element = role >= 0 ? elements + role * size : NULL;
    if (element && read_bare_number(reader, &scanner->at, element, &ends_row)) continue;
    TL_TRY(read_any_cell(reader, scanner, row, column, element, &ends_row));
  }
  if (!ends_row) scanner->at = tl_past_empty_row(scanner->at, reader->delimiter);
  return scanner->at ? TL_OK : tl_refuse_width(reader, row);
}

bool tl_is_body_comment(const tl_table_reader *reader, const char *line) {
  if (!tl_is_comment(line)) return false;
  const tl_file_column *first = reader->columns;
  if (!reader->width || (first->leaning >= 0 && first->role != TL_ROLE_TEXT)) return true;
  if (tl_skip_blanks(line, '\t')[1] == ' ') return true;
  tl_row row = tl_measure_row(reader, line, reader->delimiter);
  return !tl_fits(&row, reader->width);
}

/* The next line if this one is no row, or NULL. In one column, "" is how a missing value shows. */
static inline const char *past_other_line(const tl_table_reader *reader, const char *line) {
  if ((*line >= '-' && *line <= '9') || (*line == '"' && reader->width == 1)) return NULL;
  if (tl_is_body_comment(reader, line)) return tl_next_line(line);
  return tl_past_empty_row(line, reader->delimiter);
}

static void read_part(const read_job *job, part *p) {
  tl_scanner scanner;
  tl_start_scanner(&scanner, p->start, p->end, job->reader->delimiter);
  tl_status status = TL_OK;
  int64_t row = p->first;
  while (scanner.at < p->end && !status && !(status = tl_check_interrupt(job->interrupt_flag))) {
    const char *next = past_other_line(job->reader, scanner.at);
    if (next)
      scanner.at = next;
    else
      status = read_row(job->reader, &scanner, job->elements + row++ * job->row_bytes);
  }
  tl_stop_scanner(&scanner);
  p->count = row - p->first;
  p->status = status;
}

static void read_parts(const void *context, tl_turn *turn) {
  const read_job *job = context;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++) read_part(job, &job->parts[i]);
  } while (tl_take_items(turn));
}

/* Blocks of a fixed size, with a narrow sum, become vector code. */
static int64_t count_lines(const char *at, const char *end) {
  enum { BLOCK = 128 };
  int64_t lines = 0;
  for (; end - at >= BLOCK; at += BLOCK) {
    uint8_t sum = 0;
    for (int i = 0; i < BLOCK; i++)
      sum += (at[i] == '\n') | ((at[i] == '\r') & (at[i + 1] != '\n'));
    lines += sum;
  }
  for (; at < end; at++) lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return lines;
}

/* A row takes a line or more, and a byte or more for each column. The last line may have no end. */
static void measure_parts(const void *context, tl_turn *turn) {
  const read_job *job = context;
  do {
    for (part *p = job->parts + turn->begin; p < job->parts + turn->end; p++)
      p->room = tl_min(count_lines(p->start, p->end) + (p->end == job->reader->end),
                       (p->end - p->start) / tl_max(job->reader->width, 1) + 1);
  } while (tl_take_items(turn));
}

static int cut_into_parts(const tl_table_reader *reader, part *parts) {
  int64_t step = tl_max(tl_divide_up(reader->end - reader->body, MOST_PARTS), PART_BYTES);
  const char *at = reader->body;
  int count = 0;
  do {
    const char *end = reader->end - at > step ? tl_next_line(at + step) : reader->end;
    parts[count++] = (part){.start = at, .end = end < reader->end ? end : reader->end};
    at = end;
  } while (at < reader->end);
  return count;
}

/* Closes the gaps that other lines than rows have left. Returns the rows, or -1 after a failure. */
static int64_t join_parts(const read_job *job, int count) {
  int64_t rows = 0;
  for (const part *p = job->parts; p < job->parts + count; p++) {
    if (p->status) return -1;
    if (p->first != rows)
      memmove(job->elements + rows * job->row_bytes, job->elements + p->first * job->row_bytes,
              (size_t)(p->count * job->row_bytes));
    rows += p->count;
  }
  return rows;
}

static tl_status fill(const read_job *job, int threads, int count, int64_t *rows) {
  if (threads > 1 && !job->reader->table->text_count) {
    tl_parallel(threads, count, read_parts, job);
    if ((*rows = join_parts(job, count)) >= 0) return TL_OK;
  }
  part whole = {.start = job->reader->body, .end = job->reader->end};
  read_part(job, &whole);
  *rows = whole.count;
  return whole.status;
}

tl_status tl_read_rows(tl_table_reader *reader) {
  part parts[MOST_PARTS];
  read_job job = {reader, tl_local.interrupt_flag, parts,
                  .row_bytes = reader->matrix_width * tl_width(reader->dtype)};
  int count = cut_into_parts(reader, parts);
  int threads = tl_threads_for((double)(reader->end - reader->body) * BYTE_NANOSECONDS);
  tl_parallel(threads, count, measure_parts, &job);
  int64_t room = 0, rows;
  for (int i = 0; i < count; room += parts[i++].room) parts[i].first = room;
  tl_tensor *roomy;
  TL_TRY(tl_allocate(&(tl_shape){2, {room, reader->matrix_width}}, (tl_type){reader->dtype, TL_CPU},
                     &roomy));
  job.elements = tl_element_at(roomy, 0);
  tl_status status = fill(&job, threads, count, &rows);
  if (!status) status = tl_narrow(roomy, 0, 0, rows, &reader->table->matrix);
  tl_release(roomy);
  return status;
}
