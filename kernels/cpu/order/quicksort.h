/* Quicksort on keys, a register at a time. Each stretch knows the bounds of its keys, so a run of
 * equal keys ends the work, and where samples keep misleading, halving the bounds takes over. */
#ifndef TL_CPU_ORDER_QUICKSORT_H
#define TL_CPU_ORDER_QUICKSORT_H

#include "kernels/cpu/order/kernels.h"
#include "kernels/cpu/order/network.h"

enum {
  STEP_REGISTERS = MOST_REGISTERS / 2,
  STEP = STEP_REGISTERS * LANES,
  MOST_MISSES = 8,
  MANY_SAMPLES = SMALLER(64, NETWORK_LIMIT),
  MANY_SAMPLES_FROM = 4096
};

/* Keys up to the pivot are written upward from `low`, and the others downward from `high`. */
typedef struct {
  key *low, *high;
  lanes pivot;
} parting;

ALWAYS_INLINE void part_lanes(parting *parts, lanes keys, int count) {
  unsigned above = lanes_above(keys, parts->pivot);
  if (count < LANES) above &= (1U << count) - 1;
  store_apart(parts->low, parts->high, keys, above);
  parts->low += count - count_lanes(above);
  parts->high -= count_lanes(above);
}

ALWAYS_INLINE void load_step(lanes *held, const key *from) {
  UNROLLED for (int64_t i = 0; i < STEP_REGISTERS; i++) held[i] = load_lanes(from + i * LANES);
}

ALWAYS_INLINE void part_step(parting *parts, const lanes *held) {
  UNROLLED for (int i = 0; i < STEP_REGISTERS; i++) part_lanes(parts, held[i], LANES);
}

/* Returns how many keys are up to the pivot. A step from each end is held back to make room, and
 * each read is from the end that has less, so both always have a step's room to write in. */
static int64_t partition(key *keys, int64_t count, key pivot) {
  parting parts = {keys, keys + count, spread(pivot)};
  const key *unread = keys + STEP, *unread_end = keys + count - STEP;
  lanes first[STEP_REGISTERS], last[STEP_REGISTERS], held[STEP_REGISTERS];
  load_step(first, keys);
  load_step(last, unread_end);
  if (LANES > 1) part_lanes(&parts, load_lanes(unread), (int)((uint64_t)count % LANES));
  for (unread += count % LANES; (unread_end - unread) % STEP; unread += LANES)
    part_lanes(&parts, load_lanes(unread), LANES);
  while (unread < unread_end) {
    bool from_top = parts.high - unread_end < unread - parts.low;
    load_step(held, from_top ? unread_end - STEP : unread);
    unread_end -= from_top ? STEP : 0;
    unread += from_top ? 0 : STEP;
    part_step(&parts, held);
  }
  part_step(&parts, first);
  part_step(&parts, last);
  return parts.low - keys;
}

/* Multiples of the golden ratio lie evenly, and in step with no period. */
ALWAYS_INLINE key sample(const key *keys, int64_t count, int index) {
  uint64_t fraction = (uint64_t)(index + 1) * 0x9e3779b97f4a7c15U;
  return keys[(int64_t)((unsigned __int128)fraction * (uint64_t)count >> 64)];
}

ALWAYS_INLINE key middle_key(key a, key b, key c) {
  return greater_key(lesser_key(a, b), lesser_key(greater_key(a, b), c));
}

static key typical_key(const key *keys, int64_t count) {
  key samples[MANY_SAMPLES];
  if (count >= MANY_SAMPLES_FROM) {
    for (int i = 0; i < MANY_SAMPLES; i++) samples[i] = sample(keys, count, i);
    sort_few(samples, samples, MANY_SAMPLES);
    return samples[MANY_SAMPLES / 2];
  }
  UNROLLED for (int i = 0; i < 3; i++) {
    samples[i] =
        middle_key(sample(keys, count, i), sample(keys, count, i + 3), sample(keys, count, i + 6));
  }
  return middle_key(samples[0], samples[1], samples[2]);
}

static tl_stretch split(void *all, tl_stretch *lower) {
  key *keys = (key *)all + lower->first;
  tl_stretch upper = *lower;
  int64_t low = upper.bounds.low, high = upper.bounds.high;
  int64_t pivot = upper.misses < MOST_MISSES ? typical_key(keys, upper.count)
                                             : low + (int64_t)((uint64_t)(high - low) / 2);
  pivot -= pivot == high;
  lower->count = partition(keys, upper.count, (key)pivot);
  lower->bounds.high = pivot;
  upper.first += lower->count;
  upper.count -= lower->count;
  upper.bounds.low = pivot + 1;
  lower->misses += upper.count < lower->count / 8;
  upper.misses += lower->count < upper.count / 8;
  return upper;
}

static void sort(void *keys, tl_stretch stretch) {
  while (stretch.count > NETWORK_LIMIT && stretch.bounds.low < stretch.bounds.high) {
    tl_stretch upper = split(keys, &stretch);
    sort(keys, stretch);
    stretch = upper;
  }
  key *first = (key *)keys + stretch.first;
  if (stretch.count > 1 && stretch.count <= NETWORK_LIMIT) sort_few(first, first, stretch.count);
}

#endif
