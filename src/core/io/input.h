/* Bytes to be read in order, from a file or through a decompressor. How many there can be is known
 * from the start, so that a header's claims are checked before anything is allocated for them. */
#ifndef TL_IO_INPUT_H
#define TL_IO_INPUT_H

#include "io/arena.h"

/* No deflated stream unpacks to more than this many times its size. */
enum { TL_DEFLATE_RATIO = 1032 };

typedef struct {
  int descriptor;
  int64_t position, size;
  bool is_size_bound; /* the size is only the most that there may be */
  bool was_pipe;
  /* Takes the place of the descriptor. It gives fewer bytes than asked for only at the end. */
  tl_status (*unpack)(void *stream, char *bytes, size_t count, size_t *got);
  void *stream;
} tl_input;

/* A pipe is read to its end here, and is like a file from then on. */
tl_status tl_input_open(const char *path, tl_input *input);
void tl_input_close(tl_input *input);

static inline int64_t tl_input_left(const tl_input *input) { return input->size - input->position; }

tl_status tl_input_read(tl_input *input, void *bytes, size_t count);

/* The same into new memory, with a 0 after the bytes. */
tl_status tl_input_take(tl_input *input, tl_arena *arena, uint64_t count, char **bytes);

/* Checks that nothing is left, which also has a decompressor check its sum. */
tl_status tl_input_finish(tl_input *input);

/* Where a stretch of a file goes. */
typedef struct {
  char *bytes;
  int64_t count;
} tl_stretch;

/* Reads one stretch after another from a file, on many threads. */
tl_status tl_input_scatter(tl_input *input, tl_arena *arena, const tl_stretch *stretches,
                           size_t count);

/* Refuses at once what could never be within the memory limit. */
tl_status tl_check_unpacked(double bytes);

#endif
