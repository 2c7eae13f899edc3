/* The reference-counted memory that views share. Its elements all have one dtype. */
#ifndef TL_TENSOR_STORAGE_H
#define TL_TENSOR_STORAGE_H

#include "base/error.h"

#include <stdalign.h>

typedef struct tl_node tl_node;
typedef struct tl_reader tl_reader;

typedef struct {
  size_t references;
  char *data; /* NULL while pending */
  size_t bytes;
  /* These belong to deferred evaluation: the op that will give the values, what to call if it is
   * never needed, and the pending ops that read the values. */
  tl_node *pending;
  void (*abandon)(tl_node *pending);
  tl_reader *readers;
  uint32_t reader_count;
  bool is_packed;           /* in memory that may go at any time between calls */
  alignas(8) char inside[]; /* the elements, if they are few */
} tl_storage;

tl_status tl_storage_new(size_t bytes, tl_storage **storage);

/* Storage with no memory until tl_storage_fill gives it some. */
tl_status tl_storage_reserve(size_t bytes, tl_storage **storage);
tl_status tl_storage_fill(tl_storage *storage);
void tl_storage_empty(tl_storage *storage);

void tl_storage_release(tl_storage *storage);

/* Whether its memory may be exchanged with another storage's. */
static inline bool tl_storage_can_swap(const tl_storage *storage) {
  return storage->data != storage->inside;
}

#endif
