/* Loads libraries one at a time, and never unloads one. */
#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void guard_forks(void) {
  pthread_atfork(take_lock, drop_lock, drop_lock);
}

const char *tl_find_symbols(void *handle, const tl_symbol *wanted) {
  const char *missing = NULL;
  for (; wanted->name; wanted++)
    if (!(*(void **)wanted->place = dlsym(handle, wanted->name))) missing = wanted->name;
  return missing;
}

static tl_status load(tl_library *library) {
  const char *file = library->file;
  void *handle = library->open ? library->open(file) : dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  if (!handle)
    return tl_fail(TL_UNSUPPORTED, "this needs the library %s (%.200s)", file, dlerror());
  const char *missing = tl_find_symbols(handle, library->symbols);
  if (missing) return tl_fail(TL_UNSUPPORTED, "the library %s has no %s", file, missing);
  library->is_loaded = true;
  return TL_OK;
}

tl_status tl_load_library(tl_library *library) {
  take_lock();
  tl_status status = library->is_loaded ? TL_OK : load(library);
  drop_lock();
  return status;
}
