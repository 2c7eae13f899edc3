/* Sorts up to sixteen registers of keys with a bitonic network. A key's place in the network is
 * lane * registers + register, so that most comparisons are between whole registers. */
#ifndef TL_CPU_ORDER_NETWORK_H
#define TL_CPU_ORDER_NETWORK_H

#include "kernels/cpu/order/lanes.h"

enum { MOST_REGISTERS = 16, NETWORK_LIMIT = MOST_REGISTERS * LANES };

/* Compares each place with the one that differs from it in these bits of the register's number. */
ALWAYS_INLINE void compare_registers(lanes *held, int registers, int differing) {
  UNROLLED for (int i = 0; i < registers; i++) {
    if (i > (i ^ differing)) continue;
    lanes a = held[i], b = held[i ^ differing];
    held[i] = lesser(a, b);
    held[i ^ differing] = greater(a, b);
  }
}

/* Sorts each lane's keys, given that they rise and then fall within each `span` registers. */
ALWAYS_INLINE void merge_registers(lanes *held, int registers, int span) {
  if (span > 8) compare_registers(held, registers, 8);
  if (span > 4) compare_registers(held, registers, 4);
  if (span > 2) compare_registers(held, registers, 2);
  if (span > 1) compare_registers(held, registers, 1);
}

ALWAYS_INLINE void sort_each_lane(lanes *held, int registers) {
  UNROLLED for (int shift = 1; shift <= __builtin_ctz(registers); shift++) {
    compare_registers(held, registers, (1 << shift) - 1);
    merge_registers(held, registers, 1 << shift >> 1);
  }
}

#if VECTOR_BYTES > 16
ALWAYS_INLINE lanes exchanged(lanes a, int differing) {
  return rearranged(a, a, lane_numbers() ^ differing);
}

/* Merges sorted runs of `bit` lanes in pairs. Each place first meets its mirror image. */
ALWAYS_INLINE void merge_lanes(lanes *held, int registers, int bit) {
  UNROLLED for (int i = 0; i < (registers + 1) / 2; i++) {
    lanes a = held[i], b = held[registers - 1 - i];
    held[i] = lesser_or_greater(a, exchanged(b, 2 * bit - 1), bit);
    held[registers - 1 - i] = lesser_or_greater(b, exchanged(a, 2 * bit - 1), bit);
  }
  UNROLLED for (int shift = 1; shift <= __builtin_ctz(bit); shift++) {
    UNROLLED for (int i = 0; i < registers; i++) {
      held[i] = lesser_or_greater(held[i], exchanged(held[i], bit >> shift), bit >> shift);
    }
  }
  merge_registers(held, registers, registers);
}

/* Each round moves the top bit of the register's number to the bottom of the lane's. */
ALWAYS_INLINE void lay_in_order(lanes *held, int registers) {
  lanes order = (lane_numbers() & 1) * LANES + (lane_numbers() >> 1);
  UNROLLED for (int round = 0; round < __builtin_ctz(registers); round++) {
    lanes next[MOST_REGISTERS];
    UNROLLED for (int i = 0; i < registers; i++) {
      next[i] = rearranged(held[i / 2], held[(registers + i) / 2], order + i % 2 * LANES / 2);
    }
    UNROLLED for (int i = 0; i < registers; i++) held[i] = next[i];
  }
}
#endif

/* The keys fill more than half of the registers. */
ALWAYS_INLINE void sort_in_registers(key *to, const key *from, int64_t count, int registers) {
  lanes held[MOST_REGISTERS];
  UNROLLED for (int64_t i = 0; i < registers; i++) {
    held[i] = i < registers / 2 ? load_lanes(from + i * LANES)
                                : load_some(from + i * LANES, count - i * LANES);
  }
  sort_each_lane(held, registers);
#if VECTOR_BYTES > 16
  merge_lanes(held, registers, 1);
  merge_lanes(held, registers, 2);
  if (LANES > 4) merge_lanes(held, registers, 4);
  if (LANES > 8) merge_lanes(held, registers, 8);
  lay_in_order(held, registers);
#endif
  UNROLLED for (int64_t i = 0; i < registers; i++) {
    if (i < registers / 2)
      store_lanes(to + i * LANES, held[i]);
    else
      store_some(to + i * LANES, held[i], count - i * LANES);
  }
}

__attribute__((noinline)) static void sort_few(key *to, const key *from, int64_t count) {
  int64_t registers = (count + LANES - 1) / LANES;
  if (registers > 8)
    sort_in_registers(to, from, count, 16);
  else if (registers > 4)
    sort_in_registers(to, from, count, 8);
  else if (registers > 2)
    sort_in_registers(to, from, count, 4);
  else if (registers > 1)
    sort_in_registers(to, from, count, 2);
  else
    sort_in_registers(to, from, count, 1);
}

static void sort_rows(void *to, const void *from, int64_t rows, int64_t length) {
  for (int64_t row = 0; row < rows; row++)
    sort_few((key *)to + row * length, (const key *)from + row * length, length);
}

#endif
