/* Reads and writes through positions. The host has defined ELEMENT, the type that is moved, and
 * ACTION, and for an addition SUM(a, b). */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/select.h"

typedef ELEMENT element;
typedef tl_lookup_parameters parameters;

ALWAYS_INLINE uint64_t own_index() { return (uint64_t)blockIdx.x * TL_BLOCK_THREADS + threadIdx.x; }

/* Divides the index by an axis's length, and returns the remainder. */
ALWAYS_INLINE int64_t split(uint64_t &index, const tl_lookup_axis &axis) {
  uint64_t whole = index;
  index = whole < (uint64_t)axis.length ? 0 : whole / (uint64_t)axis.length;
  return (int64_t)(whole - index * (uint64_t)axis.length);
}

ALWAYS_INLINE int64_t position_at(const parameters &p, int64_t index) {
  return p.position_width == 8   ? ((const int64_t *)p.positions)[index]
         : p.position_width == 4 ? ((const int32_t *)p.positions)[index]
                                 : ((const uint8_t *)p.positions)[index];
}

ALWAYS_INLINE void update(element &target, element value) {
#ifdef SUM
  target = (element)SUM(target, value);
#else
  target = value;
#endif
}

/* A thread for each step. */
KERNEL each_step(const __grid_constant__ parameters p) {
  uint64_t index = own_index(), rest = index;
  if (index >= p.size) return;
  int64_t offset = 0, position = 0;
#pragma unroll 1
  for (int axis = 0; axis < p.ndim; axis++) {
    int64_t along = split(rest, p.axes[axis]);
    offset += along * p.axes[axis].table_stride;
    position += along * p.axes[axis].position_stride;
  }
  uint64_t place = tl_place_of(position_at(p, position), p.numbering);
  if (place >= (uint64_t)p.numbering.length) {
    if (p.found_bad) *p.found_bad = 1;
    return;
  }
  offset += (int64_t)place * p.numbering.stride;
  element *dense = (element *)p.dense + index * p.dense_stride;
  if (ACTION == TL_LOOKUP_LOCATE) *(int64_t *)dense += offset;
  if (ACTION == TL_LOOKUP_READ) *dense = ((const element *)p.table)[offset];
  if (ACTION >= TL_LOOKUP_WRITE) update(((element *)p.table)[offset], *dense);
}

/* Where an index through the axes along which the positions move, or through the others, leads. */
struct offsets {
  int64_t table, dense;
};

ALWAYS_INLINE offsets offsets_along(const parameters &p, bool moving, uint64_t &index) {
  offsets found = {0, 0};
  int64_t stride = p.dense_stride;
#pragma unroll 1
  for (int axis = 0; axis < p.ndim; stride *= p.axes[axis++].length) {
    if ((p.axes[axis].position_stride != 0) != moving) continue;
    int64_t along = split(index, p.axes[axis]);
    found.table += along * p.axes[axis].table_stride;
    found.dense += along * stride;
  }
  return found;
}

/* Steps that meet are neighbours in the sorted order. The thread of the last one writes; the thread
 * of the first adds them all, so that a sum has the same bits as on the CPU. */
KERNEL each_meeting(const __grid_constant__ parameters p) {
  uint64_t rank = own_index();
  if (rank >= p.size) return;
  offsets fixed = offsets_along(p, false, rank);
  int64_t key = p.keys[p.order[rank]];
  uint64_t neighbour = ACTION == TL_LOOKUP_ADD ? rank - 1 : rank + 1;
  if (neighbour < p.key_count && p.keys[p.order[neighbour]] == key) return;
  element *target = (element *)p.table + fixed.table + key, total = *target;
  do {
    uint64_t step = (uint64_t)p.order[rank];
    update(total, ((const element *)p.dense)[fixed.dense + offsets_along(p, true, step).dense]);
  } while (++rank < p.key_count && p.keys[p.order[rank]] == key);
  *target = total;
}
