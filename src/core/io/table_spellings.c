/* The ways that people and programs spell a number: grouped thousands, typographic signs and
 * spaces, and words for what is missing or infinite. */
#include "io/table_cells.h"
#include "tensor/scalar.h"

#include <math.h>
#include <string.h>

enum { LONGEST = 1400 /* bytes; a double written out in full has up to 1,077 */, GROUP = 3 };

#define MISSING_WORDS "nan na n/a n.a. #n/a #na #nv <na> null none nan(ind) 1.#ind 1.#qnan "
#define INFINITE_WORDS "inf infinity 1.#inf \u221e "

bool tl_is_among(tl_cell cell, const char *words) {
  for (const char *end; (end = strchr(words, ' ')); words = end + 1) {
    if ((size_t)(end - words) != cell.length) continue;
    size_t same = 0;
    for (; same < cell.length; same++) {
      char c = cell.text[same];
      if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != words[same]) break;
    }
    if (same == cell.length) return true;
  }
  return false;
}

bool tl_needs_apostrophe(const char *name, size_t length) {
  size_t first = 0;
  while (first < length && (name[first] == '\'' || name[first] == ' ')) first++;
  return first == length || strchr("=+-@\t\r\n", name[first]);
}

/* The ASCII character that the text starts with, or stands for. */
static char plain_character(const char *text, size_t left, size_t *length) {
  static const struct {
    char bytes[4], plain;
  } forms[] = {{"\u00a0", ' '}, {"\u202f", ' '},  {"\u2009", ' '},
               {"\u2212", '-'}, {"\u2019", '\''}, {"\t", ' '}};
  for (size_t i = 0; i < sizeof forms / sizeof *forms && (signed char)*text < ' '; i++) {
    *length = strlen(forms[i].bytes);
    if (*length <= left && memcmp(text, forms[i].bytes, *length) == 0) return forms[i].plain;
  }
  *length = 1;
  return *text;
}

typedef struct {
  size_t length;
  char text[LONGEST + TL_TABLE_PADDING];
} plain_text;

static void end_text(plain_text *plain, size_t length) {
  plain->length = length;
  memset(plain->text + length, 0, TL_TABLE_PADDING);
}

static bool make_plain(tl_cell cell, plain_text *plain) {
  if (cell.length > LONGEST || cell.is_broken) return false;
  size_t used = 0;
  for (size_t i = 0, length; i < cell.length; i += length) {
    plain->text[used] = plain_character(cell.text + i, cell.length - i, &length);
    used += used || plain->text[0] != ' ';
  }
  while (used && plain->text[used - 1] == ' ') used--;
  end_text(plain, used);
  return true;
}

static size_t count_digits(const char *text) {
  size_t count = 0;
  while (text[count] >= '0' && text[count] <= '9') count++;
  return count;
}

static size_t sign_length(const plain_text *plain) {
  return plain->text[0] == '-' || plain->text[0] == '+';
}

/* Takes the separators out of well-formed groups, as in 12,345,678, and India's 1,23,45,678. */
static bool ungroup(const plain_text *plain, char mark, plain_text *bare) {
  const char *first = plain->text + sign_length(plain);
  size_t digits = count_digits(first);
  const char *at = first + digits, separator = *at;
  if (!digits || digits > GROUP || *first == '0' || separator == mark) return false;
  if (separator != ',' && separator != '.' && separator != ' ' && separator != '\'') return false;
  char *end = mempcpy(bare->text, plain->text, (size_t)(at - plain->text));
  for (; *at == separator; at += 1 + digits) {
    digits = count_digits(at + 1);
    if (digits != GROUP && (digits != 2 || separator != ',')) return false;
    end = mempcpy(end, at + 1, digits);
  }
  end_text(bare, (size_t)(stpcpy(end, at) - bare->text));
  return digits == GROUP;
}

static tl_reading read_number(const plain_text *plain, char mark, tl_dtype dtype, void *element) {
  plain_text bare;
  if (ungroup(plain, mark, &bare)) plain = &bare;
  const char *at = plain->text;
  tl_reading reading = tl_read_decimal(&at, mark, dtype, element);
  return at == plain->text + plain->length ? reading : TL_READ_NO_NUMBER;
}

static bool is_missing(const plain_text *plain, const char *missing) {
  return !plain->length || (missing && strcmp(plain->text, missing) == 0);
}

static bool read_word(const plain_text *plain, double *value) {
  size_t sign = sign_length(plain);
  tl_cell word = {.text = plain->text + sign, .length = plain->length - sign};
  if (tl_is_among(word, MISSING_WORDS)) return true;
  *value = plain->text[0] == '-' ? -INFINITY : INFINITY;
  return tl_is_among(word, INFINITE_WORDS);
}

/* The marks of the commonest spellings, such as -12 and 1.25, or 0 for any other. */
static inline int simple_marks(tl_cell cell) {
  size_t first = cell.length && cell.text[0] == '-', point = 0;
  for (size_t i = first; i < cell.length; i++) {
    if (cell.text[i] >= '0' && cell.text[i] <= '9') continue;
    if (cell.text[i] != '.' || point || i == first) return 0;
    point = i;
  }
  if (cell.length == first || (point && point + 1 + GROUP == cell.length)) return 0;
  return point ? TL_WITH_POINT : TL_WITH_EITHER;
}

tl_spelling tl_spell(tl_cell cell, const char *missing) {
  int marks = missing || cell.length > LONGEST ? 0 : simple_marks(cell);
  if (marks) return (tl_spelling){TL_CELL_NUMBER, marks, marks == TL_WITH_POINT};
  plain_text plain;
  double value;
  if (!make_plain(cell, &plain)) return (tl_spelling){.kind = TL_CELL_TEXT};
  if (is_missing(&plain, missing))
    return (tl_spelling){.kind = plain.length ? TL_CELL_WORD : TL_CELL_EMPTY};
  tl_spelling number = {TL_CELL_NUMBER, 0, strpbrk(plain.text, ".,") != NULL};
  if (read_number(&plain, '.', TL_FLOAT64, &value) != TL_READ_NO_NUMBER)
    number.marks = number.has_mark ? TL_WITH_POINT : TL_WITH_EITHER;
  if (number.has_mark && read_number(&plain, ',', TL_FLOAT64, &value) != TL_READ_NO_NUMBER)
    number.marks |= TL_WITH_COMMA;
  if (number.marks) return number;
  return (tl_spelling){.kind = read_word(&plain, &value) ? TL_CELL_WORD : TL_CELL_TEXT};
}

tl_reading tl_read_cell(tl_cell cell, char mark, const char *missing, tl_dtype dtype,
                        void *element) {
  plain_text plain;
  double value = NAN;
  if (!make_plain(cell, &plain)) return TL_READ_NO_NUMBER;
  if (dtype == TL_BOOL && tl_is_among(cell, "true false ")) {
    tl_store_scalar(dtype, tl_boolean(cell.length == strlen("true")), element);
    return TL_READ_OK;
  }
  if (!is_missing(&plain, missing)) {
    tl_reading reading = read_number(&plain, mark, dtype, element);
    if (reading != TL_READ_NO_NUMBER || !read_word(&plain, &value)) return reading;
  }
  if (!tl_is_float(dtype)) return TL_READ_NO_FIT;
  tl_store_scalar(dtype, tl_real(value), element);
  return TL_READ_OK;
}
