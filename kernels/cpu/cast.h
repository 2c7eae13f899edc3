/* The loops that cast this dtype to each other. */
#ifndef TL_CPU_CAST_H
#define TL_CPU_CAST_H

#include "kernels/cpu/map.h"

#define DTYPE(name, constant, type, class, bits)          \
  SCALAR_LOOP(cast_to_##constant, type, element, element, \
              CAST_##class(name, type, bits, value_of(a)))
#include "kernels/dtypes.def"
#undef DTYPE

/* Every float16 op passes through float32, and x86 has instructions for both ways. */
#if defined(__F16C__) && ELEMENT_BITS == 32 && ELEMENT_IS(REAL)
#if VECTOR_BYTES == 64
#define NARROW(from) _mm512_cvtps_ph(_mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT)
#else
#define NARROW(from) _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT)
#endif
CHUNK_LOOP(
    narrow_in_hardware, uint16_t, float, float, UNROLLED for (int i = 0; i < COUNT; i += LANES) {
      __typeof__(NARROW(x)) halves = NARROW(x + i);
      memcpy(to + i, &halves, sizeof halves);
    })
#define CAST_LOOP(row) (TL_ROW_##row == TL_ROW_FLOAT16 ? narrow_in_hardware : cast_to_##row)
#elif defined(__F16C__) && ELEMENT_IS(HALF)
#if VECTOR_BYTES == 64
#define WIDEN(from) _mm512_cvtph_ps(_mm256_loadu_si256((const void *)(from)))
#else
#define WIDEN(from) _mm256_cvtph_ps(_mm_loadu_si128((const void *)(from)))
#endif
CHUNK_LOOP(widen_in_hardware, float, uint16_t, uint16_t,
           UNROLLED for (int i = 0; i < COUNT; i += COUNT / 2)
               store_bytes(to + i, (bytes)WIDEN(x + i));)
#define CAST_LOOP(row)                                                                 \
  (ELEMENT_ROW == TL_ROW_FLOAT16 && TL_ROW_##row == TL_ROW_FLOAT32 ? widen_in_hardware \
                                                                   : cast_to_##row)
#else
#define CAST_LOOP(row) cast_to_##row
#endif

#endif
