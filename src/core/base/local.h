/* What each thread keeps for itself, so that the paths taken by tiny tensors need no lock: freed
 * small objects, scratch memory, and counts. All of it is given back when the thread ends. */
#ifndef TL_BASE_LOCAL_H
#define TL_BASE_LOCAL_H

#include "base/error.h"

#if defined(__SANITIZE_ADDRESS__)
#define TL_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define TL_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define TL_ADDRESS_SANITIZER 0
#endif

enum { TL_OBJECT_UNIT = 32, TL_OBJECT_LIMIT = 1024 };

typedef struct tl_free_object {
  struct tl_free_object *next;
} tl_free_object;

typedef struct {
  tl_free_object *objects[TL_OBJECT_LIMIT / TL_OBJECT_UNIT + 1];
  size_t object_room; /* bytes that the lists may still take; none until the thread is enrolled */
  bool enrolled;
  int64_t unreported; /* live bytes not yet added to the process's count */
  void *scratch;
  size_t scratch_bytes;
  tl_work work;
  tl_budget *budget;
  const int *interrupt_flag;
} tl_local_state;

extern _Thread_local tl_local_state tl_local;

/* Arranges for the clean-up. It comes before the thread keeps or counts anything. */
void tl_enrol_thread(void);

void *tl_object_from_heap(size_t bytes);
void tl_object_to_heap(void *object);

static inline size_t tl_object_units(size_t bytes) {
  return (bytes + TL_OBJECT_UNIT - 1) / TL_OBJECT_UNIT;
}

/* Up to TL_OBJECT_LIMIT bytes. NULL means TL_NO_MEMORY, with the message set. */
static inline void *tl_object_new(size_t bytes) {
  size_t units = tl_object_units(bytes);
  tl_free_object *object = tl_local.objects[units];
  if (!object) return tl_object_from_heap(TL_ADDRESS_SANITIZER ? bytes : units * TL_OBJECT_UNIT);
  tl_local.objects[units] = object->next;
  tl_local.object_room += units * TL_OBJECT_UNIT;
  return object;
}

static inline void tl_object_free(void *memory, size_t bytes) {
  size_t units = tl_object_units(bytes);
  if (tl_local.object_room < units * TL_OBJECT_UNIT) {
    tl_object_to_heap(memory);
    return;
  }
  tl_free_object *object = memory;
  object->next = tl_local.objects[units];
  tl_local.objects[units] = object;
  tl_local.object_room -= units * TL_OBJECT_UNIT;
}

/* Memory aligned to 64 bytes that lasts until this thread's next call. NULL as above. */
void *tl_scratch(size_t bytes);

/* The flag may be NULL. */
static inline bool tl_is_raised(const int *flag) {
  return flag && __atomic_load_n(flag, __ATOMIC_RELAXED);
}

static inline tl_status tl_check_interrupt(const int *flag) {
  return tl_is_raised(flag) ? tl_fail(TL_INTERRUPTED, "interrupted!") : TL_OK;
}

static inline void tl_count_pass(int64_t elements) {
  tl_local.work.passes++;
  tl_local.work.elements += (uint64_t)elements;
}

#endif
