/* Deferred evaluation. Large results wait as nodes, and are computed in line by whichever loop
 * needs them. Nobody can tell a temporary from a result that will be wanted again, so a node is
 * stored only once it has proved to be wanted again, and costs enough to matter. */
#include "expr/evaluate.h"
#include "base/local.h"
#include "base/numbers.h"
#include "expr/loans.h"
#include "tensor/geometry.h"

enum {
  RECOMPUTE_BUDGET = 12, /* the weight that a node may waste in line before it is stored */
  LIGHT = 6,
  FEW_REPEATS = 4,
  ORPHAN_SLACK = 16 << 20 /* bytes that an expression may keep alive beyond its own size */
};

atomic_bool tl_fusion_enabled = true;

/* A node is sealed if the one way to it is through the result being stored: it is being computed
 * for the last time. One that has only been used within that result is not wanted for itself. */
static const tl_node *find_reused(const tl_call *call, int root_uses, bool sealed, tl_graph *seen) {
  for (int i = 0; i < call->arity; i++) {
    tl_node *node = tl_node_of(call->arguments[i].tensor);
    int place = 0;
    while (place < seen->count && seen->nodes[place] != node) place++;
    if (!node || place < seen->count) continue;
    seen->nodes[seen->count++] = node;
    bool last_time = sealed && node->whole->storage->references == 1;
    bool costly = node->uses > 0 && tl_cost_of(&node->call) == TL_COST_COSTLY;
    bool wanted = node->uses > root_uses && node->uses * node->weight >= RECOMPUTE_BUDGET;
    if (!last_time && (costly || wanted)) return node;
    const tl_node *found = find_reused(&node->call, root_uses, last_time, seen);
    if (found) return found;
  }
  return NULL;
}

/* Kept out of line, so that its graph is off the stack while the caller recurses. */
__attribute__((noinline)) static const tl_node *next_to_store(const tl_call *call, int root_uses,
                                                              bool sealed) {
  tl_graph seen;
  seen.count = 0;
  return find_reused(call, root_uses, sealed, &seen);
}

const tl_node *tl_stored_before(const tl_node *node) {
  return next_to_store(&node->call, node->uses, true);
}

static tl_status store_reused(const tl_call *call, const tl_node *root) {
  for (const tl_node *node; (node = root ? tl_stored_before(root) : next_to_store(call, 0, false));)
    TL_TRY(tl_eval(node->whole));
  return TL_OK;
}

static tl_status run(const tl_call *call, const tl_tensor *output, bool may_stop);

tl_status tl_eval(const tl_tensor *tensor) {
  tl_storage *storage = tensor->storage;
  tl_node *node = storage->pending;
  if (!node) return TL_OK;
  if (tl_is_revoked(tensor)) return tl_refuse_revoked(storage);
  TL_TRY(store_reused(&node->call, node));
  TL_TRY(tl_storage_fill(storage));
  tl_status status = run(&node->call, node->whole, true);
  if (status)
    tl_storage_empty(storage);
  else
    tl_node_free(node);
  return status;
}

tl_status tl_trim(const tl_tensor *tensor, size_t *allowance) {
  const tl_node *node = tl_node_of(tensor);
  if (!node || node->leaves <= (double)tensor->storage->bytes) return TL_OK;
  size_t orphaned = tl_orphaned_bytes(node), own = tensor->storage->bytes;
  if (orphaned <= own) return TL_OK;
  if (orphaned - own > *allowance) return tl_eval(tensor);
  *allowance -= orphaned - own;
  return TL_OK;
}

bool tl_is_revoked(const tl_tensor *tensor) { return tensor->storage->tenure == TL_REVOKED; }
bool tl_has_readers(const tl_tensor *tensor) { return tensor->storage->readers != NULL; }
bool tl_is_pending(const tl_tensor *tensor) { return tl_node_of(tensor) != NULL; }

bool tl_is_unused(const tl_tensor *tensor) {
  return tl_is_pending(tensor) && !tensor->storage->readers && tl_node_of(tensor)->uses == 0;
}

__attribute__((noinline)) static bool has_room(const tl_call *call, int estimate) {
  if (estimate < TL_MAX_NODES) return true;
  tl_graph graph;
  tl_graph_of(call, &graph);
  return graph.count < TL_MAX_NODES;
}

static tl_status make_room(const tl_call *call) {
  for (;;) {
    const tl_node *largest = NULL;
    int estimate = 0;
    for (int i = 0; i < call->arity; i++) {
      const tl_node *node = tl_node_of(call->arguments[i].tensor);
      if (node && (!largest || node->nodes > largest->nodes)) largest = node;
      estimate += node ? node->nodes : 0;
    }
    if (!largest || has_room(call, estimate)) return TL_OK;
    TL_TRY(tl_eval(largest->whole));
  }
}

/* A light node that is broadcast only a few times, as to a pixel's colours, is quicker computed
 * again than stored. */
static bool suits_loop_of(const tl_node *node, int64_t size) {
  return node->whole->size == size ||
         (node->weight <= LIGHT && size / FEW_REPEATS <= node->whole->size);
}

/* Keeps the promises of node.h for a call about to join the graph. */
static tl_status admit(const tl_call *call, int64_t size) {
  for (int i = 0; i < call->arity; i++) {
    const tl_tensor *tensor = call->arguments[i].tensor;
    const tl_node *node = tl_node_of(tensor);
    if (!node) continue;
    size_t slack = (size_t)tl_min(ORPHAN_SLACK, (int64_t)tl_memory_limit() / 8);
    if (tl_is_revoked(tensor) || !tl_same_view(tensor, node->whole) || !suits_loop_of(node, size))
      TL_TRY(tl_eval(tensor));
    else if (node->leaves > (double)slack)
      TL_TRY(tl_trim(tensor, &slack));
  }
  return make_room(call);
}

static bool has_pending_argument(const tl_call *call) {
  for (int i = 0; i < call->arity; i++)
    if (tl_node_of(call->arguments[i].tensor)) return true;
  return false;
}

tl_status tl_prepare(const tl_call *call, int64_t size) {
  if (size == 0 || !has_pending_argument(call)) return TL_OK;
  TL_TRY(admit(call, size));
  return store_reused(call, NULL);
}

void tl_compile_to_run(const tl_call *call, tl_dtype dtype, tl_program *program) {
  tl_graph graph;
  tl_graph_of(call, &graph);
  tl_compile(call, &graph, dtype, program);
  for (int i = 0; i < graph.count; i++) graph.nodes[i]->uses++;
}

__attribute__((noinline)) static tl_status run_program(const tl_call *call, const tl_tensor *output,
                                                       bool may_stop) {
  tl_program program;
  tl_loop loop;
  tl_compile_to_run(call, output->dtype, &program);
  tl_plan_map(&program, output, &loop);
  if (!may_stop) loop.interrupt_flag = NULL;
  return tl_backend_of(output)->map(&program, &loop, output);
}

static tl_status run(const tl_call *call, const tl_tensor *output, bool may_stop) {
  if (output->size == 0) return TL_OK;
  tl_count_pass(output->size);
  const tl_backend *backend = tl_backend_of(output);
  return backend->shortcut && backend->shortcut(call, output) ? TL_OK
                                                              : run_program(call, output, may_stop);
}

tl_status tl_run(const tl_call *call, const tl_tensor *output) { return run(call, output, false); }

static tl_status run_into(const tl_call *call, tl_tensor *made, tl_tensor **result) {
  tl_status status = tl_prepare(call, made->size);
  return tl_hand_over(status ? status : run(call, made, true), made, result);
}

tl_status tl_compute_now(const tl_call *call, const tl_layout *layout, tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(tl_tensor_new(layout, (tl_type){call->result, call->device}, &made));
  return run_into(call, made, result);
}

tl_status tl_copy_now(const tl_tensor *view, tl_tensor **copy) {
  tl_call call = tl_copy_call(view, view->dtype);
  tl_layout layout;
  TL_TRY(tl_dense_layout_like(view, &layout));
  return tl_compute_now(&call, &layout, copy);
}

static tl_status result_layout(const tl_call *call, tl_layout *layout, int64_t *size) {
  const tl_tensor *tensors[TL_MAX_OPERANDS];
  int count = 0, order[TL_MAX_AXES];
  tl_shape shape;
  shape.ndim = 0;
  for (int i = 0; i < call->arity; i++) {
    const tl_tensor *tensor = call->arguments[i].tensor;
    if (!tensor) continue;
    TL_TRY(tl_broadcast_with(&shape, tensor->lengths, tensor->ndim));
    tensors[count++] = tensor;
  }
  TL_TRY(tl_check_lengths(shape.lengths, shape.ndim, size));
  tl_memory_order(tensors, count, shape.ndim, order);
  return tl_dense_layout(shape.lengths, shape.ndim, order, layout);
}

tl_status tl_with_copies(const tl_call *given, unsigned chosen, tl_call_user *use,
                         const tl_tensor *result) {
  tl_call call = *given;
  tl_tensor *copies[TL_MAX_OPERANDS] = {0};
  tl_status status = TL_OK;
  for (int i = 0; i < call.arity && !status; i++) {
    if (!(chosen >> i & 1)) continue;
    status = tl_copy_now(call.arguments[i].tensor, &copies[i]);
    call.arguments[i].tensor = copies[i];
  }
  if (!status) status = use(&call, result);
  for (int i = 0; i < call.arity; i++) tl_release(copies[i]);
  return status;
}

/* A packed argument may be gone by the time it is read, so the node gets a copy. */
static tl_status defer(const tl_call *call, const tl_tensor *result) {
  unsigned packed = 0;
  for (int i = 0; i < call->arity; i++)
    if (call->arguments[i].tensor && call->arguments[i].tensor->storage->tenure == TL_PACKED)
      packed |= 1U << i;
  return packed ? tl_with_copies(call, packed, tl_node_new, result) : tl_node_new(call, result);
}

/* On a GPU, a launch costs more than a node however small the tensors are. */
static bool should_defer(const tl_call *call, int64_t size) {
  for (int i = 0; i < call->arity; i++)
    if (call->arguments[i].tensor && tl_is_exposed(call->arguments[i].tensor->storage))
      return false;
  return size >= (call->device == TL_CPU ? TL_DEFER_FROM : 1) && tl_fusion_enabled;
}

__attribute__((noinline)) static tl_status compute_broadcast(const tl_call *call, tl_room room,
                                                             tl_tensor **result) {
  tl_layout layout;
  tl_tensor *made;
  int64_t size;
  TL_TRY(result_layout(call, &layout, &size));
  if (should_defer(call, size)) {
    TL_TRY(admit(call, size));
    TL_TRY(tl_tensor_reserve(&layout, (tl_type){call->result, call->device}, &made));
    return tl_hand_over(defer(call, made), made, result);
  }
  if (call->device != TL_CPU) return tl_compute_now(call, &layout, result);
  TL_TRY(tl_tensor_in(room, layout.lengths, layout.strides, layout.ndim, call->result, &made));
  return run_into(call, made, result);
}

/* The tensor whose shape and strides the result takes, if all are small, contiguous and alike. */
static const tl_tensor *small_model(const tl_call *call) {
  const tl_tensor *model = NULL;
  for (int i = 0; i < call->arity; i++) {
    const tl_tensor *tensor = call->arguments[i].tensor;
    if (!tensor) continue;
    if (!tensor->contiguous || (model && !tl_same_shape(model, tensor))) return NULL;
    model = tensor;
  }
  return model && model->size < TL_DEFER_FROM && model->size > 1 ? model : NULL;
}

tl_status tl_compute(const tl_call *call, tl_room room, tl_tensor **result) {
  const tl_tensor *model = call->device == TL_CPU ? small_model(call) : NULL;
  if (!model) return compute_broadcast(call, room, result);
  tl_tensor *made;
  TL_TRY(
      tl_tensor_in(room, model->lengths, tl_strides_of(model), model->ndim, call->result, &made));
  return run_into(call, made, result);
}
