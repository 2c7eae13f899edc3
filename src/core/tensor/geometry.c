/* Broadcasting, axis order and overlap. */
#include "tensor/geometry.h"
#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

static tl_status mismatch(const tl_shape *shape, const int64_t *lengths, int ndim, int back) {
  char axis[32] = "last axis";
  if (back > 1) snprintf(axis, sizeof axis, "axis -%d", back);
  return tl_invalid("cannot broadcast %s with %s (%s: %" PRId64 " and %" PRId64 ")",
                    tl_list_text(shape->lengths, shape->ndim).text,
                    tl_list_text(lengths, ndim).text, axis, shape->lengths[shape->ndim - back],
                    lengths[ndim - back]);
}

tl_status tl_broadcast_with(tl_shape *shape, const int64_t *lengths, int ndim) {
  for (int back = 1; back <= ndim && back <= shape->ndim; back++) {
    int64_t own = shape->lengths[shape->ndim - back], other = lengths[ndim - back];
    if (own != other && own != 1 && other != 1) return mismatch(shape, lengths, ndim, back);
  }
  int grown = ndim > shape->ndim ? ndim : shape->ndim;
  for (int back = 1; back <= grown; back++) {
    int64_t own = back <= shape->ndim ? shape->lengths[shape->ndim - back] : 1;
    shape->lengths[grown - back] = own == 1 && back <= ndim ? lengths[ndim - back] : own;
  }
  shape->ndim = grown;
  return TL_OK;
}

tl_status tl_broadcast_shapes(tl_shape *shape, const tl_shape *other) {
  int64_t size;
  TL_TRY(tl_check_lengths(shape->lengths, shape->ndim, &size));
  TL_TRY(tl_check_lengths(other->lengths, other->ndim, &size));
  return tl_broadcast_with(shape, other->lengths, other->ndim);
}

bool tl_broadcasts_to(const tl_tensor *tensor, const int64_t *lengths, int ndim) {
  for (int back = 1; back <= tensor->ndim; back++) {
    int64_t own = tensor->lengths[tensor->ndim - back];
    if (own != 1 && (back > ndim || own != lengths[ndim - back])) return false;
  }
  return true;
}

bool tl_same_shape(const tl_tensor *a, const tl_tensor *b) {
  if (a->ndim != b->ndim) return false;
  for (int axis = 0; axis < a->ndim; axis++)
    if (a->lengths[axis] != b->lengths[axis]) return false;
  return true;
}

bool tl_same_view(const tl_tensor *a, const tl_tensor *b) {
  if (a->storage != b->storage || a->offset != b->offset || a->size != b->size) return false;
  if (!tl_broadcasts_to(a, b->lengths, b->ndim)) return false;
  for (int axis = 0; axis < b->ndim; axis++)
    if (tl_broadcast_stride(a, b->ndim, axis) != tl_broadcast_stride(b, b->ndim, axis))
      return false;
  return true;
}

/* Whether some tensor moves along both axes, and further along the first. */
static bool is_outside(const tl_tensor *const *tensors, int count, int ndim, int first,
                       int second) {
  for (int i = 0; i < count; i++) {
    int64_t inner = tl_abs(tl_broadcast_stride(tensors[i], ndim, second));
    if (inner && tl_abs(tl_broadcast_stride(tensors[i], ndim, first)) > inner) return true;
  }
  return false;
}

/* Takes, again and again, the first axis that no axis still unplaced lies outside of. */
static bool sort_axes(const tl_tensor *const *tensors, int count, int ndim, int *order) {
  tl_axes outside[TL_MAX_AXES] = {0}, unplaced = ((tl_axes)1 << ndim) - 1;
  for (int axis = 0; axis < ndim; axis++)
    for (int other = 0; other < ndim; other++)
      outside[axis] |= (tl_axes)is_outside(tensors, count, ndim, other, axis) << other;
  for (int place = 0; place < ndim; place++) {
    int axis = 0;
    while (axis < ndim && (!(unplaced >> axis & 1) || outside[axis] & unplaced)) axis++;
    if (axis == ndim) return false;
    order[place] = axis;
    unplaced &= ~((tl_axes)1 << axis);
  }
  return true;
}

void tl_memory_order(const tl_tensor *const *tensors, int count, int ndim, int *order) {
  bool row_major = true;
  for (int i = 0; i < count; i++) row_major &= tensors[i]->contiguous || tensors[i]->ndim < 2;
  if (!row_major && sort_axes(tensors, count, ndim, order)) return;
  for (int axis = 0; axis < ndim; axis++) order[axis] = axis;
}

void tl_sorted_layout(const tl_tensor *tensor, tl_layout *sorted) {
  sorted->ndim = 0;
  sorted->offset = tl_span_of(tensor).low;
  for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
    if (tensor->lengths[axis] == 1) continue;
    int64_t stride = tl_abs(tl_strides_of(tensor)[axis]);
    int place = sorted->ndim++;
    for (; place > 0 && sorted->strides[place - 1] > stride; place--) {
      sorted->lengths[place] = sorted->lengths[place - 1];
      sorted->strides[place] = sorted->strides[place - 1];
    }
    sorted->lengths[place] = tensor->lengths[axis];
    sorted->strides[place] = stride;
  }
}

tl_span tl_span_of(const tl_tensor *tensor) {
  tl_span span = {tensor->offset, tensor->offset + 1};
  for (int axis = 0; axis < tensor->ndim; axis++) {
    int64_t reach = (tensor->lengths[axis] - 1) * tl_strides_of(tensor)[axis];
    *(reach < 0 ? &span.low : &span.high) += reach;
  }
  return span;
}

/* No element comes twice if each stride steps over all that the smaller ones reach. */
bool tl_may_overlap_itself(const tl_tensor *tensor) {
  if (tensor->size == 0) return false;
  tl_layout sorted;
  tl_sorted_layout(tensor, &sorted);
  int64_t reach = 0;
  for (int axis = 0; axis < sorted.ndim; axis++) {
    if (sorted.strides[axis] <= reach) return true;
    reach += (sorted.lengths[axis] - 1) * sorted.strides[axis];
  }
  return false;
}

/* How far past its lowest element a tensor reaches, modulo the period. */
static int64_t reach_within(const tl_tensor *tensor, int64_t period) {
  int64_t width = tl_width(tensor->dtype), reach = width - 1;
  for (int axis = 0; axis < tensor->ndim; axis++) {
    int64_t stride = tl_abs(tl_broadcast_stride(tensor, tensor->ndim, axis));
    reach += (tensor->lengths[axis] - 1) * (stride * width % period);
  }
  return reach;
}

static int64_t address_in(const tl_tensor *tensor, int64_t offset) {
  return (int64_t)(uintptr_t)tensor->storage->data + offset * tl_width(tensor->dtype);
}

/* It goes by address, as a host can wrap the same memory twice. Columns, channels and alternate
 * elements interleave without touching: taken modulo one of the strides, each lies in a range of
 * its own. */
bool tl_may_overlap(const tl_tensor *a, const tl_tensor *b) {
  if (a->size == 0 || b->size == 0) return false;
  if (a->storage != b->storage &&
      !(tl_has_known_address(a->storage) && tl_has_known_address(b->storage)))
    return false;
  tl_span first = tl_span_of(a), second = tl_span_of(b);
  int64_t low = address_in(a, first.low), other_low = address_in(b, second.low);
  if (address_in(a, first.high) <= other_low || address_in(b, second.high) <= low) return false;
  for (int axis = 0; axis < a->ndim; axis++) {
    int64_t period = tl_abs(tl_broadcast_stride(a, a->ndim, axis)) * tl_width(a->dtype);
    if (period <= tl_width(a->dtype)) continue;
    int64_t gap = ((other_low - low) % period + period) % period;
    if (gap > reach_within(a, period) && gap + reach_within(b, period) < period) return false;
  }
  return true;
}

tl_status tl_dense_layout_like(const tl_tensor *tensor, tl_layout *layout) {
  int order[TL_MAX_AXES];
  tl_memory_order(&tensor, 1, tensor->ndim, order);
  return tl_dense_layout(tensor->lengths, tensor->ndim, order, layout);
}
