/* Shared libraries that are loaded on first use, so that a program which never needs one does not
 * wait for it to load. cmake/OnDemand.cmake finds their headers and names their files. */
#ifndef TL_BASE_LIBRARY_H
#define TL_BASE_LIBRARY_H

#include "base/error.h"

#include <stdatomic.h>

/* A list of these ends with one that has no name. */
typedef struct {
  const char *name;
  void *place; /* of the pointer to set */
} tl_symbol;

/* For lists of functions: a member that points to one, and a row that sets that member. Both use
 * the name that the library's header maps the function to. */
#define TL_POINTER_TO(function) __typeof__(function) *(function);
#define TL_QUOTED(name) #name
#define TL_SYMBOL(table, function) {TL_QUOTED(function), &(table).function},

/* Returns the name of one that is missing, or NULL. */
const char *tl_find_symbols(void *handle, const tl_symbol *wanted);

typedef struct {
  const char *file;
  const tl_symbol *symbols;
  void *(*open)(const char *file); /* NULL for a plain dlopen */
  atomic_bool is_loaded;
} tl_library;

tl_status tl_load_library(tl_library *library);

static inline tl_status tl_need_library(tl_library *library) {
  return library->is_loaded ? TL_OK : tl_load_library(library);
}

/* Marks what is defined in a file that the build may leave out. Its address is then NULL. */
#define TL_OPTIONAL __attribute__((weak))

static inline tl_status tl_built_without(const char *library) {
  return tl_fail(TL_UNSUPPORTED, "this tlua was built without %s", library);
}

#endif
