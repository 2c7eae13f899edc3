/* The MPI library, which is loaded and not linked, and what the files that call it share. MPI ends
 * the job by itself when one of its calls fails, so their statuses go unread. */
#ifndef TLUA_MPI_LIBRARY_H
#define TLUA_MPI_LIBRARY_H

#include "job.h"

#include <dlfcn.h>
#include <mpi.h>

/* Open MPI's constants are the addresses of its variables. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)dlsym(RTLD_DEFAULT, #variable))

// clang-format off
#define TLUA_MPI_FUNCTIONS(X)                                                                 \
  X(Abort) X(Allgather) X(Allgatherv) X(Allreduce) X(Bcast) X(Comm_create_keyval) X(Comm_dup) \
  X(Comm_free) X(Comm_rank) X(Comm_set_attr) X(Comm_set_errhandler) X(Comm_size)              \
  X(Comm_split_type) X(Finalize) X(Finalized) X(Init_thread) X(Initialized) X(Irecv) X(Isend) \
  X(Waitall)
// clang-format on

typedef struct {
#define POINTER(name) __typeof__(MPI_##name) *(name);
  TLUA_MPI_FUNCTIONS(POINTER)
#undef POINTER
  MPI_Datatype byte;
  MPI_Comm ranks; /* a copy of the world, so that a host's own messages stay apart */
  int rank, size;
  bool has_ended;
} tlua_mpi_library;

extern tlua_mpi_library tlua_mpi;

bool tlua_mpi_is_loaded(void); /* by the host, if not by tlua */
tl_status tlua_load_mpi(void);

/* Every rank calls each of these, once. */
void tlua_share_cores(bool may_unbind);
void tlua_open_steps(void);
void tlua_close_steps(void);

#endif
