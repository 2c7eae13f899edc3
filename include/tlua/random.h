/* Random numbers. */
#ifndef TLUA_RANDOM_API_H
#define TLUA_RANDOM_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A Philox4x32-10 stream. Values depend on the seed and on earlier draws, not on threads. */
typedef struct {
  uint64_t seed;
  uint64_t counter; /* 128-bit blocks drawn so far; 0 for a new stream */
} tl_generator;

tl_status tl_rand(tl_generator *generator, const tl_shape *shape, tl_type type, tl_tensor **result);
tl_status tl_randn(tl_generator *generator, const tl_shape *shape, tl_type type,
                   tl_tensor **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
