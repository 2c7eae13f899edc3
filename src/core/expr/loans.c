/* Loans are listed, so that a write through other storage can find them by address.
 *
 * Revoked storage stays pending for ever, on a node that cannot be computed. Whatever needs a
 * tensor's values evaluates it first, so no op has to check for itself. */
#include "expr/loans.h"
#include "base/local.h"
#include "tensor/geometry.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct loan {
  struct loan *next, **link;
  tl_tensor *whole; /* its reference to the storage is not counted */
} loan;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static loan *loans;
static atomic_size_t loan_count;

static void lock_list(void) { pthread_mutex_lock(&lock); }
static void unlock_list(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void keep_lock_across_forks(void) {
  pthread_atfork(lock_list, unlock_list, unlock_list);
}

static void strike_off(void *context) {
  loan *ended = context;
  lock_list();
  *ended->link = ended->next;
  if (ended->next) ended->next->link = ended->link;
  unlock_list();
  loan_count--;
  ended->whole->storage = NULL;
  tl_release(ended->whole);
  tl_object_free(ended, sizeof *ended);
}

tl_status tl_start_loan(const tl_tensor *tensor) {
  tl_storage *storage = tensor->storage;
  tl_tensor *whole;
  TL_TRY(tl_alias(tensor, &whole));
  loan *added = tl_object_new(sizeof *added);
  if (!added) return tl_hand_over(TL_NO_MEMORY, whole, NULL);
  storage->references--;
  storage->tenure = TL_LENT;
  *tl_owner_of(storage) = (tl_owner){strike_off, added};
  loan_count++;
  lock_list();
  *added = (loan){loans, &loans, whole};
  if (loans) loans->link = &added->next;
  loans = added;
  unlock_list();
  return TL_OK;
}

/* A loan that the target overlaps cannot be in use by another thread, so its readers are safe to
 * see. */
tl_storage *tl_overlapping_loan(const tl_tensor *target) {
  if (loan_count <= (target->storage->tenure == TL_LENT)) return NULL;
  tl_storage *found = NULL;
  lock_list();
  for (const loan *each = loans; each && !found; each = each->next) {
    tl_storage *other = each->whole->storage;
    if (other != target->storage && tl_may_overlap(target, each->whole) &&
        tl_may_overlap(each->whole, target) && other->readers)
      found = other;
  }
  unlock_list();
  return found;
}

static void keep_node(tl_node *node) { (void)node; }

/* Pending results that read it go the same way. */
static void revoke(tl_storage *storage) {
  static tl_node never = {.uses = 1};
  storage->references++;
  while (storage->readers) revoke(storage->readers->node->whole->storage);
  if (storage->pending) tl_node_free(storage->pending);
  storage->tenure = TL_REVOKED;
  storage->pending = &never;
  storage->abandon = keep_node;
  tl_storage_release(storage);
}

void tl_revoke_first_payer(tl_storage *storage) {
  const tl_budget *budget = storage->readers->node->budget;
  for (const tl_reader *reader = storage->readers; reader;) {
    bool goes = reader->node->budget == budget;
    if (goes) revoke(reader->node->whole->storage);
    reader = goes ? storage->readers : reader->next;
  }
}

void tl_end_loan(tl_storage *storage) {
  strike_off(tl_owner_of(storage)->context);
  *tl_owner_of(storage) = (tl_owner){0};
  revoke(storage);
  tl_storage_empty(storage);
}

tl_status tl_refuse_revoked(const tl_storage *storage) {
  if (storage->is_foreign) return tl_invalid("the host has revoked this tensor's memory");
  return tl_invalid("the host has revoked this result's input, and there was no memory for a copy");
}
