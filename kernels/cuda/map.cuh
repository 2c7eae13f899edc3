/* Maps flat and strided loops. A block takes the next TL_BLOCK_THREADS * LANES elements. If the
 * host has found every row aligned, a thread takes neighbouring ones, with one access for each
 * tensor. Otherwise, and in the last block, threads take them in turn. Both ways are in one kernel,
 * so that neither a size nor an address calls for another. */
#include "kernels/cuda/loop.cuh"

struct parameters {
  loop_parameters loop;
  uint64_t size;
  uint64_t bundled_blocks;
};

#define IS_NOT_STRIDED(i, type, lie) &&lie != TL_LIES_STRIDED
constexpr bool MAY_BUNDLE = OUTPUT_LIE == TL_LIES_DENSE EACH_INPUT(IS_NOT_STRIDED);

template <class Type, int LIE>
ALWAYS_INLINE bundle<Type, LANES> read_bundle(const access &tensor, const position &at) {
  const Type *first = address<const Type, LIE>(tensor, at);
  bundle<Type, LANES> values;
  if (LIE == TL_LIES_DENSE)
    values = *(const bundle<Type, LANES> *)first;
  else
    UNROLLED for (int lane = 0; lane < LANES; lane++) values.lanes[lane] = *first;
  return values;
}

KERNEL run(const __grid_constant__ parameters p) {
  index_type first = (index_type)blockIdx.x * (TL_BLOCK_THREADS * LANES), size = (index_type)p.size;
  bool bundled = MAY_BUNDLE && blockIdx.x < (uint32_t)p.bundled_blocks;
  operands values[LANES];
  result_type *outputs[LANES];
  position at;
  if (bundled) {
    locate<0, RANK>(at, first + threadIdx.x * LANES, p.loop);
    outputs[0] = output_at(p.loop, at);
#define READ_BUNDLE(i, type, lie)                                               \
  bundle<type, LANES> bundle##i = read_bundle<type, lie>(p.loop.inputs[i], at); \
  UNROLLED for (int lane = 0; lane < LANES; lane++) values[lane].in##i = bundle##i.lanes[lane];
    EACH_INPUT(READ_BUNDLE)
  } else {
    first += threadIdx.x;
    if (first >= size) return;
    /* Past the end, a thread reads its own first element again, which no other is writing. */
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
      index_type index = first + lane * TL_BLOCK_THREADS;
      locate<0, RANK>(at, index < size ? index : first, p.loop);
      outputs[lane] = output_at(p.loop, at);
      read(values[lane], p.loop, at);
    }
  }

  bundle<result_type, LANES> results;
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    results.lanes[lane] = compute(values[lane], p.loop.constants);
  }

  if (bundled) {
    *(bundle<result_type, LANES> *)outputs[0] = results;
    return;
  }
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    if (first + lane * TL_BLOCK_THREADS < size) *outputs[lane] = results.lanes[lane];
  }
}
