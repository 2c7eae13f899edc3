/* A binary search for each value. ELEMENT is the signed integer as wide as the dtype. */
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/ordering.h"

KERNEL search(const __grid_constant__ tl_search_parameters p) {
  uint64_t index = (uint64_t)blockIdx.x * TL_BLOCK_THREADS + threadIdx.x, low = 0, high = p.length;
  if (index >= p.size) return;
  const ELEMENT *row = (const ELEMENT *)p.sorted + index / p.count * p.length;
  int64_t key = tl_key_of(((const ELEMENT *)p.values)[index], &p.coding);
  bool has_equal = false;
  while (low < high) {
    uint64_t middle = (low + high) / 2;
    int64_t found = tl_key_of(row[middle], &p.coding);
    has_equal |= found == key;
    if (found < key || (found == key && p.kind == TL_COUNT_UP_TO))
      low = middle + 1;
    else
      high = middle;
  }
  if (p.kind == TL_FIND_EQUAL)
    ((uint8_t *)p.found)[index] = has_equal && tl_is_number(key, &p.coding);
  else
    ((int64_t *)p.found)[index] = p.origin + (int64_t)low;
}
