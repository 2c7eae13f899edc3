/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits from a key and a counter,
 * so that any element of a stream can be made without the ones before it. */
#ifndef TL_FORMULAS_PHILOX_H
#define TL_FORMULAS_PHILOX_H

#include <stdint.h>

typedef struct {
  uint32_t a, b, c, d;
} philox_words;

static inline philox_words philox(philox_words words, uint64_t key) {
  uint32_t low_key = (uint32_t)key, high_key = (uint32_t)(key >> 32);
#ifndef __CUDACC__ /* which unrolls it unasked */
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; round++) {
    uint64_t first = (uint64_t)words.a * 0xD2511F53U, second = (uint64_t)words.c * 0xCD9E8D57U;
    philox_words next = {(uint32_t)(second >> 32) ^ words.b ^ low_key, (uint32_t)second,
                         (uint32_t)(first >> 32) ^ words.d ^ high_key, (uint32_t)first};
    words = next;
    low_key += 0x9E3779B9U;
    high_key += 0xBB67AE85U;
  }
  return words;
}

/* The bits at one place of a stream. */
static inline philox_words philox_block(uint64_t seed, uint64_t counter) {
  philox_words start = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
  return philox(start, seed);
}

#endif
