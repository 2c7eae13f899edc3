/* Pending ops, and the graph that they form.
 *
 * A node holds its own view of each tensor argument, and is listed as a reader of that view's
 * storage, so that the write gate can find the view and point it at a copy. An argument that is
 * itself pending is always that node's whole result, and so can be computed in line.
 * No node reaches more than TL_MAX_NODES others, which bounds every walk and its depth. */
#ifndef TL_EXPR_NODE_H
#define TL_EXPR_NODE_H

#include "expr/call.h"

enum { TL_MAX_NODES = 48, TL_MAX_LEAVES = (TL_MAX_OPERANDS - 1) * TL_MAX_NODES + 1 };

struct tl_reader {
  tl_reader *next, **link; /* link is the pointer that points here */
  tl_tensor *view;         /* NULL for a constant */
  tl_argument *argument;
  tl_node *node;
};

struct tl_node {
  tl_call call;
  tl_reader readers[TL_MAX_OPERANDS];
  tl_budget *budget; /* of whoever made it, who pays for any copy that it needs */
  tl_tensor *whole;  /* the result; its reference to the storage is not counted */
  /* Upper bounds over this node and those it reaches, which count a shared one each time. */
  int nodes;
  int weight;    /* the cost of computing one element */
  double leaves; /* bytes of storage that are kept alive */
  int uses;      /* times it has been computed in line */
};

static inline tl_node *tl_node_of(const tl_tensor *tensor) {
  return tensor ? tensor->storage->pending : NULL;
}

/* Copies a call into a node, and lists it as a reader of its arguments. */
tl_status tl_node_attach(tl_node *node, const tl_call *call);
void tl_node_detach(tl_node *node);

/* Makes a reserved tensor pending on a call. */
tl_status tl_node_new(const tl_call *call, const tl_tensor *result);
void tl_node_free(tl_node *node);

/* Gives a reader another view of the same values, and with it the caller's reference. */
void tl_reader_replace(tl_reader *reader, tl_tensor *view);

/* Points a reader at storage that has the same values, `shift` elements further on. */
void tl_reader_move(tl_reader *reader, tl_storage *storage, int64_t shift);

/* Each node that a call reaches, once, after those that it reads. */
typedef struct {
  int count;
  tl_node *nodes[TL_MAX_OPERANDS * TL_MAX_NODES];
} tl_graph;

void tl_graph_of(const tl_call *call, tl_graph *graph);

/* The bytes of storage that a node reads and that only pending ops keep alive. */
size_t tl_orphaned_bytes(const tl_node *node);

#endif
