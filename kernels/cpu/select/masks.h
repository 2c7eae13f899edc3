/* Counts a mask's true elements and picks out what lies at them, 64 at a time. */
#ifndef TL_CPU_SELECT_MASKS_H
#define TL_CPU_SELECT_MASKS_H

#include "kernels/cpu/bytes.h"
#include "kernels/cpu/select/kernels.h"

/* Bit i is element i, for up to 64 elements. */
ALWAYS_INLINE uint64_t mask_bits(const uint8_t *mask, int64_t count) {
  uint64_t bits = 0;
  UNROLLED for (int i = 0; i < 64; i += VECTOR_BYTES) {
    if (i >= count) break;
    bytes part = count - i >= VECTOR_BYTES
                     ? load_bytes(mask + i)
                     : load_first_bytes(mask + i, (size_t)(count - i), (bytes){0});
    bits |= top_bits((bytes)(part != 0)) << i;
  }
  return bits;
}

static int64_t count_true(const uint8_t *mask, int64_t count) {
  int64_t total = 0;
  for (int64_t i = 0; i < count; i += 64)
    total += __builtin_popcountll(mask_bits(mask + i, count - i));
  return total;
}

#if VECTOR_BYTES == 64
enum { FEW_BITS = 6 };

/* Masked loads and stores keep within the chosen elements. */
ALWAYS_INLINE char *sift_vectors(char *out, const char *elements, int64_t first, uint64_t bits,
                                 int width) {
  UNROLLED for (int i = 0; i < 64; i += 64 / width) {
    unsigned chosen = (unsigned)(bits >> i) & (width == 4 ? 0xffff : 0xff);
    unsigned count = (unsigned)__builtin_popcount(chosen), kept = _bzhi_u32(~0U, count);
    if (width == 4) {
      __m512i values = _mm512_maskz_loadu_epi32(chosen, elements + (ptrdiff_t)i * 4);
      _mm512_mask_storeu_epi32(out, kept, _mm512_mask_compress_epi32(values, chosen, values));
    } else {
      __m512i values = elements ? _mm512_maskz_loadu_epi64(chosen, elements + (ptrdiff_t)i * 8)
                                : _mm512_add_epi64(_mm512_set1_epi64(first + i),
                                                   _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7));
      _mm512_mask_storeu_epi64(out, kept, _mm512_mask_compress_epi64(values, chosen, values));
    }
    out += (size_t)count * (size_t)width;
  }
  return out;
}
#endif

ALWAYS_INLINE char *sift_word(char *out, const char *elements, int64_t first, uint64_t bits,
                              int width) {
  if (elements && bits == UINT64_MAX) {
    memcpy(out, elements, 64 * (size_t)width);
    return out + 64 * (size_t)width;
  }
#if VECTOR_BYTES == 64
  if (width >= 4 && __builtin_popcountll(bits) > FEW_BITS)
    return sift_vectors(out, elements, first, bits, width);
#endif
  for (; bits; bits &= bits - 1, out += width) {
    int64_t place = __builtin_ctzll(bits), position = first + place;
    memcpy(out, elements ? elements + place * width : (const char *)&position, (size_t)width);
  }
  return out;
}

ALWAYS_INLINE void sift_as(tl_sieve sieve, bool has_elements, int width) {
  for (int64_t i = 0; i < sieve.count; i += 64)
    sieve.out = sift_word(sieve.out, has_elements ? sieve.elements + i * width : NULL,
                          sieve.first + i, mask_bits(sieve.mask + i, sieve.count - i), width);
}

static void sift(const tl_sieve *sieve) {
  switch (sieve->elements ? sieve->width : 0) {
  case 0: sift_as(*sieve, false, 8); break;
  case 1: sift_as(*sieve, true, 1); break;
  case 2: sift_as(*sieve, true, 2); break;
  case 4: sift_as(*sieve, true, 4); break;
  default: sift_as(*sieve, true, 8);
  }
}

#endif
