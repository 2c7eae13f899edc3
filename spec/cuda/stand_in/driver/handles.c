// Handles are numbers that are never used twice, so a stale or foreign one is always noticed.
#include "driver/driver.h"

// Keeps clear of NULL and the special streams.
enum { FIRST_HANDLE = 0x100 };

typedef struct {
  HandleKind kind;
  Context *context;
  void *object;
  void (*release)(void *object);
} Entry;

static Entry *entries;
static size_t entry_count;

static Entry *entry_of(const void *handle) {
  uintptr_t index = (uintptr_t)handle - FIRST_HANDLE;
  return index < entry_count ? &entries[index] : NULL;
}

void *handle_create(HandleKind kind, Context *context, void *object,
                    void (*release)(void *object)) {
  APPEND(entries, entry_count) = (Entry){kind, context, object, release};
  return (void *)(FIRST_HANDLE + entry_count - 1);
}

void *handle_object(const void *handle, HandleKind kind, const Context *context) {
  const Entry *entry = entry_of(handle);
  if (!entry || entry->kind != kind || (context && entry->context != context)) return NULL;
  return entry->object;
}

static void destroy(Entry *entry) {
  if (entry && entry->release) entry->release(entry->object);
  if (entry) *entry = (Entry){0};
}

void handle_destroy(const void *handle) { destroy(entry_of(handle)); }

void handles_destroy_all(const Context *context) {
  for (size_t index = 0; index < entry_count; index++)
    if (entries[index].context == context) destroy(&entries[index]);
}
