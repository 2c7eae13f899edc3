/* Shows notes and passes messages. Nothing here fails on one rank alone once the others are waiting
 * for it. */
#include "library.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_NOTE = 124, MOST_PIECE_BYTES = 1 << 30 }; /* MPI counts in an int */

/* What each rank shows first. Only if a note does not fit is there a second round. */
typedef struct {
  int length;
  char text[SHORT_NOTE];
} card;

static card *cards;
static int *lengths, *starts; /* in long_notes */
static char *long_notes;      /* NULL if the cards hold them all */

void tlua_open_steps(void) {
  cards = calloc((size_t)tlua_mpi.size, sizeof *cards);
  lengths = calloc((size_t)tlua_mpi.size, 2 * sizeof *lengths);
  if (!cards || !lengths) tlua_mpi.Abort(tlua_mpi.ranks, EXIT_FAILURE);
  starts = lengths + tlua_mpi.size;
}

const char *tlua_note_of(int rank, size_t *length) {
  *length = (size_t)cards[rank].length;
  return long_notes ? long_notes + starts[rank] : cards[rank].text;
}

/* It fails on every rank or on none. */
static tl_status show_long_notes(const char *note) {
  int total = 0, all_have_room;
  for (int rank = 0; rank < tlua_mpi.size; rank++) {
    starts[rank] = total;
    lengths[rank] = cards[rank].length;
    if (__builtin_add_overflow(total, lengths[rank], &total) || total == INT_MAX)
      return tl_set_last_error(TL_INVALID, "the ranks' keys, strings and numbers pass the limit of "
                                           "2 GB in all; use tensors");
  }
  long_notes = malloc((size_t)total + 1);
  tlua_mpi.Allreduce(&(int){long_notes != NULL}, &all_have_room, 1, MPI_INT, MPI_MIN,
                     tlua_mpi.ranks);
  if (!all_have_room) return tl_set_last_error(TL_NO_MEMORY, "a rank is out of memory");
  tlua_mpi.Allgatherv(note, lengths[tlua_mpi.rank], tlua_mpi.byte, long_notes, lengths, starts,
                      tlua_mpi.byte, tlua_mpi.ranks);
  return TL_OK;
}

static tl_status show_note(const char *note, size_t length, bool *is_agreed) {
  card own = {.length = length < INT_MAX ? (int)length : INT_MAX};
  bool is_long = false;
  memcpy(own.text, note, length < SHORT_NOTE ? length : SHORT_NOTE);
  free(long_notes);
  long_notes = NULL;
  tlua_mpi.Allgather(&own, sizeof own, tlua_mpi.byte, cards, sizeof own, tlua_mpi.byte,
                     tlua_mpi.ranks);
  for (int rank = 0; rank < tlua_mpi.size; rank++) is_long |= cards[rank].length > SHORT_NOTE;
  tl_status status = is_long ? show_long_notes(note) : TL_OK;
  *is_agreed = status == TL_OK;
  for (int rank = 0; rank < tlua_mpi.size && *is_agreed; rank++) {
    size_t other_length;
    const char *other = tlua_note_of(rank, &other_length);
    *is_agreed = other_length == length && memcmp(other, note, length) == 0;
  }
  return status;
}

void tlua_close_steps(void) {
  for (bool is_agreed = false; !is_agreed;) show_note("", 0, &is_agreed);
  free(cards);
  free(lengths);
}

/* Returns how many requests it started. */
static int start_message(const tlua_step *step, size_t index, MPI_Request *requests) {
  const tlua_message *message = &step->messages[index];
  int started = 0;
  for (size_t done = 0; done < message->length; done += MOST_PIECE_BYTES) {
    size_t left = message->length - done;
    int length = left < MOST_PIECE_BYTES ? (int)left : MOST_PIECE_BYTES;
    char *piece = message->bytes + done;
    if (step->root >= 0)
      tlua_mpi.Bcast(piece, length, tlua_mpi.byte, step->root, tlua_mpi.ranks);
    else if (index < step->sends)
      tlua_mpi.Isend(piece, length, tlua_mpi.byte, message->peer, 0, tlua_mpi.ranks,
                     &requests[started++]);
    else
      tlua_mpi.Irecv(piece, length, tlua_mpi.byte, message->peer, 0, tlua_mpi.ranks,
                     &requests[started++]);
  }
  return started;
}

tl_status tlua_take_step(const tlua_step *step, bool *is_agreed) {
  *is_agreed = true;
  if (tlua_mpi.size == 1) return TL_OK;
  if (tlua_mpi.has_ended) return tl_set_last_error(TL_INVALID, "MPI has been finalised");
  size_t most = 1;
  for (size_t i = 0; i < step->count; i++) most += step->messages[i].length / MOST_PIECE_BYTES + 1;
  MPI_Request *requests = calloc(most, sizeof(MPI_Request));
  if (!requests) return tl_set_last_error(TL_NO_MEMORY, "out of memory");
  tl_status status = show_note(step->note, step->note_length, is_agreed);
  int started = 0;
  for (size_t i = 0; i < step->count && *is_agreed; i++)
    started += start_message(step, i, requests + started);
  if (started) tlua_mpi.Waitall(started, requests, MPI_STATUSES_IGNORE);
  free(requests);
  return status;
}
