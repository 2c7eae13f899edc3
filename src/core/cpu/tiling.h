/* Cuts a loop into tiles: boxes of elements that a thread gathers and computes together. */
#ifndef TL_CPU_TILING_H
#define TL_CPU_TILING_H

#include "expr/loop.h"

/* A tile spans the first `depth` axes. Along the last axes of a row of tiles, one may be short. */
typedef struct {
  int depth;
  int64_t size; /* of a whole tile */
  int64_t extents[TL_MAX_AXES];
  int64_t counts[TL_MAX_AXES]; /* tiles along each axis */
} tl_tiling;

typedef struct {
  int64_t size;
  int64_t corner[TL_MAX_AXES], lengths[TL_MAX_AXES];
} tl_tile;

/* Tiles of up to `size` elements that lie one after another in the loop's order: whole inner axes,
 * and part of the next. Only the first `axes` axes are used. */
void tl_tile_in_order(const tl_loop *loop, int axes, int64_t size, tl_tiling *tiling);

/* Makes tiles span one more axis. */
void tl_deepen_tiles(const tl_loop *loop, int64_t extent, tl_tiling *tiling);

/* Tiles of up to this many rows and columns of the first two axes. */
void tl_tile_in_panels(const tl_loop *loop, int64_t rows, int64_t columns, tl_tiling *tiling);

/* These take a set of axes, and number the tiles along those alone, the innermost fastest. */
int64_t tl_count_tiles(const tl_loop *loop, const tl_tiling *tiling, tl_axes axes);
void tl_seek_tile(const tl_loop *loop, const tl_tiling *tiling, tl_axes axes, int64_t index,
                  tl_tile *tile);
/* False if it has come round to the first again. */
bool tl_next_tile(const tl_loop *loop, const tl_tiling *tiling, tl_axes axes, tl_tile *tile);

static inline char *tl_tile_data(const tl_loop *loop, const tl_access *access,
                                 const tl_tile *tile) {
  int64_t offset = 0;
  for (int axis = 0; axis < loop->ndim; axis++)
    offset += tile->corner[axis] * access->strides[axis];
  return access->data + offset * access->width;
}

/* Copy a tile between where it lies and a dense buffer. */
void tl_gather(char *dense, const char *data, const tl_access *access, int depth,
               const tl_tile *tile);
void tl_scatter(char *data, const char *dense, const tl_access *access, int depth,
                const tl_tile *tile);

#endif
