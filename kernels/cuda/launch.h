/* What the host and the kernels agree on. A kernel's one parameter is a struct of 64-bit words,
 * which the host appends in the order of its fields. */
#ifndef TL_CUDA_LAUNCH_H
#define TL_CUDA_LAUNCH_H

#include <stdint.h>

enum { TL_BLOCK_SHIFT = 8, TL_BLOCK_THREADS = 1 << TL_BLOCK_SHIFT, TL_TILE_SIDE = 32 };

/* How a tensor lies along a loop's innermost axis. */
enum {
  TL_LIES_STRIDED,
  TL_LIES_DENSE,
  TL_LIES_REPEATED,
  TL_LIES_TRANSPOSED /* it lies along the second axis, and goes through shared memory */
};

/* n / length is (n + the high half of n * multiplier) >> shift, for n below half the range of the
 * index type (Granlund and Montgomery). */
typedef struct {
  uint64_t length, multiplier, shift;
} tl_divisor;

enum { TL_TOTAL_BYTES = 32 }; /* the most that a reduction's running result takes */

/* How a reduction's work is shared out. */
typedef struct {
  uint64_t outputs, length; /* and the elements that go into each */
  uint64_t segments, segment_length, blocks_in_segment;
  uint64_t team_shift; /* log2 of the threads that share a segment of an output */
} tl_fold_shape;

#endif
