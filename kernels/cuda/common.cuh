/* What every kernel starts with. The emitter then prints the dtypes, the program and its settings,
 * and includes one family's skeleton. */
#include "kernels/cuda/launch.h"
#include "kernels/formulas/half.h"
#include "kernels/formulas/philox.h"
#include "kernels/rows.h"

#define ALWAYS_INLINE static __forceinline__
#define UNROLLED _Pragma("unroll")
/* Told that two blocks are enough, ptxas does not spill registers to fit more. */
#define KERNEL extern "C" __global__ __launch_bounds__(TL_BLOCK_THREADS, 2) void

template <class To, class From> ALWAYS_INLINE To bit_cast(From from) {
  union {
    From from;
    To to;
  } both = {from};
  return both.to;
}

/* NVRTC has no -fwrapv. The instructions do wrap, so it is enough that the optimiser can draw no
 * conclusion about a result. */
template <class Type> ALWAYS_INLINE Type wrapped(Type value) { return value; }

ALWAYS_INLINE int32_t wrapped(int32_t value) {
  asm("" : "+r"(value));
  return value;
}

ALWAYS_INLINE int64_t wrapped(int64_t value) {
  asm("" : "+l"(value));
  return value;
}

/* Elements that one instruction loads or stores. */
template <class Type, int COUNT> struct alignas(sizeof(Type) * COUNT) bundle { Type lanes[COUNT]; };
