/* Loads MPI, and never unloads it. */
#include "library.h"

#include <stdio.h>

tlua_mpi_library tlua_mpi = {.size = 1};

bool tlua_mpi_is_loaded(void) { return dlopen(TLUA_MPI_FILE, RTLD_LAZY | RTLD_NOLOAD) != NULL; }

static tl_status refuse(void) {
  char message[400];
  snprintf(message, sizeof message, "this needs the library " TLUA_MPI_FILE " (%s)", dlerror());
  return tl_set_last_error(TL_UNSUPPORTED, message);
}

/* Its symbols are made global for its plug-ins, and are looked up as a linked program's would be,
 * so that a host's copies and a profiler's wrappers are the ones found. */
tl_status tlua_load_mpi(void) {
  static const struct {
    const char *name;
    void *place;
  } symbols[] = {
#define SYMBOL(name) {"MPI_" #name, &tlua_mpi.name},
      TLUA_MPI_FUNCTIONS(SYMBOL)};
  if (!dlopen(TLUA_MPI_FILE, RTLD_LAZY | RTLD_GLOBAL)) return refuse();
  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
    if (!(*(void **)symbols[i].place = dlsym(RTLD_DEFAULT, symbols[i].name))) return refuse();
  tlua_mpi.byte = MPI_BYTE;
  return TL_OK;
}
