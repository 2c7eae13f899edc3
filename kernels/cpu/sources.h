/* Makes values from their positions: evenly stepped ones, and random ones. */
#ifndef TL_CPU_SOURCES_H
#define TL_CPU_SOURCES_H

#include "kernels/cpu/map.h"

#if ELEMENT_BITS == 64 && !ELEMENT_IS(UNSIGNED)
#define HAS_STEPS
static void make_steps(void *out, const tl_source *source, int64_t first, size_t count) {
#if ELEMENT_IS(REAL)
  element start = source->reals.first, step = source->reals.step;
#else
  element start = source->integers.first, step = source->integers.step;
#endif
  element *values = out, base = (element)first;
  VECTORISED for (int i = 0; i < (int)count; i++) values[i] = start + (base + i) * step;
}
#endif

#if ELEMENT_BITS == 64 && ELEMENT_IS(SIGNED)
#define HAS_RANDOM_INTEGERS
#include "kernels/formulas/random_integers.h"

static void make_narrow(void *out, const tl_source *source, int64_t first, size_t count) {
  uint64_t counter = source->random.counter + (uint64_t)first / 2, seed = source->random.seed;
  uint64_t *values = out, lowest = source->random.lowest;
  uint32_t range = (uint32_t)source->random.range;
  size_t counters = (count + 1) / 2;
  VECTORISED for (size_t i = 0; i < counters; i++) {
    draw_narrow(values + 2 * i, seed, counter + i, lowest, range);
  }
}

static void make_wide(void *out, const tl_source *source, int64_t first, size_t count) {
  uint64_t counter = source->random.counter + (uint64_t)first, seed = source->random.seed;
  uint64_t *values = out, lowest = source->random.lowest, range = source->random.range;
  VECTORISED for (size_t i = 0; i < count; i++) {
    values[i] = lowest + draw_wide(seed, counter + i, range);
  }
}
#endif

#if ELEMENT_IS(REAL)
#include "kernels/formulas/random.h"

ALWAYS_INLINE size_t round_up(size_t count, size_t unit) {
  return (count + unit - 1) / unit * unit;
}

static void make_uniform(void *out, const tl_source *source, int64_t first, size_t count) {
  uint64_t counter = source->random.counter + (uint64_t)first / PER_COUNTER;
  uint64_t seed = source->random.seed;
  int digits = source->random.digits;
  element unit = uniform_unit(digits), *values = out;
  size_t counters = round_up(count, 2 * LANES) / PER_COUNTER;
  VECTORISED for (size_t i = 0; i < counters; i++) {
    draw_uniform(values + i * PER_COUNTER, seed, counter + i, digits, unit);
  }
}

static void make_normal(void *out, const tl_source *source, int64_t first, size_t count) {
  make_uniform(out, source, first, count);
  for (element *pairs = out; pairs < (element *)out + count; pairs += 2 * LANES) {
    element even[LANES], odd[LANES];
    VECTORISED for (int i = 0; i < LANES; i++) even[i] = pairs[2 * i], odd[i] = pairs[2 * i + 1];
    real first_of_pair = load(even), second_of_pair = load(odd);
    make_pair_normal(&first_of_pair, &second_of_pair);
    store(even, first_of_pair);
    store(odd, second_of_pair);
    VECTORISED for (int i = 0; i < LANES; i++) pairs[2 * i] = even[i], pairs[2 * i + 1] = odd[i];
  }
}
#endif

#endif
