/* Keys with tensors among them. The plain keys make a view, in which the tensors' axes stay whole.
 * Masks become positions, and several tensors of positions become one of offsets. */
#include "base/numbers.h"
#include "ops/checks.h"
#include "ops/lookup.h"
#include "tensor/geometry.h"

enum { MAX_KEYS = 3 * TL_MAX_AXES + 1, SPARSE_WRITE = 16 };

/* A tensor in a key. */
typedef struct {
  const tl_tensor *tensor;
  int axis, view_axis; /* the first that it takes */
} picker;

typedef struct {
  const tl_tensor *base;
  tl_tensor *view;
  int origin, picker_count, owned_count;
  int place;     /* the axis of the view before which the tensors' axes go */
  tl_axes taken; /* of the view, by the tensors */
  picker pickers[TL_MAX_AXES];
  tl_tensor *owned[2 * TL_MAX_AXES + 1];
} selection;

static bool is_mask(const tl_tensor *tensor) { return tensor->dtype == TL_BOOL; }

static tl_status own(selection *chosen, tl_status status) {
  chosen->owned_count += !status;
  return status;
}

static tl_tensor **next_owned(selection *chosen) { return &chosen->owned[chosen->owned_count]; }

static tl_status forget(selection *chosen, tl_status status) {
  while (chosen->owned_count) tl_release(chosen->owned[--chosen->owned_count]);
  tl_release(chosen->view);
  return status;
}

static tl_status check_picker(const selection *chosen, const tl_tensor *tensor, int axis) {
  const tl_tensor *base = chosen->base;
  if (chosen->picker_count == TL_MAX_AXES)
    return tl_invalid("a key can have at most %d tensors", TL_MAX_AXES);
  if (tl_is_float(tensor->dtype))
    return tl_invalid("a tensor in a key must be of bool or integers, not %s",
                      tl_dtype_name(tensor->dtype));
  TL_TRY(tl_check_devices(base, tensor));
  if (!is_mask(tensor)) return tl_check_axis(axis, base->ndim);
  bool fits = axis + tensor->ndim <= base->ndim;
  for (int i = 0; i < tensor->ndim && fits; i++)
    fits = tensor->lengths[i] == base->lengths[axis + i];
  if (fits) return TL_OK;
  return tl_invalid("a mask of the shape %s does not match %s from axis %d on",
                    tl_shape_text(tensor).text, tl_shape_text(base).text, axis + chosen->origin);
}

static int find_place(const tl_index *index) {
  int place = 0, first = -1, last = -1, count = 0;
  for (int i = 0; i < index->count; i++) {
    if (!index->tensors[i] && index->keys[i].kind != TL_KEY_POSITION) {
      place += first < 0;
      continue;
    }
    if (first < 0) first = i;
    last = i;
    count++;
  }
  return index->come_first || last - first >= count ? 0 : place;
}

/* The caller forgets the selection, whatever the status. */
static tl_status select_view(const tl_tensor *base, const tl_index *index, selection *chosen) {
  tl_key keys[MAX_KEYS + TL_MAX_AXES];
  int count = 0, axis = 0, view_axis = 0;
  chosen->base = base;
  chosen->view = NULL;
  chosen->origin = index->origin;
  chosen->picker_count = chosen->owned_count = 0;
  chosen->taken = 0;
  if (index->count > MAX_KEYS) return tl_invalid("a key can have at most %d entries", MAX_KEYS);
  for (int i = 0; i < index->count; i++) {
    const tl_tensor *tensor = index->tensors[i];
    if (!tensor) {
      keys[count++] = index->keys[i];
      axis += index->keys[i].kind != TL_KEY_NEW_AXIS;
      view_axis += index->keys[i].kind != TL_KEY_POSITION;
      continue;
    }
    TL_TRY(check_picker(chosen, tensor, axis));
    chosen->pickers[chosen->picker_count++] = (picker){tensor, axis, view_axis};
    for (int left = is_mask(tensor) ? tensor->ndim : 1; left > 0; left--, view_axis++) {
      keys[count++] = (tl_key){TL_KEY_RANGE, 0, base->lengths[axis++], 1};
      chosen->taken |= (tl_axes)1 << tl_min(view_axis, TL_MAX_AXES);
    }
  }
  chosen->place = find_place(index);
  return tl_slice(base, keys, count, &chosen->view);
}

/* The stride that steps through some axes in row-major order, if there is one. */
static bool find_flat_stride(const tl_tensor *view, int first, int count, int64_t *stride) {
  int64_t size = 1;
  *stride = 0;
  for (int axis = first + count - 1; axis >= first && view->size; axis--) {
    if (view->lengths[axis] == 1) continue;
    if (size == 1) *stride = tl_strides_of(view)[axis];
    if (tl_strides_of(view)[axis] != *stride * size) return false;
    size *= view->lengths[axis];
  }
  return true;
}

/* Positions along one axis, or along several that a mask takes as one. */
typedef struct {
  const tl_tensor *positions;
  tl_numbering numbering;
  int axis;
  bool is_checked;
} term;

typedef struct {
  int count;
  term terms[2 * TL_MAX_AXES];
} term_list;

static void add_found(term_list *list, const tl_tensor *positions, int64_t length, int64_t stride) {
  list->terms[list->count++] = (term){positions, {0, 0, length, stride}, 0, true};
}

static tl_status add_mask(selection *chosen, const picker *mask, term_list *list) {
  const tl_tensor *view = chosen->view;
  tl_tensor **found = next_owned(chosen);
  int64_t stride;
  if (find_flat_stride(view, mask->view_axis, mask->tensor->ndim, &stride)) {
    TL_TRY(own(chosen, tl_sift(mask->tensor, NULL, 0, found)));
    add_found(list, *found, mask->tensor->size, stride);
    return TL_OK;
  }
  TL_TRY(tl_nonzero(mask->tensor, 0, found));
  chosen->owned_count += mask->tensor->ndim;
  for (int i = 0, axis = mask->view_axis; i < mask->tensor->ndim; i++, axis++)
    add_found(list, found[i], view->lengths[axis], tl_broadcast_stride(view, view->ndim, axis));
  return TL_OK;
}

static tl_status add_positions(const selection *chosen, const picker *given, term_list *list) {
  tl_plan plan;
  TL_TRY(tl_start_plan(chosen->view, (tl_positions){given->tensor, chosen->origin},
                       given->view_axis, &plan));
  list->terms[list->count++] = (term){given->tensor, plan.numbering, given->axis, false};
  return TL_OK;
}

static void start_with(const selection *chosen, const term *only, tl_plan *plan) {
  plan->table = chosen->view;
  plan->positions = only->positions;
  plan->offset = 0;
  plan->numbering = only->numbering;
  plan->axis = only->axis;
  plan->is_checked = only->is_checked;
  plan->is_distinct = false;
  plan->shape.ndim = 0;
}

/* Starts a plan whose positions are offsets from the lowest element that the terms can reach. */
static tl_status start_with_sum(selection *chosen, const term_list *list, tl_plan *plan) {
  tl_shape shape = {0};
  int64_t low = 0, span = 1;
  for (const term *next = list->terms; next < list->terms + list->count; next++) {
    int64_t reach = tl_max(next->numbering.length - 1, 0) * next->numbering.stride;
    TL_TRY(tl_broadcast_with(&shape, next->positions->lengths, next->positions->ndim));
    low += tl_min(reach, 0);
    span += tl_abs(reach);
  }
  tl_tensor **sum = next_owned(chosen);
  TL_TRY(
      own(chosen, tl_full(&shape, tl_integer(-low), tl_type_beside(chosen->view, TL_INT64), sum)));
  for (const term *next = list->terms; next < list->terms + list->count; next++) {
    start_with(chosen, next, plan);
    tl_plan_positions(plan, shape.lengths, shape.ndim);
    TL_TRY(tl_locate_planned(plan, *sum));
  }
  start_with(chosen, &(term){*sum, {0, 0, span, 1}, 0, true}, plan);
  plan->offset = low;
  return TL_OK;
}

static const picker *only_mask(const selection *chosen) {
  return chosen->picker_count == 1 && is_mask(chosen->pickers[0].tensor) ? chosen->pickers : NULL;
}

static tl_status plan_selection(selection *chosen, tl_plan *plan) {
  const tl_tensor *view = chosen->view;
  term_list list;
  list.count = 0;
  for (const picker *next = chosen->pickers; next < chosen->pickers + chosen->picker_count; next++)
    TL_TRY(is_mask(next->tensor) ? add_mask(chosen, next, &list)
                                 : add_positions(chosen, next, &list));
  if (list.count == 1)
    start_with(chosen, list.terms, plan);
  else
    TL_TRY(start_with_sum(chosen, &list, plan));
  plan->is_distinct = only_mask(chosen);
  for (int axis = 0; axis <= view->ndim; axis++) {
    if (axis == chosen->place)
      tl_plan_positions(plan, plan->positions->lengths, plan->positions->ndim);
    if (axis < view->ndim && !(chosen->taken >> axis & 1))
      tl_plan_axis(plan, view->lengths[axis], tl_strides_of(view)[axis], 0);
  }
  return TL_OK;
}

static tl_status gather(selection *chosen, tl_tensor **result) {
  const picker *mask = only_mask(chosen);
  if (mask && mask->tensor->ndim == chosen->view->ndim)
    return tl_sift(mask->tensor, chosen->view, 0, result);
  tl_plan plan;
  TL_TRY(plan_selection(chosen, &plan));
  return tl_read_planned(&plan, (tl_room){0}, result);
}

tl_status tl_read_index(const tl_tensor *tensor, const tl_index *index, tl_tensor **result) {
  selection chosen;
  tl_status status = select_view(tensor, index, &chosen);
  return forget(&chosen, status ? status : gather(&chosen, result));
}

/* One pass over the view, in which a pending mask is computed. */
static tl_status fill_where(selection *chosen, const picker *mask, tl_operand value) {
  const tl_tensor *view = chosen->view, *condition = mask->tensor;
  tl_shape shape = tl_shape_of(condition);
  if (mask->view_axis + shape.ndim < view->ndim) {
    while (mask->view_axis + shape.ndim < view->ndim) shape.lengths[shape.ndim++] = 1;
    tl_tensor **upright = next_owned(chosen);
    TL_TRY(own(chosen, tl_reshape(condition, &shape, upright)));
    condition = *upright;
  }
  tl_tensor **single = next_owned(chosen);
  shape.ndim = 0;
  TL_TRY(own(chosen, tl_dense_values(view, &shape, value, single)));
  return tl_map_into(view, &tl_ops[TL_OP_where],
                     (tl_operand[]){tl_of(condition), tl_of(*single), tl_of(view)});
}

/* A mask of whole rows is cheap to search, and may leave most of the tensor untouched. */
static tl_status scatter(selection *chosen, tl_operand values) {
  const picker *mask = only_mask(chosen);
  TL_TRY(tl_check_writable(chosen->view));
  if (mask && (!values.tensor || values.tensor->size == 1) &&
      mask->tensor->size >= chosen->view->size / SPARSE_WRITE)
    return fill_where(chosen, mask, values);
  tl_plan plan;
  TL_TRY(plan_selection(chosen, &plan));
  return tl_update_planned(&plan, TL_LOOKUP_WRITE, values);
}

tl_status tl_write_index(const tl_tensor *target, const tl_index *index, tl_operand values) {
  selection chosen;
  tl_status status = select_view(target, index, &chosen);
  return forget(&chosen, status ? status : scatter(&chosen, values));
}
