/* Chooses tiles, steps through them, and copies them to and from scratch memory. */
#include "cpu/tiling.h"
#include "base/numbers.h"
#include "cpu/isa.h"

enum { WHOLE_GROUPS = 512 }; /* a multiple of every chunk and group, in elements */

/* Nearly equal parts, so that the last is not a sliver, and whole groups where there is room. */
static int64_t even_extent(int64_t length, int64_t most, int64_t inner) {
  if (length <= most) return length;
  int64_t unit = WHOLE_GROUPS >> __builtin_ctzll((uint64_t)inner | WHOLE_GROUPS);
  while (unit > 1 && unit * 4 > most) unit /= 2;
  most &= -unit;
  return (tl_divide_up(length, tl_divide_up(length, most)) + unit - 1) & -unit;
}

static void finish(const tl_loop *loop, tl_tiling *tiling) {
  tiling->size = 1;
  for (int axis = 0; axis < loop->ndim; axis++) {
    if (axis >= tiling->depth) tiling->extents[axis] = 1;
    tiling->counts[axis] = tl_divide_up(loop->lengths[axis], tiling->extents[axis]);
    tiling->size *= tiling->extents[axis];
  }
}

void tl_tile_in_order(const tl_loop *loop, int axes, int64_t size, tl_tiling *tiling) {
  int64_t inner = 1;
  tiling->depth = 0;
  while (tiling->depth < axes && 2 * inner <= size) {
    int axis = tiling->depth++;
    int64_t length = loop->lengths[axis];
    tiling->extents[axis] = length <= size && length * inner <= size
                                ? length
                                : even_extent(length, size / inner, inner);
    if (tiling->extents[axis] < length) break;
    inner *= length;
  }
  finish(loop, tiling);
}

void tl_deepen_tiles(const tl_loop *loop, int64_t extent, tl_tiling *tiling) {
  tiling->extents[tiling->depth++] = extent;
  finish(loop, tiling);
}

void tl_tile_in_panels(const tl_loop *loop, int64_t rows, int64_t columns, tl_tiling *tiling) {
  tiling->depth = 2;
  tiling->extents[0] = even_extent(loop->lengths[0], columns, 1);
  tiling->extents[1] = tl_min(loop->lengths[1], rows);
  finish(loop, tiling);
}

int64_t tl_count_tiles(const tl_loop *loop, const tl_tiling *tiling, tl_axes axes) {
  int64_t count = 1;
  for (int axis = 0; axis < loop->ndim; axis++)
    if (axes >> axis & 1) count *= tiling->counts[axis];
  return count;
}

static void measure(const tl_loop *loop, const tl_tiling *tiling, tl_tile *tile) {
  tile->size = 1;
  for (int axis = 0; axis < tiling->depth; axis++) {
    tile->lengths[axis] = tl_min(tiling->extents[axis], loop->lengths[axis] - tile->corner[axis]);
    tile->size *= tile->lengths[axis];
  }
}

void tl_seek_tile(const tl_loop *loop, const tl_tiling *tiling, tl_axes axes, int64_t index,
                  tl_tile *tile) {
  for (int axis = 0; axis < loop->ndim; axis++) {
    if (!(axes >> axis & 1)) continue;
    tile->corner[axis] = index ? index % tiling->counts[axis] * tiling->extents[axis] : 0;
    if (index) index /= tiling->counts[axis];
  }
  measure(loop, tiling, tile);
}

bool tl_next_tile(const tl_loop *loop, const tl_tiling *tiling, tl_axes axes, tl_tile *tile) {
  int axis = 0;
  for (; axis < loop->ndim; axis++) {
    if (!(axes >> axis & 1)) continue;
    tile->corner[axis] += tiling->extents[axis];
    if (tile->corner[axis] < loop->lengths[axis]) break;
    tile->corner[axis] = 0;
  }
  measure(loop, tiling, tile);
  return axis < loop->ndim;
}

/* A tile as one tensor has it, beside the same tile dense, over as few axes as they allow. */
typedef struct {
  int ndim;
  int64_t lengths[TL_MAX_AXES], strides[TL_MAX_AXES], dense[TL_MAX_AXES];
} box;

static void box_of(const tl_access *access, int depth, const tl_tile *tile, box *merged) {
  int count = 0;
  int64_t dense = 1;
  for (int axis = 0; axis < depth; dense *= tile->lengths[axis++]) {
    int64_t length = tile->lengths[axis], stride = access->strides[axis];
    if (length == 1) continue;
    if (count && stride == merged->strides[count - 1] * merged->lengths[count - 1]) {
      merged->lengths[count - 1] *= length;
      continue;
    }
    merged->lengths[count] = length;
    merged->strides[count] = stride;
    merged->dense[count++] = dense;
  }
  for (; count < 2; count++) {
    merged->lengths[count] = 1;
    merged->strides[count] = merged->dense[count] = 0;
  }
  merged->ndim = count;
}

/* The kernel takes two axes: the first, and whichever other gives it the most to do. */
static int row_axis(const box *merged) {
  int best = 1;
  for (int axis = 2; axis < merged->ndim; axis++)
    if (merged->lengths[axis] > merged->lengths[best] && merged->lengths[best] < 8) best = axis;
  return best;
}

static void copy_box(char *dense, char *data, const box *merged, int width, bool gathers) {
  int row = row_axis(merged);
  int64_t position[TL_MAX_AXES];
  for (int axis = 1; axis < merged->ndim; axis++) position[axis] = 0;
  tl_patch packed = {dense, merged->dense[row], 1},
           spread = {data, merged->strides[row], merged->strides[0]};
  for (int axis = 0; axis < merged->ndim;) {
    packed.data = dense;
    spread.data = data;
    tl_copy_kernel_for(width)(gathers ? &packed : &spread, gathers ? &spread : &packed,
                              (size_t)merged->lengths[row], (size_t)merged->lengths[0]);
    for (axis = 1; axis < merged->ndim; axis++) {
      if (axis == row) continue;
      bool wraps = ++position[axis] == merged->lengths[axis];
      int64_t steps = wraps ? 1 - position[axis] : 1;
      dense += steps * merged->dense[axis] * width;
      data += steps * merged->strides[axis] * width;
      if (!wraps) break;
      position[axis] = 0;
    }
  }
}

void tl_gather(char *dense, const char *data, const tl_access *access, int depth,
               const tl_tile *tile) {
  box merged;
  box_of(access, depth, tile, &merged);
  copy_box(dense, (char *)data, &merged, access->width, true);
}

void tl_scatter(char *data, const char *dense, const tl_access *access, int depth,
                const tl_tile *tile) {
  box merged;
  box_of(access, depth, tile, &merged);
  copy_box((char *)dense, data, &merged, access->width, false);
}
