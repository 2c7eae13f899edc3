/* Einstein's notation. A letter is its own label, and the axes under "..." are labelled 0, 1 and so
 * on from the last. Each factor is first rid of the axes that are its business alone. */
#include "ops/contract.h"
#include "ops/layout.h"
#include "ops/matmul.h"

#include <math.h>
#include <string.h>

enum { LABELS = 128 };

typedef struct {
  int count;
  tl_factor factors[TL_MAX_FACTORS];
  tl_tensor *owned[TL_MAX_FACTORS];
  tl_labels output;
  int64_t lengths[LABELS];
  int uses[LABELS];
  int spread; /* the most axes under any "..." */
  tl_dtype dtype;
} expression;

static bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

/* One term as it is written. `ellipsis` is the place of that among the letters, or -1. */
typedef struct {
  tl_labels letters;
  int ellipsis;
} term;

static tl_status read_term(const char **at, term *read) {
  *read = (term){.ellipsis = -1};
  for (; **at && **at != ',' && strncmp(*at, "->", 2) != 0; ++*at) {
    if (strncmp(*at, "...", 3) == 0 && read->ellipsis < 0) {
      read->ellipsis = read->letters.count;
      *at += 2;
    } else if (is_letter(**at) && read->letters.count < TL_MAX_AXES) {
      read->letters.of[read->letters.count++] = (uint8_t) * *at;
    } else if (**at != ' ') {
      return tl_invalid("cannot read the subscripts from '%.20s' on; a term has up to %d letters "
                        "and one '...'",
                        *at, TL_MAX_AXES);
    }
  }
  return TL_OK;
}

static tl_status spell_out(const term *read, int spread, tl_labels *labels) {
  if (read->letters.count + spread > TL_MAX_AXES)
    return tl_invalid("the result would have more than the limit of %d axes", TL_MAX_AXES);
  labels->count = 0;
  for (int i = 0; i <= read->letters.count; i++) {
    while (i == read->ellipsis && spread) labels->of[labels->count++] = (uint8_t)--spread;
    if (i < read->letters.count) labels->of[labels->count++] = read->letters.of[i];
  }
  return TL_OK;
}

static tl_status clash(int label, int64_t length, int64_t other) {
  return tl_invalid("the subscript '%s' has the lengths %" PRId64 " and %" PRId64,
                    label < TL_MAX_AXES ? "..." : (char[]){(char)label, 0}, length, other);
}

static tl_status label_factor(expression *e, const term *read, tl_factor *factor) {
  const tl_tensor *tensor = factor->tensor;
  int spread = tensor->ndim - read->letters.count;
  if (spread < 0 || (spread > 0 && read->ellipsis < 0))
    return tl_invalid("the term '%.*s' does not fit the shape %s", read->letters.count,
                      (const char *)read->letters.of, tl_shape_text(tensor).text);
  if (spread > e->spread) e->spread = spread;
  TL_TRY(spell_out(read, spread, &factor->labels));
  for (int axis = 0; axis < tensor->ndim; axis++) {
    int label = factor->labels.of[axis];
    int64_t *known = &e->lengths[label], length = tensor->lengths[axis];
    if (!e->uses[label]++ || *known == 1) *known = length;
    if (length != *known && length != 1) return clash(label, *known, length);
  }
  return TL_OK;
}

/* Without an arrow, it is "..." and then the letters that come once, in the alphabet's order. */
static tl_status read_output(expression *e, const char *at) {
  term read = {0};
  for (int label = 'A'; !*at && label < LABELS; label++) {
    if (e->uses[label] != 1) continue;
    if (read.letters.count < TL_MAX_AXES) read.letters.of[read.letters.count] = (uint8_t)label;
    read.letters.count++;
  }
  if (*at) {
    at += strlen("->");
    TL_TRY(read_term(&at, &read));
    if (*at) return tl_invalid("only one term can follow '->'");
  }
  if (e->spread && read.ellipsis < 0) return tl_invalid("the result needs a '...' too");
  TL_TRY(spell_out(&read, e->spread, &e->output));
  for (int i = 0; i < read.letters.count; i++) {
    int label = read.letters.of[i];
    if (!e->uses[label] || memchr(read.letters.of, label, (size_t)i))
      return tl_invalid("the result's subscript '%c' %s", label,
                        e->uses[label] ? "comes twice" : "is on no tensor");
  }
  return TL_OK;
}

static tl_status parse(expression *e, const char *at) {
  int terms = 0;
  for (term read;; at++) {
    TL_TRY(read_term(&at, &read));
    if (terms < e->count) TL_TRY(label_factor(e, &read, &e->factors[terms]));
    if (++terms > e->count || *at != ',') break;
  }
  if (terms == e->count) return read_output(e, at);
  return tl_invalid("the subscripts have %s terms than the %d tensors given",
                    terms < e->count ? "fewer" : "more", e->count);
}

static void replace(expression *e, int index, tl_tensor *made, const tl_labels *labels) {
  tl_release(e->owned[index]);
  e->owned[index] = made;
  e->factors[index] = (tl_factor){made, *labels};
}

/* Takes the diagonal of axes with one label, and drops those that are broadcast. */
static tl_status simplify_axes(expression *e, int index) {
  const tl_factor *factor = &e->factors[index];
  const tl_tensor *tensor = factor->tensor;
  tl_labels labels = {0};
  tl_layout layout;
  tl_tensor *view;
  tl_start_layout(tensor, &layout);
  for (int axis = 0; axis < tensor->ndim; axis++) {
    int label = factor->labels.of[axis];
    const uint8_t *first = memchr(factor->labels.of, label, (size_t)tensor->ndim);
    int64_t length = tensor->lengths[axis], other = tensor->lengths[first - factor->labels.of];
    if (length != other) return clash(label, other, length);
    if (length != e->lengths[label]) continue;
    const uint8_t *seen = memchr(labels.of, label, (size_t)labels.count);
    if (seen) {
      layout.strides[seen - labels.of] += length > 1 ? tl_strides_of(tensor)[axis] : 0;
    } else {
      labels.of[labels.count++] = (uint8_t)label;
      tl_keep_axis(&layout, tensor, axis);
    }
  }
  if (labels.count == tensor->ndim) return TL_OK;
  TL_TRY(tl_view(tensor, &layout, &view));
  replace(e, index, view, &labels);
  return TL_OK;
}

/* The labels that the result needs, or any factor but these two. */
static tl_label_set needed_beyond(const expression *e, int a, int b) {
  tl_label_set needed = tl_set_of(&e->output);
  for (int i = 0; i < e->count; i++)
    if (i != a && i != b) needed |= tl_set_of(&e->factors[i].labels);
  return needed;
}

/* Casts a factor to the dtype of the sums, and sums over the labels that nothing else has. */
static tl_status sum_own_axes(expression *e, int index) {
  const tl_factor *factor = &e->factors[index];
  tl_label_set needed = needed_beyond(e, index, index);
  tl_dtype dtype = tl_working_dtype(e->dtype);
  tl_labels labels = {0};
  tl_over over = {0};
  for (int axis = 0; axis < factor->labels.count; axis++) {
    if (needed & tl_only(factor->labels.of[axis]))
      labels.of[labels.count++] = factor->labels.of[axis];
    else
      over.axes |= (tl_axes)1 << axis;
  }
  if (!over.axes && factor->tensor->dtype == dtype) return TL_OK;
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand values = tl_cast_step(r, tl_of(factor->tensor), dtype);
  if (over.axes) values = tl_cast_step(r, tl_reduce_step(r, TL_SUM, values, over), dtype);
  tl_tensor *made;
  TL_TRY(tl_finish(r, values, &made));
  replace(e, index, made, &labels);
  return TL_OK;
}

static double size_of(const expression *e, const tl_factor *factor, tl_label_set counted) {
  double size = 1;
  for (int axis = 0; axis < factor->labels.count; axis++)
    if (counted & tl_only(factor->labels.of[axis]))
      size *= (double)e->lengths[factor->labels.of[axis]];
  return size;
}

/* What a pair's product would add to the elements held, and its multiplications at a discount. */
static double cost_of(const expression *e, int a, int b) {
  const tl_factor *first = &e->factors[a], *second = &e->factors[b];
  tl_label_set kept = needed_beyond(e, a, b), fresh = ~tl_set_of(&first->labels);
  double own = (double)first->tensor->size;
  return size_of(e, first, kept) * size_of(e, second, kept & fresh) - own -
         (double)second->tensor->size + own * size_of(e, second, fresh) / 16;
}

static tl_status contract_best_pair(expression *e) {
  int a = 0, b = 1;
  double least = INFINITY;
  for (int i = 0; i < e->count && e->count > 2; i++) {
    for (int j = i + 1; j < e->count; j++) {
      double cost = cost_of(e, i, j);
      if (cost >= least) continue;
      least = cost;
      a = i;
      b = j;
    }
  }
  tl_labels labels;
  tl_tensor *made;
  TL_TRY(tl_contract(&e->factors[a], &e->factors[b], needed_beyond(e, a, b), &labels, &made));
  replace(e, a, made, &labels);
  tl_release(e->owned[b]);
  e->factors[b] = e->factors[--e->count];
  e->owned[b] = e->owned[e->count];
  return TL_OK;
}

static tl_status evaluate(expression *e, const tl_tensor *first, tl_tensor **result) {
  for (int i = 0; i < e->count; i++) TL_TRY(simplify_axes(e, i));
  for (int i = 0; i < e->count; i++) TL_TRY(sum_own_axes(e, i));
  while (e->count > 1) TL_TRY(contract_best_pair(e));
  tl_tensor *view;
  TL_TRY(tl_arrange_factor(&e->factors[0], &e->output, &view));
  if (view->dtype == e->dtype && view->storage != first->storage)
    return tl_hand_over(TL_OK, view, result);
  tl_status status = tl_astype(view, e->dtype, result);
  tl_release(view);
  return status;
}

tl_status tl_einsum(const char *subscripts, const tl_tensor *const *factors, int count,
                    tl_tensor **result) {
  if (count < 1 || count > TL_MAX_FACTORS)
    return tl_invalid("takes 1 to %d tensors, got %d", TL_MAX_FACTORS, count);
  expression e = {count, .dtype = TL_BOOL};
  for (int i = 0; i < count; i++) {
    tl_dtype pair;
    e.factors[i].tensor = factors[i];
    TL_TRY(tl_product_dtype(factors[0], factors[i], &pair));
    TL_TRY(tl_promote(e.dtype, factors[i]->dtype, &e.dtype));
  }
  if (e.dtype == TL_BOOL) e.dtype = TL_INT64;
  TL_TRY(parse(&e, subscripts));
  tl_status status = evaluate(&e, factors[0], result);
  for (int i = 0; i < e.count; i++) tl_release(e.owned[i]);
  return status;
}
