/* Householder reflections, with LAPACK's signs, and the reductions made of them. A reduction reads
 * the matrix once for each column: the pass that applies one reflection gathers the sums for the
 * next. */
#ifndef TL_CPU_LINALG_REFLECTION_H
#define TL_CPU_LINALG_REFLECTION_H

#include "kernels/cpu/linalg/rows.h"

enum { GROUP = SMALLER((int)TL_SPARE_ROWS, (int)LANES) };

ALWAYS_INLINE bool is_raised(const int *flag) {
  return flag && __atomic_load_n(flag, __ATOMIC_RELAXED);
}

static double largest_in(const element *values, int64_t count) {
  unsigned_element largest = 0;
  VECTORISED for (int64_t i = 0; i < count; i++) {
    unsigned_element size = size_rank(values[i]);
    largest = size > largest ? size : largest;
  }
  element value;
  largest >>= 1;
  memcpy(&value, &largest, sizeof value);
  return value;
}

/* The power of two that brings a finite magnitude near 1, and whose inverse is a normal number. */
static int exponent_of(double magnitude) {
  int exponent, most = LIMIT(MAX_EXP) - 2;
  frexp(magnitude, &exponent);
  return exponent < -most ? -most : SMALLER(exponent, most);
}

static void multiply(element *values, int64_t count, double factor) {
  VECTORISED for (int64_t i = 0; i < count; i++) values[i] = (element)(values[i] * factor);
}

static bool normalise(const tl_panel *a, int *exponent) {
  double largest = 0;
  for (int64_t i = 0; i < a->rows; i++) {
    double size = largest_in(row_of(a, i), a->columns);
    if (!isfinite(size)) return false;
    largest = size > largest ? size : largest;
  }
  *exponent = largest > 0x1p-8 && largest < 0x1p24 ? 0 : exponent_of(largest);
  for (int64_t i = 0; *exponent && i < a->rows; i++)
    multiply(row_of(a, i), a->columns, ldexp(1, -*exponent));
  return true;
}

static double sum_of_squares(const element *values, int64_t count) {
  enum { WAYS = 16 };
  double sums[WAYS] = {0}, total = 0;
  int64_t i = 0;
  for (; i + WAYS <= count; i += WAYS) {
    VECTORISED for (int j = 0; j < WAYS; j++) sums[j] += (double)values[i + j] * values[i + j];
  }
  for (int j = 0; i && j < WAYS; j++) total += sums[j];
  for (; i < count; i++) total += (double)values[i] * values[i];
  return total;
}

/* Replaces x by the vector that reflects it onto its first axis, and returns where it lands. No
 * reflection is made of an x whose length is below `least`. */
static double make_reflection(element *x, int64_t count, double least, double *scale) {
  double head = x[0], tail = sum_of_squares(x + 1, count - 1), unit = 1;
  if (head * head + tail < 0x1p-800 || head * head + tail > 0x1p800) {
    double largest = largest_in(x, count);
    unit = isfinite(largest) ? ldexp(1, exponent_of(largest)) : 1;
    multiply(x, count, 1 / unit);
    head = x[0];
    tail = sum_of_squares(x + 1, count - 1);
  }
  double image = -copysign(sqrt(head * head + tail), head);
  if (tail == 0 || fabs(image) * unit < least) {
    memset(x, 0, (size_t)count * sizeof *x);
    *scale = 0;
    return head * unit;
  }
  multiply(x + 1, count - 1, 1 / (head - image));
  x[0] = 1;
  *scale = (image - head) / image;
  return image * unit;
}

static void triangulate(const tl_panel *matrix, int64_t first, const tl_reflections *reflections) {
  tl_panel a = *matrix;
  int64_t end = SMALLER(first + LANES, reflections->vectors.rows);
  for (int64_t i = first; i < a.rows; i++)
    row_of(&reflections->vectors, first)[i] = row_of(&a, i)[first];
  for (int64_t k = first; k < end; k++) {
    element *v = row_of(&reflections->vectors, k), *next = row_of(&reflections->vectors, k + 1);
    double image = make_reflection(v + k, a.rows - k, 0, &reflections->scales[k]);
    vector even = {0}, odd = {0};
    for (int64_t i = k; i < a.rows; i += 2) {
      even = plus_product(even, splat(v[i]), load(row_of(&a, i) + first));
      if (i + 1 < a.rows) odd = plus_product(odd, splat(v[i + 1]), load(row_of(&a, i + 1) + first));
    }
    vector sums = (even + odd) * (element)reflections->scales[k];
    for (int64_t i = k; i < a.rows; i++) {
      element *row = row_of(&a, i);
      store(row + first, less_product(load(row + first), splat(v[i]), sums));
      if (i > k && k + 1 < end) next[i] = row[k + 1];
    }
    row_of(&a, k)[k] = (element)image;
  }
}

static element dot(const element *a, const element *b, int64_t first, int64_t end) {
  vector total = {0};
  for (int64_t j = vector_start(first); j < end; j += LANES)
    total = plus_product(total, load(a + j), load(b + j));
  return sum_of_lanes(total);
}

/* out = a * x + b * y from `first` on, and 0 in the rest of that vector. */
static void combine(element *out, double a, const element *x, double b, const element *y,
                    int64_t first, int64_t end) {
  for (int64_t j = vector_start(first); j < end; j += LANES) {
    vector sum = plus_product(load(x + j) * (element)a, splat((element)b), load(y + j));
    mask is_wanted = lane_numbers() >= (signed_element)(first > j ? first - j : 0);
    store(out + j, choose(is_wanted, sum, splat(0)));
  }
}

/* For a group of rows: a -= v w' + w v', then sums += a next. The squares on the diagonal are kept
 * whole, and elements to the right of them count for their mirror images too. */
ALWAYS_INLINE void sweep_symmetric(const tl_panel *a, int64_t top, const element *v,
                                   const element *w, const element *next, element *sums) {
  vector across[GROUP], own_v[GROUP], own_w[GROUP], own_next[GROUP];
  UNROLLED for (int i = 0; i < GROUP; i++) {
    across[i] = splat(0);
    own_v[i] = splat(v[top + i]), own_w[i] = splat(w[top + i]), own_next[i] = splat(next[top + i]);
  }
  for (int64_t j = vector_start(top); j < a->columns; j += LANES) {
    vector down = load(sums + j), at_v = load(v + j), at_w = load(w + j);
    vector at_next = j > top ? load(next + j) : splat(0);
    UNROLLED for (int i = 0; i < GROUP; i++) {
      element *place = row_of(a, top + i) + j;
      vector value = less_product(less_product(load(place), own_v[i], at_w), own_w[i], at_v);
      store(place, value);
      down = plus_product(down, own_next[i], value);
      across[i] = plus_product(across[i], at_next, value);
    }
    store(sums + j, down);
  }
  if (vector_start(top) + LANES >= a->columns) return;
  UNROLLED for (int i = 0; i < GROUP; i++) sums[top + i] += sum_of_lanes(across[i]);
}

static void tridiagonalise(const tl_panel *matrix, tl_bands bands,
                           const tl_reflections *reflections, const tl_panel *scratch,
                           const int *interrupt_flag) {
  tl_panel a = *matrix;
  int64_t n = a.rows;
  element *v = row_of(scratch, 0), *w = row_of(scratch, 1), *sums = row_of(scratch, 2);
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = vector_start(i); j < i; j++) row_of(&a, i)[j] = row_of(&a, j)[i];
  for (int64_t k = 0; k < n && !is_raised(interrupt_flag); k++) {
    bands.diagonal[k] = row_of(&a, k)[k] - 2 * v[k] * w[k];
    if (k == n - 1) break;
    element *next = row_of(&reflections->vectors, k);
    combine(next, 1, row_of(&a, k), -v[k], w, k + 1, n);
    combine(next, 1, next, -w[k], v, k + 1, n);
    bands.beside[k] = make_reflection(next + k + 1, n - k - 1, 0, &reflections->scales[k]);
    for (int64_t j = vector_start(k + 1); j < n; j += LANES) store(sums + j, splat(0));
    for (int64_t top = (k + 1) / GROUP * GROUP; top < n; top += GROUP)
      sweep_symmetric(&a, top, v, w, next, sums);
    double scale = reflections->scales[k];
    v = next;
    combine(w, scale, sums, -scale * scale / 2 * dot(sums, v, k + 1, n), v, k + 1, n);
  }
}

/* A step of bidiagonalisation: a -= u y' from the left, and then a reflection in v from the right.
 * The first column that is left goes to `next`, and its products with the others to `sums`. */
typedef struct {
  const element *u, *v;
  element *y, *next, *sums;
  element right_scale, y_dot_v;
  int64_t column;
} two_sided_step;

ALWAYS_INLINE void sweep_both_sides(const tl_panel *a, int64_t top, const two_sided_step *s) {
  vector own_u[GROUP], own_x[GROUP], own_next[GROUP];
  int64_t first = vector_start(s->column);
  UNROLLED for (int i = 0; i < GROUP; i++) own_x[i] = splat(0);
  for (int64_t j = first; j < a->columns; j += LANES) {
    UNROLLED for (int i = 0; i < GROUP; i++) own_x[i] =
        plus_product(own_x[i], load(s->v + j), load(row_of(a, top + i) + j));
  }
  UNROLLED for (int i = 0; i < GROUP; i++) {
    element u = s->u[top + i], x = s->right_scale * (sum_of_lanes(own_x[i]) - u * s->y_dot_v);
    element next = row_of(a, top + i)[s->column] - u * s->y[s->column] - x * s->v[s->column];
    s->next[top + i] = next;
    own_u[i] = splat(u), own_x[i] = splat(x), own_next[i] = splat(next);
  }
  for (int64_t j = first; j < a->columns; j += LANES) {
    vector down = load(s->sums + j), at_y = load(s->y + j), at_v = load(s->v + j);
    UNROLLED for (int i = 0; i < GROUP; i++) {
      element *place = row_of(a, top + i) + j;
      vector value = less_product(less_product(load(place), own_u[i], at_y), own_x[i], at_v);
      store(place, value);
      down = plus_product(down, own_next[i], value);
    }
    store(s->sums + j, down);
  }
}

/* The sums are of a column that is not yet scaled, so one short enough for them to underflow is
 * taken as zeros. That is far below the rounding of a normalised matrix. */
static void bidiagonalise(const tl_panel *matrix, tl_bands bands, const tl_reflections *left,
                          const tl_reflections *right, const tl_panel *scratch,
                          const int *interrupt_flag) {
  const double least = LIMIT(MIN) / LIMIT(EPSILON) / LIMIT(EPSILON);
  tl_panel a = *matrix;
  int64_t n = a.columns;
  element *zeros = row_of(scratch, 0);
  two_sided_step s = {.u = zeros, .v = zeros, .y = row_of(scratch, 1), .sums = row_of(scratch, 2)};
  for (int64_t k = 0; k < n && !is_raised(interrupt_flag); k++) {
    s.column = k;
    s.next = row_of(&left->vectors, k);
    for (int64_t j = vector_start(k); j < n; j += LANES) store(s.sums + j, splat(0));
    for (int64_t top = k; top < a.rows; top += GROUP) sweep_both_sides(&a, top, &s);
    double image = make_reflection(s.next + k, a.rows - k, least, &left->scales[k]);
    bands.diagonal[k] = image;
    if (k == n - 1) break;
    bool reflects = left->scales[k] != 0;
    element *v = row_of(&right->vectors, k);
    combine(s.y, reflects ? -1 / image : 0, s.sums, reflects, row_of(&a, k), k + 1, n);
    combine(v, 1, row_of(&a, k), -1, s.y, k + 1, n);
    bands.beside[k] = make_reflection(v + k + 1, n - k - 1, 0, &right->scales[k]);
    s.u = s.next;
    s.v = v;
    s.right_scale = (element)right->scales[k];
    s.y_dot_v = dot(s.y, v, k + 1, n);
  }
}

#endif
