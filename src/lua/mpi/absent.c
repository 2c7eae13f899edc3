/* Stands in for the job in a build without MPI. */
#include "job.h"

static tl_status refuse(void) {
  return tl_set_last_error(TL_UNSUPPORTED,
                           "this tlua was built without MPI; install it, and build tlua again");
}

tl_status tlua_join_job(int *rank, int *size) {
  *rank = *size = 0;
  return refuse();
}

tl_status tlua_take_step(const tlua_step *step, bool *is_agreed) {
  (void)step;
  *is_agreed = false;
  return refuse();
}

const char *tlua_note_of(int rank, size_t *length) {
  (void)rank;
  *length = 0;
  return "";
}
