/* The buffer cache: a stack of free buffers for each size class.
 * The cache never takes the process far above its peak of live bytes. */
#include "base/buffer.h"
#include "base/memory.h"
#include "base/size_classes.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#if TL_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)0)
#endif

enum {
  HUGE_PAGE = 2 << 20,
  MAPPED_FROM = 1 << 20,
  ABOVE_PEAK = 32 << 20, /* how far live and cached bytes together may pass the peak */
  CACHE_LIMIT = 1 << 30  /* and the most that is cached, whatever the peak was */
};

static struct {
  pthread_mutex_t lock;
  struct {
    tl_free_object *top;
    uint64_t last_use;
  } classes[TL_SIZE_CLASSES];
  size_t bytes;
  uint64_t clock;
} cache;

static void lock_cache(void) { pthread_mutex_lock(&cache.lock); }
static void unlock_cache(void) { pthread_mutex_unlock(&cache.lock); }

/* A child of fork must not inherit the lock from a thread that it lacks. */
__attribute__((constructor)) static void prepare_cache(void) {
  pthread_mutex_init(&cache.lock, NULL);
  pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

/* Maps more than is needed, and trims it to start on a huge page. */
static char *map_pages(size_t capacity) {
  char *mapped =
      mmap(NULL, capacity + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return NULL;
  size_t lead = -(uintptr_t)mapped % HUGE_PAGE;
  if (lead) munmap(mapped, lead);
  munmap(mapped + lead + capacity, HUGE_PAGE - lead);
  madvise(mapped + lead, capacity, MADV_HUGEPAGE);
  return mapped + lead;
}

static char *from_system(size_t capacity) {
  return capacity >= MAPPED_FROM ? map_pages(capacity) : aligned_alloc(64, capacity);
}

static void to_system(char *buffer, size_t capacity) {
  ASAN_UNPOISON_MEMORY_REGION(buffer, capacity);
  if (capacity >= MAPPED_FROM)
    munmap(buffer, capacity);
  else
    free(buffer);
}

static char *pop(int class) {
  tl_free_object *buffer = cache.classes[class].top;
  if (!buffer) return NULL;
  cache.classes[class].top = buffer->next;
  cache.bytes -= tl_class_capacity(class);
  return (char *)buffer;
}

static int stalest_class(void) {
  int stalest = 0;
  uint64_t oldest = UINT64_MAX;
  for (int class = 0; class < TL_SIZE_CLASSES; class ++) {
    if (!cache.classes[class].top || cache.classes[class].last_use >= oldest) continue;
    oldest = cache.classes[class].last_use;
    stalest = class;
  }
  return stalest;
}

static void shrink_to(size_t bytes) {
  while (cache.bytes > bytes) {
    int class = stalest_class();
    while (cache.bytes > bytes && cache.classes[class].top)
      to_system(pop(class), tl_class_capacity(class));
  }
}

static char *from_cache(int class) {
  lock_cache();
  char *buffer = pop(class);
  if (!buffer)
    shrink_to((size_t)tl_max((int64_t)tl_peak_live() - (int64_t)tl_host_live(), 0) + ABOVE_PEAK);
  unlock_cache();
  return buffer;
}

tl_status tl_buffer_new(size_t bytes, char **buffer) {
  tl_enrol_thread();
  TL_TRY(tl_claim_bytes(bytes));
  int class = tl_size_class(bytes);
  char *found = from_cache(class);
  if (!found) found = from_system(tl_class_capacity(class));
  if (!found) {
    tl_drop_cache();
    found = from_system(tl_class_capacity(class));
  }
  if (!found) {
    tl_return_bytes(bytes);
    return tl_fail(TL_NO_MEMORY, "out of memory: the system refused %s", tl_bytes_text(bytes).text);
  }
  ASAN_POISON_MEMORY_REGION(found, tl_class_capacity(class));
  ASAN_UNPOISON_MEMORY_REGION(found, bytes);
  *buffer = found;
  return TL_OK;
}

void tl_buffer_free(char *buffer, size_t bytes) {
  int class = tl_size_class(bytes);
  size_t capacity = tl_class_capacity(class);
  tl_enrol_thread();
  tl_return_bytes(bytes);
  if (capacity > CACHE_LIMIT) {
    to_system(buffer, capacity);
    return;
  }
  tl_free_object *link = (tl_free_object *)buffer;
  ASAN_POISON_MEMORY_REGION(buffer, capacity);
  ASAN_UNPOISON_MEMORY_REGION(link, sizeof *link);
  lock_cache();
  shrink_to(CACHE_LIMIT - capacity);
  link->next = cache.classes[class].top;
  cache.classes[class].top = link;
  cache.classes[class].last_use = ++cache.clock;
  cache.bytes += capacity;
  unlock_cache();
}

size_t tl_cached_bytes(void) {
  lock_cache();
  size_t bytes = cache.bytes;
  unlock_cache();
  return bytes;
}

void tl_drop_cache(void) {
  lock_cache();
  shrink_to(0);
  unlock_cache();
}
