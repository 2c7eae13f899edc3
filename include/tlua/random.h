/* Random numbers. */
#ifndef TLUA_RANDOM_API_H
#define TLUA_RANDOM_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A Philox4x32-10 stream. Values depend on the seed and on earlier draws, not on threads or
 * devices. A call that fails leaves it as it was. */
typedef struct {
  uint64_t seed;
  uint64_t counter; /* 128-bit blocks drawn so far; 0 for a new stream */
} tl_generator;

tl_status tl_rand(tl_generator *generator, const tl_shape *shape, tl_type type, tl_tensor **result);
tl_status tl_randn(tl_generator *generator, const tl_shape *shape, tl_type type,
                   tl_tensor **result);

/* Integers up to and including `highest`, whose chances agree to one part in 2^32. For uint64 the
 * two ends are given wrapped. */
tl_status tl_randint(tl_generator *generator, int64_t lowest, int64_t highest,
                     const tl_shape *shape, tl_type type, tl_tensor **result);

/* These two give positions that count from `origin`, 0 or 1. */
tl_status tl_randperm(tl_generator *generator, int64_t count, int origin, tl_type type,
                      tl_tensor **result);
/* Draws `count` from each row along the last axis, with chances in proportion to the weights. */
tl_status tl_multinomial(tl_generator *generator, const tl_tensor *weights, int64_t count,
                         bool replace, int origin, tl_tensor **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
