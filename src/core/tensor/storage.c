/* Makes and frees storage. A tiny tensor's elements share one allocation with it. */
#include "tensor/storage.h"
#include "base/budget.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "tensor/gpu.h"

enum {
  INSIDE_LIMIT = TL_OBJECT_LIMIT - sizeof(tl_storage),
  OVERHEAD = 2 * TL_OBJECT_LIMIT /* charged for the struct, and for a pending op and its views */
};

static tl_storage *new_object(size_t bytes, tl_device device, size_t inside) {
  tl_budget *budget = tl_local.budget;
  if (tl_charge(budget, OVERHEAD)) return NULL;
  tl_storage *storage = tl_object_new(sizeof *storage + inside);
  if (storage)
    *storage =
        (tl_storage){.references = 1, .bytes = bytes, .budget = budget, .device = (uint8_t)device};
  else
    tl_refund(budget, OVERHEAD);
  return storage;
}

static void free_object(tl_storage *storage, size_t inside) {
  tl_refund(storage->budget, OVERHEAD);
  tl_object_free(storage, sizeof *storage + inside);
}

tl_status tl_storage_reserve(size_t bytes, tl_device device, tl_storage **storage) {
  *storage = new_object(bytes, device, 0);
  return *storage ? TL_OK : TL_NO_MEMORY;
}

static tl_status allocate(tl_storage *storage) {
  if (storage->device == TL_CPU) return tl_buffer_new(storage->bytes, &storage->data);
  return storage->bytes ? tl_gpu_allocate(storage) : TL_OK;
}

tl_status tl_storage_fill(tl_storage *storage) {
  TL_TRY(tl_charge(storage->budget, storage->bytes));
  tl_status status = allocate(storage);
  if (status) tl_refund(storage->budget, storage->bytes);
  tl_local.work.allocations += !status;
  return status;
}

void tl_storage_empty(tl_storage *storage) {
  bool is_own = storage->data && !storage->is_foreign;
  if (storage->block)
    tl_gpu_free(storage);
  else if (is_own)
    tl_buffer_free(storage->data, storage->bytes);
  if (is_own) tl_refund(storage->budget, storage->bytes);
  storage->data = NULL;
}

static tl_status new_with_buffer(size_t bytes, tl_device device, tl_storage **storage) {
  TL_TRY(tl_storage_reserve(bytes, device, storage));
  tl_status status = tl_storage_fill(*storage);
  if (status) tl_storage_release(*storage);
  return status;
}

tl_status tl_storage_new(size_t bytes, tl_device device, tl_storage **storage) {
  if (bytes > INSIDE_LIMIT || device != TL_CPU) return new_with_buffer(bytes, device, storage);
  TL_TRY(tl_claim_bytes(bytes));
  *storage = new_object(bytes, device, bytes);
  if (!*storage) {
    tl_return_bytes(bytes);
    return TL_NO_MEMORY;
  }
  (*storage)->data = (*storage)->inside;
  tl_local.work.allocations++;
  return TL_OK;
}

tl_status tl_storage_wrap(char *data, size_t bytes, tl_device device, tl_storage **storage) {
  tl_storage *made = *storage = new_object(bytes, device, sizeof(tl_owner));
  if (!made) return TL_NO_MEMORY;
  made->data = data;
  made->is_foreign = true;
  made->tenure = TL_EXPOSED;
  *tl_owner_of(made) = (tl_owner){0};
  tl_status status = device != TL_CPU && bytes ? tl_gpu_adopt(made) : TL_OK;
  if (status) tl_storage_release(made);
  return status;
}

void tl_storage_release(tl_storage *storage) {
  if (storage->tenure == TL_SHARED ? __atomic_sub_fetch(&storage->references, 1, __ATOMIC_ACQ_REL)
                                   : --storage->references)
    return;
  if (storage->data == storage->inside) {
    tl_return_bytes(storage->bytes);
    free_object(storage, storage->bytes);
    return;
  }
  if (storage->pending) storage->abandon(storage->pending);
  tl_owner owner = storage->is_foreign ? *tl_owner_of(storage) : (tl_owner){0};
  /* Other threads can see a loan until its owner takes it off the list. */
  if (storage->tenure == TL_LENT && owner.release) {
    owner.release(owner.context);
    owner.release = NULL;
  }
  tl_storage_empty(storage);
  free_object(storage, storage->is_foreign ? sizeof owner : 0);
  if (owner.release) owner.release(owner.context);
}
