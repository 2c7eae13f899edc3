/* The reference-counted memory that views share. Its elements all have one dtype. */
#ifndef TL_TENSOR_STORAGE_H
#define TL_TENSOR_STORAGE_H

#include "base/error.h"

#include <stdalign.h>

typedef struct tl_node tl_node;
typedef struct tl_reader tl_reader;
typedef struct tl_block tl_block;

/* Who can reach a storage's memory. A host can, in all from TL_LENT on. */
typedef enum {
  TL_PRIVATE,
  TL_PACKED,  /* it may go at any time between calls */
  TL_REVOKED, /* it has gone */
  TL_LENT,    /* the host is leaving it alone */
  TL_EXPOSED, /* the host may write it between calls */
  TL_SHARED   /* and so may other threads, so it is counted atomically and lists no readers */
} tl_tenure;

typedef struct {
  size_t references;
  char *data; /* NULL while pending */
  size_t bytes;
  tl_block *block; /* on a GPU, what the back end knows of the data */
  /* These belong to deferred evaluation: the op that will give the values, what to call if it is
   * never needed, and the pending ops that read the values. */
  tl_node *pending;
  void (*abandon)(tl_node *pending);
  tl_reader *readers;
  uint32_t reader_count;
  uint8_t device, tenure;
  uint8_t pins;    /* how many times a host has it acquired, unless it is shared */
  bool is_foreign; /* a host's memory */
  tl_budget *budget;
  alignas(8) char inside[]; /* the elements if they are few, or a tl_owner */
} tl_storage;

tl_status tl_storage_new(size_t bytes, tl_device device, tl_storage **storage);

/* Storage with no memory until tl_storage_fill gives it some. */
tl_status tl_storage_reserve(size_t bytes, tl_device device, tl_storage **storage);
tl_status tl_storage_fill(tl_storage *storage);
void tl_storage_empty(tl_storage *storage);

/* Whom to tell when a host's memory is no longer needed. It starts as nobody. */
typedef struct {
  void (*release)(void *context);
  void *context;
} tl_owner;

tl_status tl_storage_wrap(char *data, size_t bytes, tl_device device, tl_storage **storage);
static inline tl_owner *tl_owner_of(tl_storage *storage) { return (tl_owner *)storage->inside; }

static inline void tl_storage_retain(tl_storage *storage) {
  if (storage->tenure == TL_SHARED)
    __atomic_add_fetch(&storage->references, 1, __ATOMIC_RELAXED);
  else
    storage->references++;
}

void tl_storage_release(tl_storage *storage);

/* Whether a host may be reading or writing it, unseen. */
static inline bool tl_is_exposed(const tl_storage *storage) {
  return storage->tenure >= TL_EXPOSED || storage->pins;
}

/* Whether a host knows its address, and so may have made other storage on the same memory. */
static inline bool tl_has_known_address(const tl_storage *storage) {
  return storage->tenure >= TL_LENT || storage->pins;
}

/* Whether its memory may be exchanged with another storage's. */
static inline bool tl_storage_can_swap(const tl_storage *storage) {
  return storage->data != storage->inside && !tl_has_known_address(storage);
}

#endif
