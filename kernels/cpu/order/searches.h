/* Looks through keys: for their bounds, for the small ones, and for places among sorted ones. */
#ifndef TL_CPU_ORDER_SEARCHES_H
#define TL_CPU_ORDER_SEARCHES_H

#include "kernels/cpu/order/kernels.h"
#include "kernels/cpu/order/lanes.h"

enum { SEARCHES_AT_ONCE = 128, COMPARE_ALL_UP_TO = 6 * LANES };

static tl_bounds bounds(const void *all, int64_t count) {
  const key *keys = all;
  key low = KEY_MAX, high = KEY_MIN;
  for (int64_t i = 0; i < count; i++) {
    low = lesser_key(low, keys[i]);
    high = greater_key(high, keys[i]);
  }
  return (tl_bounds){low, high};
}

static void minima(void *found, int64_t groups, const void *all, int64_t count) {
  key *least = memcpy(found, all, (size_t)groups * sizeof(key));
  for (int64_t done = groups; done < count; done += groups) {
    const key *keys = (const key *)all + done;
    int64_t length = SMALLER(groups, count - done);
    VECTORISED for (int64_t i = 0; i < length; i++) least[i] = lesser_key(least[i], keys[i]);
  }
}

static int64_t filter(int64_t *positions, const void *all, int64_t count, int64_t limit,
                      int64_t ties) {
  const key *keys = all;
  int64_t found = 0;
  for (int64_t first = 0; first < count && (ties > 0 || limit > KEY_MIN); first += LANES) {
    int64_t length = SMALLER(count - first, LANES);
    lanes some = length == LANES ? load_lanes(keys + first) : load_some(keys + first, length);
    unsigned chosen = ~lanes_above(some, spread((key)(limit - (ties <= 0)))) & ((1U << length) - 1);
    for (; chosen; chosen &= chosen - 1) {
      int64_t position = first + __builtin_ctz(chosen);
      if (keys[position] < limit || ties-- > 0) positions[found++] = position;
    }
  }
  return found;
}

/* Counts the sorted keys that are up to each limit. The searches take their steps together, so that
 * their waits for memory overlap. */
static void bisect(int64_t *restrict found, const key *limits, int64_t count, const key *sorted,
                   int64_t length) {
  for (int64_t i = 0; i < count; i++) found[i] = 0;
  for (int64_t half; (half = length / 2); length -= half)
    for (int64_t i = 0; i < count; i++)
      found[i] += half & -(int64_t)(sorted[found[i] + half] <= limits[i]);
  for (int64_t i = 0; i < count; i++) found[i] += sorted[found[i]] <= limits[i];
}

ALWAYS_INLINE void compare_all(int64_t *found, const key *limits, const key *sorted,
                               int64_t length) {
  key counts[2 * LANES] = {0};
  for (int64_t j = 0; j < length; j++) {
    VECTORISED for (int i = 0; i < 2 * LANES; i++) counts[i] += sorted[j] <= limits[i];
  }
  VECTORISED for (int i = 0; i < 2 * LANES; i++) found[i] = counts[i];
}

/* To be below a key is to be up to the one before it, unless there is none. */
static void search(int64_t *found, void *all, int64_t count, const void *sorted, int64_t length,
                   bool counts_equals, int64_t origin) {
  key *keys = all, step = !counts_equals;
  int64_t done = 0;
  VECTORISED for (int64_t i = 0; i < count; i++) keys[i] -= step;
  for (; length <= COMPARE_ALL_UP_TO && done + 2 * (int64_t)LANES <= count;
       done += 2 * (int64_t)LANES)
    compare_all(found + done, keys + done, sorted, length);
  for (; done < count; done += SEARCHES_AT_ONCE)
    bisect(found + done, keys + done, SMALLER(count - done, SEARCHES_AT_ONCE), sorted, length);
  VECTORISED for (int64_t i = 0; i < count; i++) {
    keys[i] += step;
    found[i] = origin + (step && keys[i] == KEY_MIN ? 0 : found[i]);
  }
}

#endif
