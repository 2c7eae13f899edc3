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

#if ELEMENT_IS(REAL)
#include "kernels/formulas/philox.h"

enum { PER_COUNTER = 16 / sizeof(element) };

ALWAYS_INLINE size_t round_up(size_t count, size_t unit) {
  return (count + unit - 1) / unit * unit;
}

/* Multiples of 2^-digits in [0, 1). */
static void make_uniform(void *out, const tl_source *source, int64_t first, size_t count) {
  uint64_t counter = source->random.counter + (uint64_t)first / PER_COUNTER;
  uint64_t seed = source->random.seed;
  int dropped = ELEMENT_BITS - source->random.digits;
  element unit = 1 / (element)((uint64_t)1 << source->random.digits), *values = out;
  size_t counters = round_up(count, 2 * LANES) / PER_COUNTER;
  VECTORISED for (size_t i = 0; i < counters; i++) {
    uint64_t at = counter + i;
    philox_words words = philox((philox_words){(uint32_t)at, (uint32_t)(at >> 32), 0, 0}, seed);
#if ELEMENT_BITS == 32
    values[4 * i] = (element)(int32_t)(words.a >> dropped) * unit;
    values[4 * i + 1] = (element)(int32_t)(words.b >> dropped) * unit;
    values[4 * i + 2] = (element)(int32_t)(words.c >> dropped) * unit;
    values[4 * i + 3] = (element)(int32_t)(words.d >> dropped) * unit;
#else
    values[2 * i] = (element)(int64_t)(((uint64_t)words.b << 32 | words.a) >> dropped) * unit;
    values[2 * i + 1] = (element)(int64_t)(((uint64_t)words.d << 32 | words.c) >> dropped) * unit;
#endif
  }
}

/* The Box-Muller transform: each pair of uniform values gives a pair of normal ones. */
static void make_normal(void *out, const tl_source *source, int64_t first, size_t count) {
  make_uniform(out, source, first, count);
  for (element *pairs = out; pairs < (element *)out + count; pairs += 2 * LANES) {
    element even[LANES], odd[LANES];
    VECTORISED for (int i = 0; i < LANES; i++) even[i] = pairs[2 * i], odd[i] = pairs[2 * i + 1];
    real radius = real_sqrt(-2 * real_log(1 - load(even)));
    real angle = load(odd) * splat((element)6.283185307179586477);
    store(even, radius * real_cos(angle));
    store(odd, radius * real_sin(angle));
    VECTORISED for (int i = 0; i < LANES; i++) pairs[2 * i] = even[i], pairs[2 * i + 1] = odd[i];
  }
}
#endif

#endif
