/* A stable merge sort of rows. ELEMENT is the signed integer as wide as the dtype, and KEY and
 * POSITION are what is sorted. Runs are cut short at the number that is wanted, so a top-k does
 * little after its first pass. */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/ordering.h"

ALWAYS_INLINE uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

ALWAYS_INLINE uint32_t key_count(uint64_t count) { return (uint32_t)least(count, TL_SORT_TILE); }

ALWAYS_INLINE uint64_t held_by(const tl_runs &runs, uint64_t run, uint64_t length) {
  return run < runs.count ? least(runs.held, length - run * runs.span) : 0;
}

ALWAYS_INLINE void put(const tl_sort_parameters &p, uint64_t row, uint64_t run, uint64_t rank,
                       KEY key, POSITION position) {
  uint64_t place = row * p.to.pitch + run * p.to.held + rank;
  if (p.to.count > 1) {
    ((KEY *)p.to.keys)[place] = key;
    ((POSITION *)p.to.positions)[place] = position;
    return;
  }
  if (p.values)
    ((ELEMENT *)p.values)[place] = ((const ELEMENT *)p.source)[row * p.length + position];
  if (p.positions) p.positions[place] = p.origin + (int64_t)position;
}

/* One step of a bitonic network: each slot without `bit` meets the one that differs by `differing`.
 */
ALWAYS_INLINE void compare_slots(KEY *keys, uint16_t *origins, uint32_t slots, uint32_t bit,
                                 uint32_t differing) {
  for (uint32_t pair = threadIdx.x; pair < slots / 2; pair += TL_BLOCK_THREADS) {
    uint32_t low = 2 * pair - (pair & (bit - 1)), high = low ^ differing;
    KEY a = keys[low], b = keys[high];
    uint16_t from_a = origins[low], from_b = origins[high];
    if (a < b || (a == b && from_a < from_b)) continue;
    keys[low] = b, keys[high] = a;
    origins[low] = from_b, origins[high] = from_a;
  }
  __syncthreads();
}

/* A block takes a tile of a long row, or several short rows, each padded to a power of two. */
KERNEL sort_tiles(const __grid_constant__ tl_sort_parameters p) {
  __shared__ KEY keys[TL_SORT_TILE];
  __shared__ uint16_t origins[TL_SORT_TILE];
  uint32_t span = (uint32_t)p.to.span, shift = __popc(span - 1),
           rows_in_tile = TL_SORT_TILE >> shift;
  uint64_t first_row = blockIdx.x / p.to.count * rows_in_tile, run = blockIdx.x % p.to.count;
  uint32_t slots = (uint32_t)least(rows_in_tile, p.rows - first_row) << shift;
  for (uint32_t slot = threadIdx.x; slot < slots; slot += TL_BLOCK_THREADS) {
    uint64_t position = run * span + (slot & (span - 1));
    const ELEMENT *row = (const ELEMENT *)p.source + (first_row + (slot >> shift)) * p.length;
    keys[slot] = position < p.length ? (KEY)tl_key_of(row[position], &p.coding) : GREATEST_KEY;
    origins[slot] = (uint16_t)(slot & (span - 1));
  }
  __syncthreads();
  for (uint32_t half = 1; half < span; half *= 2) {
    compare_slots(keys, origins, slots, half, 2 * half - 1);
    for (uint32_t bit = half / 2; bit; bit /= 2) compare_slots(keys, origins, slots, bit, bit);
  }
  uint64_t held = held_by(p.to, run, p.length);
  for (uint32_t slot = threadIdx.x; slot < slots; slot += TL_BLOCK_THREADS) {
    uint32_t rank = slot & (span - 1);
    if (rank < held)
      put(p, first_row + (slot >> shift), run, rank, keys[slot],
          (POSITION)(run * span + origins[slot]));
  }
}

/* How many of the first `taken` of two merged runs come from the first, which wins ties. */
ALWAYS_INLINE uint64_t from_first(const KEY *a, uint64_t a_count, const KEY *b, uint64_t b_count,
                                  uint64_t taken) {
  uint64_t low = taken - least(taken, b_count), high = least(taken, a_count);
  while (low < high) {
    uint64_t middle = (low + high) / 2;
    if (a[middle] <= b[taken - 1 - middle])
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* A block makes a tile of a run from two shorter ones. It loads the part of each that goes there,
 * and every key then finds its rank in the other part. */
KERNEL merge_runs(const __grid_constant__ tl_sort_parameters p) {
  __shared__ KEY keys[TL_SORT_TILE];
  __shared__ uint64_t cuts[2];
  uint64_t tiles = (p.to.held - 1) / TL_SORT_TILE + 1, start = blockIdx.x % tiles * TL_SORT_TILE;
  uint64_t run = blockIdx.x / tiles % p.to.count, row = blockIdx.x / tiles / p.to.count;
  if (start >= held_by(p.to, run, p.length)) return;
  uint32_t count = key_count(held_by(p.to, run, p.length) - start);
  uint64_t a = row * p.from.pitch + 2 * run * p.from.held, b = a + p.from.held;
  const KEY *all = (const KEY *)p.from.keys;
  if (threadIdx.x < 2)
    cuts[threadIdx.x] =
        from_first(all + a, held_by(p.from, 2 * run, p.length), all + b,
                   held_by(p.from, 2 * run + 1, p.length), start + threadIdx.x * count);
  __syncthreads();
  uint32_t a_count = (uint32_t)(cuts[1] - cuts[0]);
  a += cuts[0];
  b += start - cuts[0] - a_count;
  for (uint32_t slot = threadIdx.x; slot < count; slot += TL_BLOCK_THREADS)
    keys[slot] = all[(slot < a_count ? a : b) + slot];
  __syncthreads();
  for (uint32_t slot = threadIdx.x; slot < count; slot += TL_BLOCK_THREADS) {
    bool is_first = slot < a_count;
    KEY key = keys[slot];
    uint32_t low = is_first ? a_count : 0, high = is_first ? count : a_count;
    while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (is_first ? keys[middle] < key : keys[middle] <= key)
        low = middle + 1;
      else
        high = middle;
    }
    put(p, row, run, start + (slot + low - a_count), key,
        ((const POSITION *)p.from.positions)[(is_first ? a : b) + slot]);
  }
}
