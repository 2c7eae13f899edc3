/* Fills a new tensor with values that follow from their positions, for the SOURCE that the emitter
 * has defined. `source` is the namespace of the dtype that they are made in. */
#include "kernels/formulas/random_integers.h"
#include "kernels/source.h"

struct parameters {
  output_type *output;
  uint64_t size;
  tl_source from;
};

template <class Element>
ALWAYS_INLINE void make_steps(Element *values, uint64_t first, const tl_source &from) {
  UNROLLED for (int i = 0; i < LANES; i++) {
    if constexpr ((Element)0.5 != 0)
      values[i] = from.reals.first + (double)(first + i) * from.reals.step;
    else
      values[i] = (Element)(from.integers.first + (first + i) * from.integers.step);
  }
}

ALWAYS_INLINE void make_integers(uint64_t *values, uint64_t thread, const tl_source &from) {
  uint64_t seed = from.random.seed, lowest = from.random.lowest, range = from.random.range;
  if (SOURCE == TL_SOURCE_NARROW_INTEGER) {
    draw_narrow(values, seed, from.random.counter + thread, lowest, (uint32_t)range);
    return;
  }
  UNROLLED for (int i = 0; i < LANES; i++) {
    values[i] = lowest + draw_wide(seed, from.random.counter + thread * LANES + i, range);
  }
}

KERNEL run(const __grid_constant__ parameters p) {
  uint64_t thread = (uint64_t)blockIdx.x * TL_BLOCK_THREADS + threadIdx.x, first = thread * LANES;
  if (first >= p.size) return;
  source::element values[LANES];
#if DRAWS_FLOATS
  static_assert(LANES == source::PER_COUNTER, "a thread draws one counter's values");
  int digits = p.from.random.digits;
  source::draw_uniform(values, p.from.random.seed, p.from.random.counter + thread, digits,
                       source::uniform_unit(digits));
  UNROLLED for (int i = 0; SOURCE == TL_SOURCE_NORMAL && i < LANES; i += 2) {
    source::make_pair_normal(&values[i], &values[i + 1]);
  }
#else
  if (SOURCE == TL_SOURCE_STEPS)
    make_steps(values, first, p.from);
  else
    make_integers((uint64_t *)values, thread, p.from);
#endif
  bundle<output_type, LANES> results;
  UNROLLED for (int i = 0; i < LANES; i++) results.lanes[i] = to_output(values[i]);
  if (first + LANES <= p.size) {
    *(bundle<output_type, LANES> *)(p.output + first) = results;
    return;
  }
  UNROLLED for (int i = 0; i < LANES; i++) {
    if (first + i < p.size) p.output[first + i] = results.lanes[i];
  }
}
