/* The loops of one fold. folds.h includes this once for each, having defined:
 *   FOLD            its name
 *   TOTAL           the type of its running results
 *   IDENTITY        an element that changes no total
 *   COMBINE(a, b)   on two vectors of totals */
#define NAMED(suffix) JOIN(FOLD, _, suffix)
#define TOTALS NAMED(vector)
#define NONE ((TOTAL)(IDENTITY) - (TOTALS){0})
#define WIDTH (VECTOR_BYTES / sizeof(TOTAL))

typedef VECTOR_OF(TOTAL) TOTALS;

ALWAYS_INLINE TOTALS NAMED(read)(const element *from) {
  if (sizeof(TOTAL) == sizeof(element)) return (TOTALS)load_bytes(from);
  return (TOTALS)load_widened(from);
}

ALWAYS_INLINE TOTALS NAMED(read_first)(const element *from, size_t count) {
  element padded[LANES];
  store_bytes(padded, load_first_bytes(from, count * sizeof(element), (bytes)splat(IDENTITY)));
  return NAMED(read)(padded);
}

/* Narrow lanes move as whole words, and then within one, as few machines can shuffle them far. */
ALWAYS_INLINE TOTAL NAMED(across_lanes)(TOTALS totals) {
  typedef VECTOR_OF(uint32_t) words;
  words places = {0}; /* filled inside the next loop, it would be no constant */
  UNROLLED for (uint32_t place = 0; place < VECTOR_BYTES / 4; place++) places[place] = place;
  UNROLLED for (uint32_t gap = VECTOR_BYTES / 2; gap >= sizeof(TOTAL); gap /= 2) {
    words all = (words)totals;
    TOTALS others = (TOTALS)(gap < 4 ? all >> (8 * gap % 32) : PERMUTE(all, all, places ^ gap / 4));
    totals = COMBINE(totals, others);
  }
  return totals[0];
}

/* Four independent totals hide the latency of combining. */
ALWAYS_INLINE TOTAL NAMED(of_row)(TOTAL total, const element *row, size_t length, size_t lead) {
  TOTALS parts[4] = {NONE, NONE, NONE, NONE};
  parts[0][0] = total;
  size_t i = 0;
  for (; i + 4 * WIDTH <= length; i += 4 * WIDTH) {
    prefetch(row + i, lead, 4 * WIDTH);
    UNROLLED for (int k = 0; k < 4; k++) {
      parts[k] = COMBINE(parts[k], NAMED(read)(row + i + k * WIDTH));
    }
  }
  UNROLLED for (int k = 0; k < 3; k++) {
    if (i + WIDTH > length) break;
    parts[k] = COMBINE(parts[k], NAMED(read)(row + i));
    i += WIDTH;
  }
  if (i < length) parts[3] = COMBINE(parts[3], NAMED(read_first)(row + i, length - i));
  return NAMED(across_lanes)(COMBINE(COMBINE(parts[0], parts[1]), COMBINE(parts[2], parts[3])));
}

static inline void NAMED(each_row)(const tl_totals *totals, const tl_matrix *matrix) {
  TOTAL *values = totals->values;
  const element *row = matrix->data;
  size_t lead = lead_in(matrix);
  for (size_t i = 0, rows = matrix->rows; i < rows; i++, row += matrix->stride)
    values[i] = NAMED(of_row)(totals->count ? values[i] : IDENTITY, row, matrix->columns, lead);
}

/* Four vectors of columns, from the first-th on. `old` is NULL for new totals. */
ALWAYS_INLINE void NAMED(of_strip)(TOTAL *to, const TOTAL *old, tl_matrix matrix, size_t first) {
  const element *row = (const element *)matrix.data + first;
  TOTALS parts[4];
  UNROLLED for (int k = 0; k < 4; k++) parts[k] =
      old ? (TOTALS)load_bytes(old + first + k * WIDTH) : NONE;
  for (size_t i = 0; i < matrix.rows; i++, row += matrix.stride) {
    prefetch(row, lead_below(&matrix), 4 * WIDTH);
    UNROLLED for (int k = 0; k < 4; k++) parts[k] = COMBINE(parts[k], NAMED(read)(row + k * WIDTH));
  }
  UNROLLED for (int k = 0; k < 4; k++) store_bytes(to + k * WIDTH, (bytes)parts[k]);
}

ALWAYS_INLINE void NAMED(of_few_columns)(TOTAL *to, const TOTAL *old, tl_matrix matrix) {
  for (size_t first = 0; first < matrix.columns; first += WIDTH) {
    const element *row = (const element *)matrix.data + first;
    size_t count = SMALLER(matrix.columns - first, WIDTH);
    TOTALS part =
        old ? (TOTALS)load_first_bytes(old + first, count * sizeof(TOTAL), (bytes){0}) : NONE;
    for (size_t i = 0; i < matrix.rows; i++, row += matrix.stride)
      part = COMBINE(part, NAMED(read_first)(row, count));
    store_first_bytes(to + first, (bytes)part, count * sizeof(TOTAL));
  }
}

/* The last strip may overlap the one before, so it starts from the totals as they were. */
static inline void NAMED(each_column)(const tl_totals *totals, const tl_matrix *given) {
  tl_matrix matrix = *given;
  TOTAL *values = totals->values, *old = totals->count ? values : NULL, last[4 * WIDTH];
  if (matrix.columns < 4 * WIDTH) {
    NAMED(of_few_columns)(values, old, matrix);
    return;
  }
  size_t end = matrix.columns - 4 * WIDTH;
  NAMED(of_strip)(last, old, matrix, end);
  for (size_t first = 0; first < end; first += 4 * WIDTH)
    NAMED(of_strip)(values + first, old, matrix, first);
  memcpy(values + end, last, sizeof last);
}

#undef NAMED
#undef TOTALS
#undef NONE
#undef WIDTH
#undef FOLD
#undef IDENTITY
#undef COMBINE
