/* Runs planned lookups. A read checks its positions as it goes; a write checks them all first. */
#include "ops/lookup.h"
#include "base/local.h"
#include "base/numbers.h"
#include "expr/gate.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "ops/recipe.h"
#include "ops/transfer.h"
#include "tensor/geometry.h"
#include "tensor/scalar.h"

#include <stdio.h>
#include <string.h>

tl_status tl_check_devices(const tl_tensor *a, const tl_tensor *b) {
  if (a->storage->device == b->storage->device) return TL_OK;
  return tl_bring(&(tl_operand){.tensor = b}, tl_device_of(a), NULL);
}

tl_status tl_start_plan(const tl_tensor *table, tl_positions positions, int axis, tl_plan *plan) {
  tl_dtype dtype = positions.tensor->dtype;
  TL_TRY(tl_check_axis(axis, table->ndim));
  TL_TRY(tl_check_devices(table, positions.tensor));
  if (tl_kind_of(dtype) != TL_INTEGER)
    return tl_invalid("positions must be integers, not %s", tl_dtype_name(dtype));
  if (positions.origin != 0 && positions.origin != 1)
    return tl_invalid("positions count from 0 or 1, not %d", positions.origin);
  int64_t length = table->lengths[axis];
  plan->table = table;
  plan->positions = positions.tensor;
  plan->offset = 0;
  plan->numbering = (tl_numbering){positions.origin, dtype == TL_UINT64 ? 0 : length, length,
                                   tl_broadcast_stride(table, table->ndim, axis)};
  plan->axis = axis;
  plan->is_checked = plan->is_distinct = false;
  plan->shape.ndim = 0;
  return TL_OK;
}

void tl_plan_positions(tl_plan *plan, const int64_t *lengths, int ndim) {
  const tl_tensor *positions = plan->positions;
  int64_t strides[TL_MAX_AXES], stride = 1;
  for (int axis = ndim - 1, own = positions->ndim - 1; axis >= 0; axis--, own--) {
    bool moves = own >= 0 && positions->lengths[own] > 1;
    strides[axis] = moves ? stride : 0;
    if (moves) stride *= positions->lengths[own];
  }
  for (int axis = 0; axis < ndim; axis++) tl_plan_axis(plan, lengths[axis], 0, strides[axis]);
}

static void push_axis(tl_lookup *lookup, tl_lookup_axis axis) {
  tl_lookup_axis *last = &lookup->axes[lookup->ndim - 1];
  lookup->size *= axis.length;
  if (last->length == 1)
    *last = axis;
  else if (axis.table_stride == last->table_stride * last->length &&
           axis.position_stride == last->position_stride * last->length)
    last->length *= axis.length;
  else
    lookup->axes[lookup->ndim++] = axis;
}

static void clear_axes(tl_lookup *lookup) {
  lookup->ndim = 1;
  lookup->size = 1;
  lookup->axes[0] = (tl_lookup_axis){1, 0, 1};
}

/* A lookup, and the copy of its positions if it needed one. */
typedef struct {
  tl_lookup lookup;
  tl_tensor *copy;
} prepared;

static tl_status copy_as(const tl_tensor *tensor, tl_dtype dtype, tl_tensor **copy) {
  tl_shape shape = tl_shape_of(tensor);
  tl_tensor *made;
  TL_TRY(tl_allocate(&shape, tl_type_beside(tensor, dtype), &made));
  return tl_hand_over(tl_assign(made, tl_of(tensor)), made, copy);
}

/* The caller releases the copy, whatever the status. */
static tl_status prepare(const tl_plan *plan, bool writes, prepared *ready) {
  const tl_tensor *positions = plan->positions;
  tl_dtype dtype = positions->dtype;
  tl_lookup *lookup = &ready->lookup;
  if (dtype != TL_UINT8 && dtype != TL_INT32 && dtype != TL_UINT64)
    dtype = tl_width(dtype) < 4 ? TL_INT32 : TL_INT64;
  ready->copy = NULL;
  TL_TRY(tl_eval(plan->table));
  if (dtype == positions->dtype) TL_TRY(tl_eval(positions));
  if (dtype != positions->dtype || !positions->contiguous ||
      (writes && tl_may_overlap(plan->table, positions)))
    TL_TRY(copy_as(positions, dtype, &ready->copy));
  lookup->table = plan->table;
  lookup->offset = plan->offset;
  lookup->positions = ready->copy ? ready->copy : positions;
  lookup->numbering = plan->numbering;
  lookup->is_checked = plan->is_checked;
  lookup->is_distinct = plan->is_distinct;
  lookup->may_stop = false;
  clear_axes(lookup);
  for (int axis = plan->shape.ndim - 1; axis >= 0; axis--)
    if (plan->shape.lengths[axis] != 1)
      push_axis(lookup, (tl_lookup_axis){plan->shape.lengths[axis], plan->table_strides[axis],
                                         plan->position_strides[axis]});
  return TL_OK;
}

static tl_status refuse_position(const tl_plan *plan, int64_t position) {
  char number[24];
  int origin = (int)plan->numbering.origin;
  snprintf(number, sizeof number, plan->positions->dtype == TL_UINT64 ? "%" PRIu64 : "%" PRId64,
           position);
  return tl_invalid("position %s is out of range for axis %d of length %" PRId64 "%s", number,
                    plan->axis + origin, plan->numbering.length,
                    !origin    ? ", counting from 0"
                    : position ? ""
                               : " (tlua counts from 1)");
}

/* Names the first bad one. A host may have changed it since, if it shares the memory. */
static tl_status refuse_positions(const tl_plan *plan) {
  enum { BATCH = 256 };
  tl_scalar values[BATCH];
  tl_tensor *here;
  TL_TRY(tl_to(plan->positions, TL_CPU, &here));
  tl_status status = TL_OK;
  for (int64_t first = 0; first < here->size && !status; first += BATCH) {
    int count = (int)tl_min(BATCH, here->size - first);
    status = tl_read(here, first, count, values);
    for (int i = 0; i < count && !status; i++)
      if (tl_place_of(values[i].integer, plan->numbering) >= (uint64_t)plan->numbering.length)
        status = refuse_position(plan, values[i].integer);
  }
  tl_release(here);
  return status ? status : tl_invalid("the positions changed while they were being read");
}

static tl_status visit(const tl_plan *plan, const tl_lookup *lookup, tl_lookup_action action,
                       const tl_tensor *dense) {
  bool all_good = lookup->numbering.length > 0;
  tl_count_pass(lookup->size);
  if (all_good) TL_TRY(tl_selector_of(lookup->table)->visit(lookup, action, dense, &all_good));
  return all_good ? TL_OK : refuse_positions(plan);
}

static tl_status check(const tl_plan *plan, const tl_lookup *lookup) {
  if (lookup->is_checked || lookup->positions->size == 0) return TL_OK;
  tl_lookup each;
  memcpy(&each, lookup, offsetof(tl_lookup, axes));
  clear_axes(&each);
  each.axes[0].length = each.size = lookup->positions->size;
  return visit(plan, &each, TL_LOOKUP_CHECK, NULL);
}

static tl_status fill(const tl_plan *plan, tl_lookup_action action, const tl_tensor *dense) {
  prepared ready;
  tl_status status = prepare(plan, false, &ready);
  if (!status)
    status = dense->size ? visit(plan, &ready.lookup, action, dense) : check(plan, &ready.lookup);
  tl_release(ready.copy);
  return status;
}

tl_status tl_read_planned(const tl_plan *plan, tl_room room, tl_tensor **result) {
  tl_type type = tl_type_beside(plan->table, plan->table->dtype);
  tl_layout layout;
  tl_tensor *made;
  TL_TRY(tl_dense_layout(plan->shape.lengths, plan->shape.ndim, NULL, &layout));
  TL_TRY(type.device == TL_CPU
             ? tl_tensor_in(room, layout.lengths, layout.strides, layout.ndim, type.dtype, &made)
             : tl_tensor_new(&layout, type, &made));
  return tl_hand_over(fill(plan, TL_LOOKUP_READ, made), made, result);
}

tl_status tl_locate_planned(const tl_plan *plan, const tl_tensor *offsets) {
  return fill(plan, TL_LOOKUP_LOCATE, offsets);
}

static tl_status hold_number(tl_dtype dtype, tl_scalar number, tl_tensor **held) {
  TL_TRY(tl_check_scalar(dtype, number));
  TL_TRY(tl_tensor_in((tl_room){0}, NULL, NULL, 0, dtype, held));
  tl_store_scalar(dtype, number, tl_element_at(*held, 0));
  return TL_OK;
}

tl_status tl_dense_values(const tl_tensor *target, const tl_shape *shape, tl_operand values,
                          tl_tensor **dense) {
  static const tl_shape no_axes;
  const tl_tensor *given = values.tensor;
  int64_t size;
  TL_TRY(tl_check_lengths(shape->lengths, shape->ndim, &size));
  if (!given && target->storage->device == TL_CPU)
    return hold_number(target->dtype, values.number, dense);
  if (given && !tl_broadcasts_to(given, shape->lengths, shape->ndim))
    return tl_invalid("cannot broadcast %s into %s", tl_shape_text(given).text,
                      tl_list_text(shape->lengths, shape->ndim).text);
  bool is_single = !given || given->size == 1;
  if (given && (is_single || given->size == size) && given->contiguous &&
      given->dtype == target->dtype && tl_device_of(given) == tl_device_of(target)) {
    TL_TRY(tl_eval(given));
    if (!tl_may_overlap(target, given)) return tl_alias(given, dense);
  }
  tl_tensor *made;
  TL_TRY(tl_allocate(is_single ? &no_axes : shape, tl_type_beside(target, target->dtype), &made));
  return tl_hand_over(tl_assign(made, values), made, dense);
}

/* The keys are the offsets that the axes along which the positions move would give. */
static tl_status update_in_order(const tl_lookup *lookup, tl_lookup_action action,
                                 const tl_tensor *values) {
  const tl_selector *selector = tl_selector_of(values);
  tl_lookup moving = *lookup;
  clear_axes(&moving);
  for (int axis = 0; axis < lookup->ndim; axis++)
    if (lookup->axes[axis].position_stride) push_axis(&moving, lookup->axes[axis]);
  tl_recipe recipe = {0}, *r = &recipe;
  tl_operand keys = tl_keep(r, tl_full(&(tl_shape){1, {moving.size}}, tl_integer(0),
                                       tl_type_beside(values, TL_INT64), tl_next(r)));
  if (!r->status) r->status = selector->visit(&moving, TL_LOOKUP_LOCATE, keys.tensor, &(bool){0});
  if (r->status) return tl_discard(r);
  tl_operand order = tl_keep(r, tl_argsort(keys.tensor, 0, TL_ASCENDING, 0, tl_next(r)));
  if (!r->status)
    r->status = selector->update(lookup, action, values, &(tl_meetings){keys.tensor, order.tensor});
  return tl_discard(r);
}

/* A write runs to its end, as memory bounds its time. One value sent to the same long rows again
 * and again has no such bound. */
static bool is_unbounded(const tl_lookup *lookup, const tl_tensor *values) {
  return tl_device_of(values) == TL_CPU &&
         lookup->size >
             tl_max(lookup->table->size + lookup->positions->size + values->size, 1 << 28);
}

static tl_status update_or_undo(tl_lookup *lookup, tl_lookup_action action,
                                const tl_tensor *values) {
  tl_tensor *before;
  TL_TRY(copy_as(lookup->table, lookup->table->dtype, &before));
  lookup->may_stop = true;
  tl_status status = tl_cpu_selector.update(lookup, action, values, NULL);
  if (status) {
    const int *flag = tl_local.interrupt_flag;
    tl_local.interrupt_flag = NULL;
    tl_status undoing = tl_assign(lookup->table, tl_of(before));
    tl_local.interrupt_flag = flag;
    if (undoing) status = undoing;
  }
  tl_release(before);
  return status;
}

static tl_status update(const tl_plan *plan, tl_lookup *lookup, tl_lookup_action action,
                        const tl_tensor *values) {
  const tl_selector *selector = tl_selector_of(values);
  TL_TRY(check(plan, lookup));
  if (lookup->size == 0) return TL_OK;
  lookup->is_checked = true;
  TL_TRY(tl_open_for_writing(lookup->table));
  tl_count_pass(lookup->size);
  if (is_unbounded(lookup, values)) return update_or_undo(lookup, action, values);
  bool may_clash = !lookup->is_distinct && lookup->positions->size > 1 &&
                   (action == TL_LOOKUP_ADD || values->size > 1);
  return selector->needs_meetings && may_clash ? update_in_order(lookup, action, values)
                                               : selector->update(lookup, action, values, NULL);
}

tl_status tl_update_planned(const tl_plan *plan, tl_lookup_action action, tl_operand values) {
  TL_TRY(tl_check_writable(plan->table));
  if (action == TL_LOOKUP_ADD && plan->table->dtype == TL_BOOL)
    return tl_invalid("cannot add into bool; use astype to convert");
  tl_tensor *dense;
  prepared ready;
  TL_TRY(tl_eval(plan->table));
  TL_TRY(tl_dense_values(plan->table, &plan->shape, values, &dense));
  tl_status status = prepare(plan, true, &ready);
  if (!status) status = update(plan, &ready.lookup, action, dense);
  tl_release(ready.copy);
  tl_release(dense);
  return status;
}
