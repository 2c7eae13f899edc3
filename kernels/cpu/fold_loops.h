/* The loops of one fold. folds.h includes this once for each, having defined:
 *   FOLD            its name
 *   TOTAL           the type of its running results
 *   IDENTITY        an element that changes no total
 *   COMBINE(a, b)   on two vectors of totals */
#define NAMED(suffix) JOIN(FOLD, _, suffix)
#define TOTALS NAMED(vector)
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

ALWAYS_INLINE TOTAL NAMED(across_lanes)(TOTALS totals) {
  typedef VECTOR_OF(TOTAL_INDEX) indices;
  UNROLLED for (int gap = WIDTH / 2; gap > 0; gap /= 2) {
    indices partners;
    UNROLLED for (int lane = 0; lane < (int)WIDTH; lane++) partners[lane] = lane ^ gap;
    TOTALS others = PERMUTE(totals, totals, partners);
    totals = COMBINE(totals, others);
  }
  return totals[0];
}

/* Four independent totals hide the latency of combining. */
ALWAYS_INLINE TOTAL NAMED(of_row)(TOTAL total, const element *row, size_t length) {
  TOTALS none = (TOTAL)(IDENTITY) - (TOTALS){0}, parts[4] = {none, none, none, none};
  parts[0][0] = total;
  size_t i = 0;
  for (; i + 4 * WIDTH <= length; i += 4 * WIDTH) {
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

static void NAMED(start)(void *values, size_t count) {
  TOTAL *totals = values;
  VECTORISED for (size_t i = 0; i < count; i++) totals[i] = IDENTITY;
}

static void NAMED(each_row)(const tl_totals *totals, const tl_matrix *matrix) {
  TOTAL *values = totals->values;
  const element *row = matrix->data;
  for (size_t i = 0, rows = matrix->rows; i < rows; i++, row += matrix->stride)
    values[i] = NAMED(of_row)(values[i], row, matrix->columns);
}

/* Four vectors of columns, from the first-th on. */
ALWAYS_INLINE void NAMED(of_strip)(TOTAL *to, const TOTAL *values, tl_matrix matrix, size_t first) {
  const element *row = (const element *)matrix.data + first;
  TOTALS parts[4];
  UNROLLED for (int k = 0; k < 4; k++) parts[k] = (TOTALS)load_bytes(values + first + k * WIDTH);
  for (size_t i = 0; i < matrix.rows; i++, row += matrix.stride) {
    UNROLLED for (int k = 0; k < 4; k++) parts[k] = COMBINE(parts[k], NAMED(read)(row + k * WIDTH));
  }
  UNROLLED for (int k = 0; k < 4; k++) store_bytes(to + k * WIDTH, (bytes)parts[k]);
}

ALWAYS_INLINE void NAMED(of_few_columns)(TOTAL *values, tl_matrix matrix) {
  for (size_t first = 0; first < matrix.columns; first += WIDTH) {
    const element *row = (const element *)matrix.data + first;
    size_t count = SMALLER(matrix.columns - first, WIDTH);
    TOTALS part = (TOTALS)load_first_bytes(values + first, count * sizeof(TOTAL), (bytes){0});
    for (size_t i = 0; i < matrix.rows; i++, row += matrix.stride)
      part = COMBINE(part, NAMED(read_first)(row, count));
    store_first_bytes(values + first, (bytes)part, count * sizeof(TOTAL));
  }
}

/* The last strip may overlap the one before, so it starts from the totals as they were. */
static void NAMED(each_column)(const tl_totals *totals, const tl_matrix *given) {
  tl_matrix matrix = *given;
  TOTAL *values = totals->values, last[4 * WIDTH];
  if (matrix.columns < 4 * WIDTH) {
    NAMED(of_few_columns)(values, matrix);
    return;
  }
  size_t end = matrix.columns - 4 * WIDTH;
  NAMED(of_strip)(last, values, matrix, end);
  for (size_t first = 0; first < end; first += 4 * WIDTH)
    NAMED(of_strip)(values + first, values, matrix, first);
  memcpy(values + end, last, sizeof last);
}

#undef NAMED
#undef TOTALS
#undef WIDTH
#undef FOLD
#undef IDENTITY
#undef COMBINE
