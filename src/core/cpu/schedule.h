/* A program bound to kernels and to a tiling: where each value lives, and which kernel makes it.
 *
 * A tile is computed in runs, either one for the whole tile or one for each row, and a run in
 * blocks small enough that intermediate values stay in the first-level cache. Kernels see only
 * unit strides and repeated elements; any other input is gathered first. */
#ifndef TL_CPU_SCHEDULE_H
#define TL_CPU_SCHEDULE_H

#include "cpu/isa.h"
#include "cpu/tiling.h"

typedef enum {
  TL_PLACE_CONSTANT,
  TL_PLACE_DIRECT,   /* read or written where it lies */
  TL_PLACE_REPEATED, /* one element for a whole run, read where it lies */
  TL_PLACE_TILE,     /* gathered to scratch, or left there as the result */
  TL_PLACE_BLOCK,    /* in scratch, one block at a time */
  TL_PLACE_SINGLE    /* in scratch, as one element that stands for the block */
} tl_place_kind;

typedef struct {
  uint8_t kind;
  uint8_t step;       /* bytes from one element of a run to the next, if the place moves with it */
  uint32_t offset;    /* in a thread's scratch */
  ptrdiff_t row_step; /* bytes from one run to the next */
} tl_place;

typedef struct {
  const tl_kernel *kernel;
  uint8_t repeated;
  uint16_t result, operands[TL_MAX_OPERANDS];
} tl_step;

/* What becomes of the result. */
typedef enum {
  TL_SINK_STORE,  /* written to the loop's output */
  TL_SINK_STREAM, /* the same, past the caches */
  TL_SINK_DENSE   /* handed to the caller as a dense tile */
} tl_sink;

typedef struct {
  const tl_program *program;
  const tl_loop *loop;
  tl_tiling tiling;
  tl_sink sink;
  bool by_rows;
  int64_t block;
  size_t scratch_bytes; /* for each thread */
  int result, step_count;
  tl_step steps[TL_MAX_VALUES];
  tl_place places[TL_MAX_VALUES + 1];
} tl_schedule;

/* Whether a tensor has the first `depth` axes of a loop one after another, `stride` apart. */
bool tl_is_run(const tl_loop *loop, const tl_access *access, int depth, int64_t stride);

/* Fills in the rest of a schedule whose program, loop, tiling, sink and by_rows are set. */
void tl_complete_schedule(tl_schedule *schedule);

/* Roughly how long one thread would take over the whole loop. */
double tl_nanoseconds(const tl_schedule *schedule);

/* One thread's view of a schedule. */
typedef struct {
  const tl_schedule *schedule;
  char *data[TL_MAX_VALUES + 1];
  struct {
    const char *from; /* what the scratch holds, so that a repeating pattern is gathered once */
    int64_t size, columns;
  } gathered[TL_MAX_LEAVES];
} tl_worker;

void tl_start_worker(tl_worker *worker, const tl_schedule *schedule, char *scratch);

/* Returns where the tile's result is. */
const char *tl_compute_tile(tl_worker *worker, const tl_tile *tile);

#endif
