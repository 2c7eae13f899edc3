/* Makes and frees storage. A tiny tensor's elements share one allocation with it. */
#include "tensor/storage.h"
#include "base/buffer.h"
#include "base/memory.h"

enum { INSIDE_LIMIT = TL_OBJECT_LIMIT - sizeof(tl_storage) };

static tl_storage *new_object(size_t bytes, size_t inside) {
  tl_storage *storage = tl_object_new(sizeof *storage + inside);
  if (storage) *storage = (tl_storage){.references = 1, .bytes = bytes};
  return storage;
}

tl_status tl_storage_reserve(size_t bytes, tl_storage **storage) {
  *storage = new_object(bytes, 0);
  return *storage ? TL_OK : TL_NO_MEMORY;
}

tl_status tl_storage_fill(tl_storage *storage) {
  TL_TRY(tl_buffer_new(storage->bytes, &storage->data));
  tl_local.work.allocations++;
  return TL_OK;
}

void tl_storage_empty(tl_storage *storage) {
  if (storage->data) tl_buffer_free(storage->data, storage->bytes);
  storage->data = NULL;
}

static tl_status new_with_buffer(size_t bytes, tl_storage **storage) {
  TL_TRY(tl_storage_reserve(bytes, storage));
  tl_status status = tl_storage_fill(*storage);
  if (status) tl_storage_release(*storage);
  return status;
}

tl_status tl_storage_new(size_t bytes, tl_storage **storage) {
  if (bytes > INSIDE_LIMIT) return new_with_buffer(bytes, storage);
  TL_TRY(tl_claim_bytes(bytes));
  *storage = new_object(bytes, bytes);
  if (!*storage) {
    tl_return_bytes(bytes);
    return TL_NO_MEMORY;
  }
  (*storage)->data = (*storage)->inside;
  tl_local.work.allocations++;
  return TL_OK;
}

void tl_storage_release(tl_storage *storage) {
  if (--storage->references) return;
  if (storage->data == storage->inside) {
    tl_return_bytes(storage->bytes);
    tl_object_free(storage, sizeof *storage + storage->bytes);
    return;
  }
  if (storage->pending) storage->abandon(storage->pending);
  tl_storage_empty(storage);
  tl_object_free(storage, sizeof *storage);
}
