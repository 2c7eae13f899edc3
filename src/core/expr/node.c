/* Builds, walks and frees the graph of pending ops. */
#include "expr/node.h"
#include "base/local.h"
#include "base/numbers.h"

enum { WEIGHT_CEILING = 1 << 10 };

static void enlist(tl_reader *reader) {
  tl_storage *storage = reader->view->storage;
  reader->argument->tensor = reader->view;
  if (storage->tenure == TL_SHARED) return;
  reader->next = storage->readers;
  reader->link = &storage->readers;
  if (reader->next) reader->next->link = &reader->next;
  storage->readers = reader;
  storage->reader_count++;
}

static void delist(tl_reader *reader) {
  if (reader->view->storage->tenure == TL_SHARED) return;
  *reader->link = reader->next;
  if (reader->next) reader->next->link = reader->link;
  reader->view->storage->reader_count--;
}

void tl_reader_replace(tl_reader *reader, tl_tensor *view) {
  delist(reader);
  tl_release(reader->view);
  reader->view = view;
  enlist(reader);
}

void tl_reader_move(tl_reader *reader, tl_storage *storage, int64_t shift) {
  delist(reader);
  storage->references++;
  tl_storage_release(reader->view->storage);
  reader->view->storage = storage;
  reader->view->offset += shift;
  enlist(reader);
}

void tl_node_detach(tl_node *node) {
  for (int i = 0; i < node->call.arity; i++) {
    if (!node->readers[i].view) continue;
    delist(&node->readers[i]);
    tl_release(node->readers[i].view);
  }
}

tl_status tl_node_attach(tl_node *node, const tl_call *call) {
  node->call = *call;
  node->budget = tl_local.budget;
  for (int i = 0; i < call->arity; i++) {
    tl_reader *reader = &node->readers[i];
    *reader = (tl_reader){.argument = &node->call.arguments[i], .node = node};
    if (!reader->argument->tensor) continue;
    if (tl_alias(reader->argument->tensor, &reader->view)) {
      node->call.arity = i;
      tl_node_detach(node);
      return TL_NO_MEMORY;
    }
    enlist(reader);
  }
  return TL_OK;
}

/* Reading a leaf as large as the result weighs as much as a cheap op. */
static void measure(tl_node *node) {
  node->nodes = 1;
  node->weight = (int)tl_cost_of(&node->call);
  node->leaves = node->uses = 0;
  for (int i = 0; i < node->call.arity; i++) {
    const tl_tensor *view = node->readers[i].view;
    if (!view ||
        (i > 0 && tl_node_of(view) && tl_node_of(view) == tl_node_of(node->readers[0].view)))
      continue;
    const tl_node *input = tl_node_of(view);
    node->nodes += input ? input->nodes : 0;
    node->weight += input ? input->weight : view->size == node->whole->size;
    node->leaves += input ? input->leaves : (double)view->storage->bytes;
  }
  node->nodes = (int)tl_min(node->nodes, TL_MAX_NODES);
  node->weight = (int)tl_min(node->weight, WEIGHT_CEILING);
}

tl_status tl_node_new(const tl_call *call, const tl_tensor *result) {
  tl_tensor *whole;
  TL_TRY(tl_alias(result, &whole));
  tl_node *node = tl_object_new(sizeof *node);
  if (!node || tl_node_attach(node, call)) {
    if (node) tl_object_free(node, sizeof *node);
    tl_release(whole);
    return TL_NO_MEMORY;
  }
  node->whole = whole;
  measure(node);
  result->storage->references--;
  result->storage->pending = node;
  result->storage->abandon = tl_node_free;
  return TL_OK;
}

void tl_node_free(tl_node *node) {
  node->whole->storage->pending = NULL;
  node->whole->storage = NULL;
  tl_release(node->whole);
  tl_node_detach(node);
  tl_object_free(node, sizeof *node);
}

static bool has_node(const tl_graph *graph, const tl_node *node) {
  for (int i = graph->count - 1; i >= 0; i--)
    if (graph->nodes[i] == node) return true;
  return false;
}

static void add_inputs(tl_graph *graph, const tl_call *call) {
  for (int i = 0; i < call->arity; i++) {
    tl_node *node = tl_node_of(call->arguments[i].tensor);
    if (!node || has_node(graph, node)) continue;
    add_inputs(graph, &node->call);
    graph->nodes[graph->count++] = node;
  }
}

void tl_graph_of(const tl_call *call, tl_graph *graph) {
  graph->count = 0;
  add_inputs(graph, call);
}

typedef struct {
  int count;
  const tl_storage *storages[TL_MAX_LEAVES];
  size_t bytes;
} orphans;

static void add_orphans(orphans *found, const tl_call *call) {
  for (int i = 0; i < call->arity; i++) {
    if (!call->arguments[i].tensor) continue;
    const tl_storage *storage = call->arguments[i].tensor->storage;
    if (storage->pending || storage->references > storage->reader_count) continue;
    int place = 0;
    while (place < found->count && found->storages[place] != storage) place++;
    if (place < found->count) continue;
    found->storages[found->count++] = storage;
    found->bytes += storage->bytes;
  }
}

size_t tl_orphaned_bytes(const tl_node *node) {
  tl_graph graph;
  tl_graph_of(&node->call, &graph);
  orphans found;
  found.count = 0;
  found.bytes = 0;
  add_orphans(&found, &node->call);
  for (int i = 0; i < graph.count; i++) add_orphans(&found, &graph.nodes[i]->call);
  return found.bytes;
}
