/* One vector register of the instruction set being compiled for, as plain bytes. */
#ifndef TL_CPU_BYTES_H
#define TL_CPU_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define VECTORISED _Pragma("omp simd")

/* Sanitizers keep the registers' arrays in memory, and are slow to compile each unrolled access. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLLED
#elif defined(__clang__)
/* Given a count, Clang makes that many copies before inlining shows how short the loop is. */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

typedef VECTOR_OF(uint8_t) bytes;

ALWAYS_INLINE bytes load_bytes(const void *from) {
  bytes loaded;
  memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

ALWAYS_INLINE void store_bytes(void *to, bytes stored) { memcpy(to, &stored, sizeof stored); }

/* The address is aligned to the vector. */
ALWAYS_INLINE void store_past_caches(void *to, bytes stored) {
#if VECTOR_BYTES == 64
  _mm512_stream_si512(to, (__m512i)stored);
#elif VECTOR_BYTES == 32
  _mm256_stream_si256(to, (__m256i)stored);
#elif defined(__SSE2__)
  _mm_stream_si128(to, (__m128i)stored);
#else
  store_bytes(to, stored); /* Arm cores notice a run of whole lines, and stream it themselves */
#endif
}

#if VECTOR_BYTES < 64
/* Copies up to VECTOR_BYTES as two pieces that may overlap, which beats calling memcpy. */
ALWAYS_INLINE void copy_few_bytes(char *to, const char *from, size_t count) {
  UNROLLED for (size_t piece = VECTOR_BYTES / 2; piece > 0; piece /= 2) {
    if (count < piece) continue;
    memcpy(to, from, piece);
    memcpy(to + count - piece, from + count - piece, piece);
    return;
  }
}
#endif

/* The first `count` bytes come from memory, and the rest from `padding`. */
ALWAYS_INLINE bytes load_first_bytes(const void *from, size_t count, bytes padding) {
#if VECTOR_BYTES == 64
  return (bytes)_mm512_mask_loadu_epi8((__m512i)padding, _bzhi_u64(~0ULL, (unsigned)count), from);
#else
  copy_few_bytes((char *)&padding, from, count);
  return padding;
#endif
}

ALWAYS_INLINE void store_first_bytes(void *to, bytes stored, size_t count) {
#if VECTOR_BYTES == 64
  _mm512_mask_storeu_epi8(to, _bzhi_u64(~0ULL, (unsigned)count), (__m512i)stored);
#else
  copy_few_bytes(to, (const char *)&stored, count);
#endif
}

/* For the short runs on which memcpy's own set-up would dominate. */
ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t count) {
  size_t done = 0;
  for (; done + VECTOR_BYTES < count; done += VECTOR_BYTES)
    store_bytes((char *)to + done, load_bytes((const char *)from + done));
#if VECTOR_BYTES == 64
  bytes last = load_first_bytes((const char *)from + done, count - done, (bytes){0});
  store_first_bytes((char *)to + done, last, count - done);
#else
  copy_few_bytes((char *)to + done, (const char *)from + done, count - done);
#endif
}

/* Bit i is the top bit of byte i. */
ALWAYS_INLINE uint64_t top_bits(bytes source) {
#if VECTOR_BYTES == 64
  return _mm512_movepi8_mask((__m512i)source);
#elif VECTOR_BYTES == 32
  return (uint32_t)_mm256_movemask_epi8((__m256i)source);
#elif defined(__SSE2__)
  return (uint32_t)_mm_movemask_epi8((__m128i)source);
#else
  typedef VECTOR_OF(uint64_t) words;
  words gathered = ((words)source & 0x8080808080808080U) * 0x0002040810204081U >> 56;
  return gathered[0] | gathered[1] << 8;
#endif
}

#endif
