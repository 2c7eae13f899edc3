/* The kernels on 64-bit keys and on positions, for one instruction set. */
#define KEY_BITS 64
#include "kernels/cpu/order/key_table.h"

enum { TIES_AT_ONCE = 32 };

static void pack(int64_t *keys, int64_t rows, int64_t length, int64_t first, tl_packing packing) {
  for (int64_t row = 0; row < rows; row++, keys += length) {
    VECTORISED for (int64_t i = 0; i < length; i++) {
      keys[i] = tl_packed(keys[i], first + i, packing);
    }
  }
}

static void unpack(int64_t *keys, int64_t count, int position_bits, int64_t origin) {
  int64_t mask = ((int64_t)1 << position_bits) - 1;
  VECTORISED for (int64_t i = 0; i < count; i++) keys[i] = (keys[i] & mask) + origin;
}

static int64_t find_tie(const int64_t *keys, int64_t count, int position_bits) {
  int64_t i = 0;
  for (; i + TIES_AT_ONCE < count; i += TIES_AT_ONCE) {
    int64_t ties = 0;
#pragma omp simd reduction(+ : ties)
    for (int64_t j = i; j < i + TIES_AT_ONCE; j++)
      ties += !((keys[j] ^ keys[j + 1]) >> position_bits);
    if (ties) break;
  }
  for (; i + 1 < count; i++)
    if (!((keys[i] ^ keys[i + 1]) >> position_bits)) return i;
  return count;
}

/* The last of `count` bins from the first-th on whose lower edge the value has reached. */
ALWAYS_INLINE int64_t bin_by_edges(double value, const double *edges, int64_t first,
                                   int64_t count) {
  for (int64_t half; (half = count / 2); count -= half)
    first += edges[first + half] <= value ? half : 0;
  return first;
}

/* Scaling settles all values but those within rounding of an edge, which are marked and compared
 * with it. Where bins are so narrow that scaling says little, they are searched. */
static void place(int64_t *found, const double *values, int64_t count, const double *edges,
                  int64_t bins) {
  double low = edges[0], high = edges[bins], scale = (double)bins / (high - low);
  double margin = (__builtin_fabs(low) + __builtin_fabs(high) + 0x1p-960) * scale * 0x1p-49;
  int64_t doubts = 0;
#pragma omp simd reduction(| : doubts)
  for (int64_t i = 0; i < count; i++) {
    double scaled = (values[i] - low) * scale + 0.5, shifted = scaled + 0x1p52;
    int64_t nearest;
    memcpy(&nearest, &shifted, sizeof nearest);
    bool is_clear = __builtin_fabs(scaled - (shifted - 0x1p52)) < 0.5 - margin;
    bool is_inside = (values[i] >= low) & (values[i] <= high);
    found[i] = !is_inside ? 0 : is_clear ? nearest & (((int64_t)1 << 52) - 1) : -1;
    doubts |= found[i];
  }
  for (int64_t i = 0; doubts < 0 && i < count; i++) {
    if (found[i] >= 0) continue;
    if (margin < 0.125 && bins > 1) {
      int64_t below = (int64_t)((values[i] - low) * scale - 0.5);
      found[i] = 1 + bin_by_edges(values[i], edges, SMALLER(below, bins - 2), 2);
    } else {
      found[i] = 1 + bin_by_edges(values[i], edges, 0, bins);
    }
  }
}

const tl_position_kernels PASTE(tl_placing_, ISA, ) = {pack, unpack, find_tie, place};
