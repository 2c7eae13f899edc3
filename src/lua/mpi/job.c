/* Joins the job and leaves it. Whoever initialised MPI, tlua or its host, also finalises it. */
#include "library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_joined;
static pthread_t joining_thread;
static pid_t joining_process;

/* A rank that has failed cannot wait for the others, which may be waiting for it. */
static void end_process(int status, void *unused) {
  (void)unused;
  if (getpid() != joining_process || tlua_mpi.has_ended) return;
  fflush(NULL);
  if (status != EXIT_SUCCESS && tlua_mpi.size > 1) tlua_mpi.Abort(MPI_COMM_WORLD, status);
  tlua_mpi.Finalize();
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, which calls this. */
static int leave(MPI_Comm self, int key, void *value, void *context) {
  (void)self, (void)key, (void)value, (void)context;
  tlua_close_steps();
  tlua_mpi.Comm_free(&tlua_mpi.ranks);
  tlua_mpi.has_ended = true;
  return MPI_SUCCESS;
}

static int skip_copy(MPI_Comm from, int key, void *context, void *value, void *copy, int *copies) {
  (void)from, (void)key, (void)context, (void)value, (void)copy;
  *copies = false;
  return MPI_SUCCESS;
}

static void enter(bool owns_mpi) {
  int provided, key;
  if (owns_mpi) tlua_mpi.Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  if (owns_mpi) on_exit(end_process, NULL);
  tlua_mpi.Comm_dup(MPI_COMM_WORLD, &tlua_mpi.ranks);
  tlua_mpi.Comm_set_errhandler(tlua_mpi.ranks, MPI_ERRORS_ARE_FATAL);
  tlua_mpi.Comm_rank(tlua_mpi.ranks, &tlua_mpi.rank);
  tlua_mpi.Comm_size(tlua_mpi.ranks, &tlua_mpi.size);
  tlua_open_steps();
  tlua_share_cores(owns_mpi);
  tlua_mpi.Comm_create_keyval(skip_copy, leave, &key, NULL);
  tlua_mpi.Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

/* Launchers speak PMIx or PMI. Without one, MPI would start a daemon to serve a single rank. */
static tl_status join(void) {
  bool is_launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
  int is_initialised, is_finalised;
  joining_thread = pthread_self();
  joining_process = getpid();
  if (!is_launched && !tlua_mpi_is_loaded()) return TL_OK;
  tl_status status = tlua_load_mpi();
  if (status) return status;
  tlua_mpi.Initialized(&is_initialised);
  tlua_mpi.Finalized(&is_finalised);
  if (is_finalised) return tl_set_last_error(TL_INVALID, "MPI has been finalised");
  if (is_launched || is_initialised) enter(!is_initialised);
  return TL_OK;
}

tl_status tlua_join_job(int *rank, int *size) {
  pthread_mutex_lock(&lock);
  tl_status status = has_joined ? TL_OK : join();
  has_joined = status == TL_OK;
  if (has_joined && tlua_mpi.size > 1 && !pthread_equal(joining_thread, pthread_self()))
    status = tl_set_last_error(TL_INVALID, "another thread of this rank has the module already");
  *rank = tlua_mpi.rank;
  *size = tlua_mpi.size;
  pthread_mutex_unlock(&lock);
  return status;
}
