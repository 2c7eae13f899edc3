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

static void NAMED(each_row)(const tl_totals *totals, const void *matrix, size_t rows,
                            size_t columns) {
  TOTAL *values = totals->values;
  for (size_t row = 0; row < rows; row++)
    values[row] = NAMED(of_row)(values[row], (const element *)matrix + row * columns, columns);
}

static void NAMED(each_column)(const tl_totals *totals, const void *matrix, size_t rows,
                               size_t columns) {
  const element *top = matrix;
  TOTAL *values = totals->values;
  size_t i = 0;
  for (; i + 4 * WIDTH <= columns; i += 4 * WIDTH) {
    TOTALS parts[4];
    UNROLLED for (int k = 0; k < 4; k++) parts[k] = (TOTALS)load_bytes(values + i + k * WIDTH);
    for (size_t row = 0; row < rows; row++) {
      UNROLLED for (int k = 0; k < 4; k++) {
        parts[k] = COMBINE(parts[k], NAMED(read)(top + row * columns + i + k * WIDTH));
      }
    }
    UNROLLED for (int k = 0; k < 4; k++) store_bytes(values + i + k * WIDTH, (bytes)parts[k]);
  }
  for (; i < columns; i += WIDTH) {
    size_t count = columns - i < WIDTH ? columns - i : WIDTH;
    TOTALS part = (TOTALS)load_first_bytes(values + i, count * sizeof(TOTAL), (bytes){0});
    for (size_t row = 0; row < rows; row++)
      part = COMBINE(part, NAMED(read_first)(top + row * columns + i, count));
    store_first_bytes(values + i, (bytes)part, count * sizeof(TOTAL));
  }
}

#undef NAMED
#undef TOTALS
#undef WIDTH
#undef FOLD
#undef IDENTITY
#undef COMBINE
