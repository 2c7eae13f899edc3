/* A program bound to kernels and to a tiling: where each value lives, and which kernel makes it.
 *
 * A tile is computed in runs, either one for it all or one for each step along its last axis, and a
 * run in groups of a few vectors, by a chain. Kernels see only unit strides: an input that is not
 * contiguous along a run, or constant along it, is gathered first. */
#ifndef TL_CPU_SCHEDULE_H
#define TL_CPU_SCHEDULE_H

#include "cpu/isa.h"
#include "cpu/tiling.h"

typedef enum {
  TL_PLACE_DIRECT,   /* read or written where it lies */
  TL_PLACE_TILE,     /* a whole tile in scratch: a gathered input, or a result */
  TL_PLACE_GROUP,    /* one group at a time in scratch, if it leaves the registers at all */
  TL_PLACE_CONSTANT, /* these three are one element: for good, */
  TL_PLACE_REPEATED, /* from an input for each run, */
  TL_PLACE_UNIFORM   /* or computed from such values for each run */
} tl_place_kind;

typedef struct {
  uint8_t kind, width;
  bool is_filled;  /* its one element is spread over a group in scratch, for a kernel to read */
  uint32_t offset; /* in a thread's scratch */
} tl_place;

static inline bool tl_is_one_element(const tl_place *place) {
  return place->kind >= TL_PLACE_CONSTANT;
}

typedef struct {
  const tl_kernel *kernel;
  uint8_t repeated;
  uint16_t result, operands[TL_MAX_OPERANDS];
} tl_step;

/* What becomes of the result. */
typedef enum {
  TL_SINK_STORE,  /* written to the loop's output */
  TL_SINK_STREAM, /* the same, past the caches; tl_complete_schedule chooses this itself */
  TL_SINK_DENSE   /* handed to the caller, dense along each run */
} tl_sink;

/* Past a program's values come the copy that one with no steps needs, and a spare group. */
enum { TL_MAX_PLACES = TL_MAX_VALUES + 2 };

typedef struct {
  const tl_program *program;
  const tl_loop *loop;
  tl_tiling tiling;
  tl_sink sink;
  bool by_rows;

  bool in_place;        /* the output is an input too */
  bool outgrows_cache;  /* it moves more bytes than a cache would keep */
  bool may_stream;      /* and so many more that its result is better sent past it */
  size_t scratch_bytes; /* for each thread */
  int result, spare;
  int step_count, uniform_count;
  tl_dtype accumulator;
  int64_t group;
  const tl_chain_kernels *chain; /* NULL if one kernel call does a whole run */
  uint16_t input_values[TL_MAX_LEAVES];
  uint16_t last_reader[TL_MAX_PLACES];
  tl_place places[TL_MAX_PLACES];
  tl_step steps[TL_MAX_VALUES], uniforms[TL_MAX_VALUES];
  tl_stage stages[3 * TL_MAX_VALUES + 1];
} tl_schedule;

/* Whether a tensor has the first `depth` axes of a loop one after another, `stride` apart. */
bool tl_is_run(const tl_loop *loop, const tl_access *access, int depth, int64_t stride);

static inline bool tl_needs_gathering(const tl_loop *loop, const tl_access *access, int depth) {
  return !tl_is_run(loop, access, depth, 1) && !tl_is_run(loop, access, depth, 0);
}

/* Fills in the rest of a schedule whose program, loop, tiling, sink and by_rows are set. */
void tl_complete_schedule(tl_schedule *schedule);

/* The last part of that: turns the steps into stages. */
void tl_build_chain(tl_schedule *schedule);

/* Roughly how long one thread would take over the whole loop. */
double tl_nanoseconds(const tl_schedule *schedule);

/* Where a tensor's next run starts, and the bytes from one run to the next. */
typedef struct {
  char *data;
  ptrdiff_t step;
} tl_cursor;

/* What a tile of scratch holds, so that a repeating pattern is gathered only once. */
typedef struct {
  const char *from;
  int64_t lengths[TL_MAX_AXES];
} tl_gathered;

/* One thread's view of a schedule. */
typedef struct {
  const tl_schedule *schedule;
  char *scratch;
  uintptr_t addresses[TL_MAX_PLACES]; /* of each value in the current run */
  tl_cursor inputs[TL_MAX_LEAVES];
  tl_gathered gathered[TL_MAX_LEAVES];
} tl_worker;

void tl_start_worker(tl_worker *worker, const tl_schedule *schedule, char *scratch);

/* Returns where the tile's result is. */
tl_cursor tl_compute_tile(tl_worker *worker, const tl_tile *tile);

#endif
