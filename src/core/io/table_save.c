/* Writes a text table. The threads print a round of blocks, which are then written in order. */
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "io/formats.h"
#include "io/table_cells.h"
#include "tensor/tensor.h"

#include <string.h>

enum {
  BLOCK = 4096, /* elements */
  BLOCK_BYTES = BLOCK * (TL_DECIMAL_BYTES + 1) + TL_DECIMAL_ROOM,
  ROUND = 32, /* blocks */
  ELEMENT_NANOSECONDS = 25
};

/* Whether a name reads back as one with no quotes around it. */
static bool is_plain_name(const char *name, char delimiter) {
  if (strchr(name, delimiter)) return false;
  for (const char *at = name; *at; at++) {
    bool is_letter = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || *at == '_';
    if (!is_letter && (at == name || *at < '0' || *at > '9')) return false;
  }
  tl_cell cell = {.text = name, .length = strlen(name)};
  return tl_spell(cell, NULL).kind == TL_CELL_TEXT && !tl_is_among(cell, "true false ");
}

static tl_status write_quoted(FILE *file, const char *name) {
  tl_strings guarded = {0};
  size_t length = strlen(name), guard = tl_needs_apostrophe(name, length);
  TL_TRY(tl_reserve_strings(&guarded, length + 1));
  guarded.bytes[0] = '\'';
  memcpy(guarded.bytes + guard, name, length);
  tl_csv.csv_fwrite(file, guarded.bytes, guard + length);
  tl_free_strings(&guarded);
  return TL_OK;
}

/* Quotes go around all the names or none, as that marks a header even if they look like numbers. */
static tl_status write_header(FILE *file, const tl_table_style *style) {
  bool are_plain = true;
  for (int64_t i = 0; i < style->name_count; i++)
    are_plain = are_plain && is_plain_name(style->names[i], style->delimiter);
  for (int64_t i = 0; i < style->name_count; i++) {
    if (are_plain)
      fputs(style->names[i], file);
    else
      TL_TRY(write_quoted(file, style->names[i]));
    fputc(i + 1 < style->name_count ? style->delimiter : '\n', file);
  }
  return TL_OK;
}

typedef struct {
  const tl_tensor *tensor;
  const tl_table_style *style;
  int64_t first; /* element of the round */
  char *blocks;
  size_t *lengths;
} print_job;

static size_t print_block(const print_job *job, int64_t first, char *text) {
  const tl_tensor *tensor = job->tensor;
  const int64_t *strides = tl_strides_of(tensor);
  int64_t width = tensor->ndim == 2 ? tensor->lengths[1] : 1;
  int64_t row = first / width, column = first % width;
  char *end = text;
  for (int64_t left = tl_min(BLOCK, tensor->size - first); left; left--) {
    int64_t offset = row * strides[0] + column * strides[tensor->ndim - 1];
    end = tl_print_decimal(end, job->style->decimal, tensor->dtype, tl_element_at(tensor, offset));
    bool ends_row = ++column == width;
    *end++ = ends_row ? '\n' : job->style->delimiter;
    row += ends_row;
    if (ends_row) column = 0;
  }
  return (size_t)(end - text);
}

static void print_blocks(const void *context, tl_turn *turn) {
  const print_job *job = context;
  do {
    for (int64_t i = turn->begin; i < turn->end; i++)
      job->lengths[i] = print_block(job, job->first + i * BLOCK, job->blocks + i * BLOCK_BYTES);
  } while (tl_take_items(turn));
}

static tl_status write_rounds(tl_output *output, print_job *job) {
  for (int64_t size = job->tensor->size; job->first < size; job->first += ROUND * BLOCK) {
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    int64_t count = tl_min(size - job->first, ROUND * BLOCK), blocks = tl_divide_up(count, BLOCK);
    int threads = (int)tl_min(tl_threads_for((double)count * ELEMENT_NANOSECONDS), blocks);
    tl_parallel(threads, blocks, print_blocks, job);
    for (int64_t i = 0; i < blocks; i++)
      TL_TRY(tl_output_write(output, job->blocks + i * BLOCK_BYTES, job->lengths[i]));
  }
  return TL_OK;
}

static tl_status write_rows(tl_output *output, const tl_tensor *tensor,
                            const tl_table_style *style) {
  size_t lengths[ROUND];
  tl_strings room = {0};
  TL_TRY(tl_reserve_strings(&room, tl_min(tl_divide_up(tensor->size, BLOCK), ROUND) * BLOCK_BYTES));
  tl_status status = write_rounds(output, &(print_job){tensor, style, 0, room.bytes, lengths});
  tl_free_strings(&room);
  return status;
}

tl_status tl_write_table(const char *path, const tl_tensor *tensor, const tl_table_style *style) {
  TL_TRY(tl_load_csv());
  tl_output output;
  TL_TRY(tl_output_open(path, &output));
  tl_status status = style->names ? write_header(output.file, style) : TL_OK;
  if (!status) status = write_rows(&output, tensor, style);
  return tl_without_retry(tl_output_close(&output, status), !output.temporary[0]);
}
