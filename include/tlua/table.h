/* Text tables: numbers in rows and columns. */
#ifndef TLUA_TABLE_API_H
#define TLUA_TABLE_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Loading ----
 * What an option leaves open is worked out from the text. Where the text allows two readings, the
 * call fails, and its message gives the line, the column and the option that settles it. Lines, and
 * the columns in messages, count from 1 as in an editor. */

typedef struct {
  const char *name; /* NULL to go by position */
  int64_t position; /* in the file, from 0; -1 is the last */
} tl_column;

typedef struct {
  const tl_column *items; /* NULL if no list is given */
  int64_t count;
} tl_columns;

enum { TL_HEADER_UNKNOWN = 0, TL_HEADER_ABSENT = -1, TL_HEADER_PRESENT = -2 };
enum { TL_FOOTER_UNKNOWN = 0, TL_FOOTER_ABSENT = -1 };

/* Zeros leave everything open. */
typedef struct {
  char delimiter;      /* a space stands for any run of spaces and tabs */
  char decimal;        /* '.' or ','; the other may then group thousands */
  int64_t header;      /* a TL_HEADER_ constant, or the line that has the names */
  int64_t skip;        /* lines to leave out at the top */
  int64_t footer;      /* a TL_FOOTER_ constant, or non-empty lines to leave out at the end */
  tl_columns columns;  /* those to read, in order; by default, all but row labels */
  tl_columns text;     /* those to keep as text, outside the matrix */
  bool finds_text;     /* also keep as text the columns that start with mostly text */
  const char *missing; /* one more spelling of a missing value */
} tl_table_options;

/* Strings that follow one another, each ended by a zero byte. */
typedef struct {
  char *bytes;
  size_t length, capacity;
} tl_strings;

typedef struct {
  tl_tensor *matrix; /* on the CPU */
  bool has_header;
  tl_strings names; /* of the matrix's columns, if there is a header */
  /* The text columns, in the file's order. Each is as the option `text` gave it; one that was found
   * has its name if no other column shares it. */
  tl_column *texts;
  int64_t text_count;
  tl_strings text_cells; /* row after row */
  tl_strings all_names;  /* of every column in the file */
} tl_table;

/* Options may be NULL. The caller passes the table to tl_free_table. */
tl_status tl_load_table(const char *path, tl_dtype dtype, const tl_table_options *options,
                        tl_table *table);
tl_status tl_parse_table(const char *text, size_t length, tl_dtype dtype,
                         const tl_table_options *options, tl_table *table);
void tl_free_table(tl_table *table); /* leaves zeros, which it accepts */

/* ---- Saving ---- */

typedef struct {
  char delimiter;           /* 0 for a comma, or for a semicolon beside decimal commas */
  char decimal;             /* 0 for a point */
  const char *const *names; /* NULL for no header */
  int64_t name_count;
} tl_table_style;

/* Writes a matrix, or a vector as one column, with the fewest digits that read back exactly in its
 * dtype. An old file stays whole unless this succeeds. The style may be NULL. */
tl_status tl_save_table(const char *path, const tl_tensor *tensor, const tl_table_style *style);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
