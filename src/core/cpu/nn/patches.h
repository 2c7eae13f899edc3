/* Patches: a matrix small enough for the cache, with a column for each window of a band and a row
 * for each tap of each channel. They turn convolution into products, and pooling into maxima. */
#ifndef TL_CPU_NN_PATCHES_H
#define TL_CPU_NN_PATCHES_H

#include "base/threads.h"
#include "cpu/nn/sliding.h"
#include "kernels/cpu/windows/kernels.h"

/* Windows that follow each other: whole images, whole rows of one, or a part of a row. */
typedef struct {
  int64_t image, images, row, rows, column, columns;
} tl_band;

static inline int64_t tl_band_size(tl_band band) { return band.images * band.rows * band.columns; }

/* How a job is cut. A stack is the bands that have the same images, and a chunk is the rows of
 * patches that are made at a time. */
typedef struct {
  tl_sliding sliding;
  const tl_window_kernels *kernels;
  int width;
  tl_band largest;
  int64_t stacks, bands_in_stack, bands_in_row;
  int64_t chunks, chunk_rows, pitch;
  const int *interrupt_flag;
} tl_cuts;

tl_cuts tl_cut_windows(const tl_sliding *sliding);
tl_band tl_band_at(const tl_cuts *cuts, int64_t index);

static inline int64_t tl_band_count(const tl_cuts *cuts) {
  return cuts->stacks * cuts->bands_in_stack;
}

/* Only the largest windows have their taps cut between chunks. */
static inline bool tl_has_whole_channels(const tl_cuts *cuts) {
  return cuts->chunk_rows % tl_taps_of(&cuts->sliding) == 0;
}

/* Of so many rows of patches; a multiple of 64. */
static inline size_t tl_patch_bytes(const tl_cuts *cuts, int64_t rows) {
  return (size_t)(rows * cuts->pitch * cuts->width);
}

/* A thread's own memory. The padding in its patches stays from one band to the next like it. */
typedef struct {
  char *patches, *spare;
  double padding;
  int64_t padded_row, padded_column; /* of that band; -1 before the first */
} tl_bench;

/* The rows of one group's patches from `first` on. */
typedef struct {
  int64_t group, first, rows;
} tl_chunk;

tl_chunk tl_chunk_at(const tl_cuts *cuts, int64_t group, int64_t index);

void tl_gather_patches(const tl_cuts *cuts, tl_band band, tl_chunk chunk, char *images,
                       tl_bench *bench);
/* Adds each element to the pixel that it would be gathered from. */
void tl_scatter_patches(const tl_cuts *cuts, tl_band band, tl_chunk chunk, char *patches,
                        char *images);

typedef struct {
  const tl_cuts *cuts;
  void (*run)(const void *context, int64_t item, tl_bench *bench);
  const void *context;
  int64_t items;
  size_t spare_bytes;
  double padding;
} tl_window_work;

int tl_window_threads(const tl_sliding *sliding);
/* Runs every item, giving each thread a bench. */
tl_status tl_share_windows(tl_window_work work);

#endif
