/* Reduces rows or columns. The loop's reduced axes are those from REDUCED_FIRST up to REDUCED_END,
 * and its kept ones the rest. A team of threads takes an output's elements in turn, and merges
 * their totals in a tree. If outputs are few, each is cut into segments, and a second kernel merges
 * those. The order follows from the counts alone, and there are no atomics. */
#include "kernels/cuda/loop.cuh"
#include "kernels/cuda/totals.cuh"

struct parameters {
  loop_parameters loop;
  tl_fold_shape shape;
  double divisor;
  total *parts; /* each output's segments, one after another */
};

/* Neighbouring threads are in one team if they read along a row, and otherwise in several. */
struct role {
  uint32_t member, members, spacing;
  index_type output, segment;
  bool has_output;
};

ALWAYS_INLINE role role_in(const tl_fold_shape &shape, bool along_rows) {
  uint32_t team_shift = (uint32_t)shape.team_shift, teams_shift = TL_BLOCK_SHIFT - team_shift;
  uint32_t members = 1U << team_shift, teams = 1U << teams_shift;
  uint32_t team = along_rows ? threadIdx.x >> team_shift : threadIdx.x & (teams - 1);
  uint32_t member = along_rows ? threadIdx.x & (members - 1) : threadIdx.x >> teams_shift;
  uint32_t segment = blockIdx.x / (uint32_t)shape.blocks_in_segment;
  index_type output =
      (index_type)(blockIdx.x - segment * (uint32_t)shape.blocks_in_segment) * teams + team;
  return {member, members, along_rows ? 1 : teams,
          output, segment, output < (index_type)shape.outputs};
}

ALWAYS_INLINE void merge_and_store(total own, const role &me, const parameters &p) {
  __shared__ total totals[TL_BLOCK_THREADS];
  for (uint32_t half = me.members / 2; half; half /= 2) {
    if (me.member >= half && me.member < 2 * half) totals[threadIdx.x] = own;
    __syncthreads();
    if (me.member < half) own.merge(totals[threadIdx.x + half * me.spacing]);
  }
  if (me.member || !me.has_output) return;
  if (p.shape.segments > 1)
    p.parts[me.output * (index_type)p.shape.segments + me.segment] = own;
  else
    ((output_type *)p.loop.inputs[INPUTS].data)[me.output] = to_output(own.value(p.divisor));
}

/* Several elements are read before any is needed, to keep enough loads in flight. */
template <int COUNT>
ALWAYS_INLINE void take_elements(total &own, index_type &next, index_type end, index_type step,
                                 position &at, const loop_parameters &loop) {
  for (; next + (COUNT - 1) * step < end; next += COUNT * step) {
    operands values[COUNT];
    UNROLLED for (int i = 0; i < COUNT; i++) {
      locate<REDUCED_FIRST, REDUCED_END>(at, next + i * step, loop);
      read(values[i], loop, at);
    }
    UNROLLED for (int i = 0; i < COUNT; i++) {
      own.take(compute(values[i], loop.constants), next + i * step);
    }
  }
}

KERNEL run(const __grid_constant__ parameters p) {
  constexpr bool ALONG_ROWS = REDUCED_FIRST == 0;
  role me = role_in(p.shape, ALONG_ROWS);
  total own;
  own.start();
  if (me.has_output) {
    position at;
    locate<ALONG_ROWS ? REDUCED_END : 0, ALONG_ROWS ? RANK : REDUCED_FIRST>(at, me.output, p.loop);
    index_type first = me.segment * (index_type)p.shape.segment_length, next = first + me.member;
    index_type end = min(first + (index_type)p.shape.segment_length, (index_type)p.shape.length);
    take_elements<LANES>(own, next, end, me.members, at, p.loop);
    if (LANES > 1) take_elements<1>(own, next, end, me.members, at, p.loop);
  }
  own.close();
  merge_and_store(own, me, p);
}

/* Its shape is that of the parts: one row for each output. */
KERNEL finish(const __grid_constant__ parameters p) {
  role me = role_in(p.shape, true);
  total own;
  own.start();
  for (index_type i = me.member; me.has_output && i < (index_type)p.shape.length; i += me.members)
    own.merge(p.parts[me.output * (index_type)p.shape.length + i]);
  merge_and_store(own, me, p);
}
