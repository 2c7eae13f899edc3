/* Readers that a write would disturb are never evaluated: most are dead temporaries that have not
 * been collected yet. They get the old values instead, in the cheapest of three ways:
 *
 *   - a copy of each view that they read, which costs no more than running them would have;
 *   - one copy of the span that holds all those views;
 *   - the whole old buffer, while the write goes to a new one. Only what lies around the target is
 *     copied, so a stencil or an update of a whole tensor stays one pass.
 *
 * The write's own source is a reader like any other, which is what makes overlapping writes right.
 */
#include "expr/gate.h"
#include "base/local.h"
#include "base/numbers.h"
#include "expr/evaluate.h"
#include "expr/loans.h"
#include "tensor/geometry.h"

enum {
  FEW_READERS = 64, /* more than this are all moved, so that no write scans a long list twice */
  RECENT_VIEWS = 8, /* how far back to look for a reader with the same view */
  LONG_RUN = 32     /* elements in a row that are worth copying around */
};

typedef struct {
  const tl_tensor *target;
  const tl_node *source; /* NULL if the caller writes */
  bool crowded;
  const tl_node *payer; /* if set, only readers with its budget count */
} pending_write;

/* A kernel reads each element before it writes it, so the source may read the target in step. */
static bool is_disturbed(const pending_write *write, const tl_reader *reader) {
  if (write->payer && reader->node->budget != write->payer->budget) return false;
  for (int i = 0; write->source && i < write->source->call.arity; i++)
    if (reader == &write->source->readers[i] && tl_same_view(reader->view, write->target))
      return false;
  return write->crowded || tl_may_overlap(write->target, reader->view);
}

static tl_reader *next_disturbed(const pending_write *write, tl_reader *reader) {
  while (reader && !is_disturbed(write, reader)) reader = reader->next;
  return reader;
}

static tl_reader *first_disturbed(const pending_write *write) {
  return next_disturbed(write, write->target->storage->readers);
}

/* The elements that each way would copy. */
typedef struct {
  double views;
  tl_span span;
} damage;

static damage assess(const pending_write *write, tl_reader *reader) {
  damage found = {0, tl_span_of(reader->view)};
  const tl_tensor *recent[RECENT_VIEWS];
  for (int64_t count = 0; reader; reader = next_disturbed(write, reader->next)) {
    bool seen = false;
    for (int i = 0; i < tl_min(count, RECENT_VIEWS); i++)
      seen |= tl_same_view(recent[i], reader->view);
    if (seen) continue;
    recent[count++ % RECENT_VIEWS] = reader->view;
    tl_span span = tl_span_of(reader->view);
    found.views += (double)reader->view->size;
    found.span = (tl_span){tl_min(found.span.low, span.low), tl_max(found.span.high, span.high)};
  }
  return found;
}

typedef struct {
  int64_t count;
  tl_tensor *views[RECENT_VIEWS], *copies[RECENT_VIEWS];
} recent_copies;

static tl_status share_copy(recent_copies *recent, tl_tensor *view, tl_tensor **alias) {
  for (int i = 0; i < tl_min(recent->count, RECENT_VIEWS); i++)
    if (tl_same_view(recent->views[i], view)) return tl_alias(recent->copies[i], alias);
  tl_tensor *copy;
  TL_TRY(tl_copy_now(view, &copy));
  int64_t place = recent->count++ % RECENT_VIEWS;
  tl_release(recent->views[place]);
  tl_release(recent->copies[place]);
  recent->views[place] = tl_retain(view);
  recent->copies[place] = copy;
  return tl_alias(copy, alias);
}

static tl_status copy_views(const pending_write *write) {
  recent_copies recent = {0};
  tl_status status = TL_OK;
  for (tl_reader *reader = first_disturbed(write), *next; reader && !status; reader = next) {
    tl_tensor *copy;
    next = next_disturbed(write, reader->next);
    status = share_copy(&recent, reader->view, &copy);
    if (!status) tl_reader_replace(reader, copy);
  }
  for (int i = 0; i < RECENT_VIEWS; i++) {
    tl_release(recent.views[i]);
    tl_release(recent.copies[i]);
  }
  return status;
}

static tl_layout run_of(int64_t low, int64_t high) {
  return (tl_layout){1, low, {high - low}, {1}};
}

static tl_status copy_span(const pending_write *write, tl_span span) {
  tl_layout layout = run_of(span.low, span.high);
  tl_tensor *view, *copy;
  TL_TRY(tl_view(write->target, &layout, &view));
  tl_status status = tl_copy_now(view, &copy);
  tl_release(view);
  if (status) return status;
  for (tl_reader *reader = first_disturbed(write), *next; reader; reader = next) {
    next = next_disturbed(write, reader->next);
    tl_reader_move(reader, copy->storage, -span.low);
  }
  tl_release(copy);
  return TL_OK;
}

static double cost_of_copying(damage found) {
  double span = (double)(found.span.high - found.span.low);
  return found.views < span ? found.views : span;
}

static tl_status copy_for_payer(pending_write write, tl_reader *first) {
  write.payer = first->node;
  damage found = assess(&write, first);
  tl_budget *own = tl_swap_budget(first->node->budget);
  tl_status status =
      found.views == cost_of_copying(found) ? copy_views(&write) : copy_span(&write, found.span);
  tl_swap_budget(own);
  return status;
}

static tl_status copy_for_readers(const pending_write *write) {
  for (tl_reader *reader; (reader = first_disturbed(write));)
    TL_TRY(copy_for_payer(*write, reader));
  return TL_OK;
}

static bool has_one_payer(const tl_storage *storage) {
  for (const tl_reader *reader = storage->readers; reader; reader = reader->next)
    if (reader->node->budget != tl_local.budget) return false;
  return true;
}

static tl_status copy_part(const tl_tensor *from, const tl_tensor *to, const tl_layout *part) {
  tl_tensor *source = NULL, *target = NULL;
  tl_status status = tl_view(from, part, &source);
  if (!status) status = tl_view(to, part, &target);
  tl_call call = tl_copy_call(source, from->dtype);
  if (!status) status = tl_run(&call, target);
  tl_release(source);
  tl_release(target);
  return status;
}

static int64_t elements_in(const tl_tensor *tensor) {
  return (int64_t)tensor->storage->bytes / tl_width(tensor->dtype);
}

static bool is_worth_skirting(const tl_tensor *target, const tl_layout *sorted) {
  int64_t run = 1;
  for (int axis = 0; axis < sorted->ndim && sorted->strides[axis] == run; axis++)
    run *= sorted->lengths[axis];
  return run == target->size || (run >= LONG_RUN && sorted->ndim < TL_MAX_AXES);
}

/* The gaps between steps along one sorted axis, which start `reach` elements into each step. */
static tl_layout gaps_along(const tl_layout *sorted, int axis, int64_t reach) {
  tl_layout gaps = run_of(sorted->offset + reach, sorted->offset + sorted->strides[axis]);
  for (int outer = axis; outer < sorted->ndim; outer++) {
    gaps.lengths[gaps.ndim] = sorted->lengths[outer] - (outer == axis);
    gaps.strides[gaps.ndim++] = sorted->strides[outer];
  }
  return gaps;
}

/* Copies at least those elements of the target's storage that are not the target's. */
static tl_status copy_around(const tl_tensor *target, const tl_layout *sorted,
                             const tl_tensor *fresh) {
  tl_layout part = run_of(0, elements_in(target));
  if (!is_worth_skirting(target, sorted)) return copy_part(target, fresh, &part);
  int64_t reach = 1;
  for (int axis = 0; axis < sorted->ndim; axis++) {
    if (sorted->strides[axis] > reach) {
      part = gaps_along(sorted, axis, reach);
      TL_TRY(copy_part(target, fresh, &part));
    }
    reach += (sorted->lengths[axis] - 1) * sorted->strides[axis];
  }
  part = run_of(0, sorted->offset);
  TL_TRY(copy_part(target, fresh, &part));
  part = run_of(sorted->offset + reach, elements_in(target));
  return copy_part(target, fresh, &part);
}

static void exchange_buffers(tl_storage *storage, tl_storage *fresh) {
  char *data = storage->data;
  tl_block *block = storage->block;
  storage->data = fresh->data;
  storage->block = fresh->block;
  fresh->data = data;
  fresh->block = block;
  while (storage->readers) tl_reader_move(storage->readers, fresh, 0);
}

static tl_status write_to_new_buffer(const pending_write *write, const tl_layout *sorted) {
  const tl_tensor *target = write->target;
  tl_layout layout = run_of(0, elements_in(target));
  tl_tensor *fresh, *moved = NULL;
  TL_TRY(tl_tensor_reserve(&layout, tl_type_beside(target, target->dtype), &fresh));
  tl_layout_of(target, &layout);
  tl_status status = tl_storage_fill(fresh->storage);
  if (!status) status = tl_view(fresh, &layout, &moved);
  if (!status) status = copy_around(target, sorted, fresh);
  if (!status) status = tl_run(&write->source->call, moved);
  if (!status) exchange_buffers(target->storage, fresh->storage);
  tl_release(moved);
  tl_release(fresh);
  return status;
}

/* Even with nothing to copy, a second buffer costs memory and cache: a quarter of a copy, say. */
static double cost_of_new_buffer(const tl_tensor *target, const tl_layout *sorted) {
  double spared = is_worth_skirting(target, sorted) ? 0.75 * (double)target->size : 0;
  return (double)elements_in(target) - spared;
}

static pending_write write_to(const tl_tensor *target, const tl_node *source) {
  return (pending_write){target, source, target->storage->reader_count > FEW_READERS, NULL};
}

static tl_status write_past_readers(const tl_node *source, const tl_tensor *target) {
  pending_write write = write_to(target, source);
  tl_reader *reader = first_disturbed(&write);
  if (reader) {
    damage found = assess(&write, reader);
    tl_layout sorted;
    tl_sorted_layout(target, &sorted);
    if (tl_storage_can_swap(target->storage) &&
        cost_of_new_buffer(target, &sorted) < cost_of_copying(found) &&
        has_one_payer(target->storage))
      return write_to_new_buffer(&write, &sorted);
    TL_TRY(copy_for_readers(&write));
  }
  return tl_run(&source->call, target);
}

static bool reads_out_of_step(const tl_call *call, const tl_tensor *target) {
  for (int i = 0; i < call->arity; i++) {
    const tl_tensor *tensor = call->arguments[i].tensor;
    if (tensor && tensor != target && !tl_same_view(tensor, target) &&
        tl_may_overlap(target, tensor))
      return true;
  }
  return false;
}

/* The arguments that overlap the target, and that its list of readers would not show. */
static unsigned hidden_overlaps(const tl_call *call, const tl_tensor *target) {
  unsigned found = 0;
  for (int i = 0; i < call->arity; i++) {
    const tl_tensor *tensor = call->arguments[i].tensor;
    if (!tensor || tl_same_view(tensor, target)) continue;
    bool is_listed = tensor->storage == target->storage && target->storage->tenure != TL_SHARED;
    if (!is_listed && tl_may_overlap(target, tensor)) found |= 1U << i;
  }
  return found;
}

tl_status tl_spare_readers(const tl_storage *storage) {
  if (!storage->readers) return TL_OK;
  tl_tensor *view;
  TL_TRY(tl_alias(storage->readers->view, &view));
  pending_write everywhere = {view, NULL, true, NULL};
  tl_status status = copy_for_readers(&everywhere);
  tl_release(view);
  return status;
}

static tl_status spare_other_loans(const tl_tensor *target) {
  for (const tl_storage *loan; (loan = tl_overlapping_loan(target));)
    TL_TRY(tl_spare_readers(loan));
  return TL_OK;
}

tl_status tl_write(const tl_call *call, const tl_tensor *target) {
  if (target->size == 0) return TL_OK;
  if (tl_has_known_address(target->storage)) {
    unsigned hidden = hidden_overlaps(call, target);
    if (hidden) return tl_with_copies(call, hidden, tl_write, target);
    TL_TRY(spare_other_loans(target));
  }
  TL_TRY(tl_eval(target));
  TL_TRY(tl_prepare(call, target->size));
  if (!target->storage->readers && !reads_out_of_step(call, target)) return tl_run(call, target);
  tl_node source;
  TL_TRY(tl_node_attach(&source, call));
  tl_status status = write_past_readers(&source, target);
  tl_node_detach(&source);
  return status;
}

tl_status tl_open_for_writing(const tl_tensor *target) {
  TL_TRY(tl_eval(target));
  if (tl_has_known_address(target->storage)) TL_TRY(spare_other_loans(target));
  pending_write write = write_to(target, NULL);
  return copy_for_readers(&write);
}
