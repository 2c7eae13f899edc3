/* This process's part in an MPI job. Ranks count from 0 here.
 *
 * Ranks communicate only in steps. In a step each rank shows a note to all the others, and messages
 * pass only if the notes are all the same. So a rank that has gone astray is always noticed. A rank
 * that has finished shows empty notes until the others have finished too. */
#ifndef TLUA_MPI_JOB_H
#define TLUA_MPI_JOB_H

#include <tlua/tensor.h>

/* Joins the job, the first time. A process that no launcher started is a job of one rank. */
tl_status tlua_join_job(int *rank, int *size);

typedef struct {
  int peer;
  char *bytes;
  size_t length;
} tlua_message;

typedef struct {
  const char *note;
  size_t note_length;
  const tlua_message *messages; /* those to send, then those to receive */
  size_t sends, count;
  int root; /* of a broadcast, whose messages name no peer; otherwise -1 */
} tlua_step;

/* Says whether the notes were all the same. */
tl_status tlua_take_step(const tlua_step *step, bool *is_agreed);

/* The note that a rank showed in the last step. */
const char *tlua_note_of(int rank, size_t *length);

#endif
