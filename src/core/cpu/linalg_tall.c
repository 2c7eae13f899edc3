/* QR and the SVD of a tall, narrow matrix. Each stretch of rows gets a QR of its own, the method
 * runs on the stack of their triangles, and each stretch's Q is multiplied by its square of the
 * stack's factor. So the scratch stays in the cache, and no sum is long enough to lose digits. */
#include "base/local.h"
#include "cpu/linalg.h"

enum { MOST_COLUMNS = 64, LEAST_ROWS = 256, ROWS_PER_COLUMN = 16, LEAST_STRETCHES = 4 };

/* Every panel here is upright, whichever way the desk's are. */
typedef struct {
  const tl_algebra *algebra;
  int64_t count, length; /* of stretches; the last also takes the rows left over */
  tl_panel a, factor;
  tl_panel stack, stack_factor;
  tl_panel r, q; /* for one stretch */
  tl_reflections reflections;
  tl_reflection_scratch scratch;
} stretches;

static tl_panel turned(tl_panel a, bool is_transposed) {
  return is_transposed ? tl_panel_transposed(a) : a;
}

static int64_t stretch_length(tl_panel a) {
  return tl_max(ROWS_PER_COLUMN * a.columns, LEAST_ROWS);
}

bool tl_suits_stretches(const tl_desk *desk, int factor, bool is_transposed) {
  tl_panel a = turned(desk->a, is_transposed);
  return a.columns <= MOST_COLUMNS && a.rows >= LEAST_STRETCHES * stretch_length(a) &&
         turned(desk->results[factor], is_transposed).columns <= a.columns;
}

static tl_panel stretch_of(const stretches *s, tl_panel whole, int64_t i) {
  return tl_panel_rows(whole, i * s->length, i + 1 < s->count ? (i + 1) * s->length : whole.rows);
}

static tl_panel square_of(tl_panel stack, int64_t i) {
  return tl_panel_rows(stack, i * stack.columns, (i + 1) * stack.columns);
}

static void store_stretch(const stretches *s, tl_panel to, tl_panel from) {
  bool is_transposed = to.across != from.across;
  tl_store_panel(s->algebra, turned(to, is_transposed), turned(from, is_transposed));
}

static void factor_stretch(const stretches *s, int64_t i) {
  tl_panel rows = stretch_of(s, s->a, i), triangle = tl_panel_rows(s->r, 0, rows.columns);
  tl_panel r = tl_panel_rows(s->r, 0, rows.rows), q = tl_panel_rows(s->q, 0, rows.rows);
  tl_load_panel(s->algebra, r, rows);
  tl_factor_qr(s->algebra, r, &s->reflections, &s->scratch);
  tl_clear_below_diagonal(triangle);
  tl_load_panel(s->algebra, square_of(s->stack, i), triangle);
  if (!s->factor.data) return;
  tl_form_q(s->algebra, &s->reflections, q, &s->scratch);
  store_stretch(s, stretch_of(s, s->factor, i), q);
}

static void finish_stretch(const stretches *s, int64_t i) {
  tl_panel rows = stretch_of(s, s->factor, i), product = tl_panel_rows(s->q, 0, rows.rows);
  tl_panel negated = tl_panel_rows(s->r, 0, rows.columns);
  tl_load_panel(s->algebra, negated, square_of(s->stack_factor, i));
  for (int64_t j = 0; j < negated.rows; j++)
    for (int64_t k = 0; k < negated.columns; k++)
      tl_panel_set(&negated, j, k, -tl_panel_get(&negated, j, k));
  tl_clear_panel(product);
  s->algebra->kernels->subtract_product(&product, &rows, &negated);
  store_stretch(s, rows, product);
}

static void take_stretches(tl_desk *desk, bool is_transposed, stretches *s) {
  int64_t n = s->a.columns;
  s->length = stretch_length(s->a);
  s->count = s->a.rows / s->length;
  int64_t longest = s->length + s->a.rows % s->length, stacked = s->count * n;
  s->r = tl_desk_panel(desk, longest, n);
  s->reflections = tl_desk_reflections(desk, n, longest);
  s->scratch = tl_desk_reflection_scratch(desk, n, n);
  s->stack = tl_desk_panel(desk, stacked, n);
  if (!s->factor.data) return;
  s->q = tl_desk_panel(desk, longest, n);
  s->stack_factor = is_transposed ? tl_panel_transposed(tl_desk_panel(desk, n, stacked))
                                  : tl_desk_panel(desk, stacked, n);
}

static void for_each_stretch(const stretches *s, void step(const stretches *, int64_t)) {
  for (int64_t i = 0; i < s->count && !tl_is_raised(s->algebra->interrupt_flag); i++) step(s, i);
}

tl_verdict tl_in_stretches(tl_desk *desk, tl_verdict method(tl_desk *), int factor,
                           bool is_transposed) {
  stretches s = {&desk->algebra, .a = turned(desk->a, is_transposed),
                 .factor = turned(desk->results[factor], is_transposed)};
  take_stretches(desk, is_transposed, &s);
  tl_desk shorter = *desk;
  shorter.a = turned(s.stack, is_transposed);
  shorter.results[factor] = turned(s.stack_factor, is_transposed);
  if (!desk->memory) {
    shorter.results[factor].data = s.factor.data; /* which only says whether it is wanted */
    method(&shorter);
    desk->used = shorter.used;
    return TL_SOLVED;
  }
  for_each_stretch(&s, factor_stretch);
  if (tl_is_raised(desk->algebra.interrupt_flag)) return TL_SOLVED;
  tl_verdict verdict = method(&shorter);
  if (!verdict && s.factor.data) for_each_stretch(&s, finish_stretch);
  return verdict;
}
