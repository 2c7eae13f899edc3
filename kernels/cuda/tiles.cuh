/* Maps a loop with transposed inputs. A block takes a square of the first two axes, and reads those
 * inputs along the second into shared memory, so that every access to global memory is in order.
 * The first two of the loop's axes count tiles. */
#include "kernels/cuda/loop.cuh"

struct parameters {
  loop_parameters loop;
  uint64_t columns, rows;
};

enum { ROWS_AT_ONCE = TL_BLOCK_THREADS / TL_TILE_SIDE };

/* Each row has one to spare, which puts the elements of a column in different banks. */
template <class Type, int LIE> struct square { Type at[1][1]; };
template <class Type> struct square<Type, TL_LIES_TRANSPOSED> {
  Type at[TL_TILE_SIDE][TL_TILE_SIDE + 1];
};

ALWAYS_INLINE bool move_within(position &at, const position &tile, const parameters &p,
                               uint32_t column, uint32_t row) {
  at = tile;
  at.along[0] = tile.along[0] * TL_TILE_SIDE + column;
  at.along[1] = tile.along[1] * TL_TILE_SIDE + row;
  return at.along[0] < (index_type)p.columns && at.along[1] < (index_type)p.rows;
}

ALWAYS_INLINE void read_rows(operands *values, const position &tile, const parameters &p,
                             uint32_t column, uint32_t row) {
  position at;
  UNROLLED for (int lane = 0; lane < LANES; lane++) {
    if (move_within(at, tile, p, column, row + lane * ROWS_AT_ONCE)) read(values[lane], p.loop, at);
  }
}

KERNEL run(const __grid_constant__ parameters p) {
#define DECLARE(i, type, lie) __shared__ square<type, lie> square##i;
  EACH_INPUT(DECLARE)
  uint32_t fast = threadIdx.x % TL_TILE_SIDE, first = threadIdx.x / TL_TILE_SIDE;
  position tile, at;
  locate<0, RANK>(tile, blockIdx.x, p.loop);

  UNROLLED for (int step = 0; step < TL_TILE_SIDE; step += ROWS_AT_ONCE) {
    if (!move_within(at, tile, p, first + step, fast)) continue;
#define STAGE(i, type, lie)      \
  if (lie == TL_LIES_TRANSPOSED) \
    square##i.at[first + step][fast] = *address<const type, lie>(p.loop.inputs[i], at);
    EACH_INPUT(STAGE)
  }

  /* A load cannot pass a store, so as many as LANES allows are made before they are needed. */
  operands values[LANES];
  read_rows(values, tile, p, fast, first);
  __syncthreads();

  UNROLLED for (int step = 0; step < TL_TILE_SIDE; step += ROWS_AT_ONCE) {
    int lane = step / ROWS_AT_ONCE % LANES;
    if (step && !lane) read_rows(values, tile, p, fast, first + step);
    if (!move_within(at, tile, p, fast, first + step)) continue;
#define UNSTAGE(i, type, lie) \
  if (lie == TL_LIES_TRANSPOSED) values[lane].in##i = square##i.at[fast][first + step];
    EACH_INPUT(UNSTAGE)
    *output_at(p.loop, at) = compute(values[lane], p.loop.constants);
  }
}
