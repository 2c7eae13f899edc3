/* Conversions to and from the 16-bit floats, free of branches so that loops over them vectorise.
 * Narrowing rounds to the nearest value, ties to even. */
#ifndef TL_FORMULAS_HALF_H
#define TL_FORMULAS_HALF_H

#include <stdint.h>

static inline uint32_t bits_of_float(float value) {
  union {
    float value;
    uint32_t bits;
  } both = {value};
  return both.bits;
}

static inline float float_of_bits(uint32_t bits) {
  union {
    uint32_t bits;
    float value;
  } both = {bits};
  return both.value;
}

static inline float widen_bfloat16(uint16_t half) { return float_of_bits((uint32_t)half << 16); }

static inline uint16_t narrow_to_bfloat16(float value) {
  uint32_t bits = bits_of_float(value);
  uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1);
  return (uint16_t)((value != value ? bits | 0x400000 : rounded) >> 16);
}

#if defined(__CUDACC__)
static inline float widen_float16(uint16_t half) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return float_of_bits(bits_of_float(value) | (half & 0x8000U) << 16); /* a NaN loses its sign */
}

static inline uint16_t narrow_to_float16(float value) {
  uint16_t half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
}
#else
static inline float widen_float16(uint16_t half) {
  uint32_t size = half & 0x7fffU;
  uint32_t normal = (size << 13) + ((127 - 15) << 23);
  uint32_t subnormal = bits_of_float((float)(int32_t)size * 0x1p-24F);
  uint32_t bits = size >= 0x7c00 ? normal | 0x7f800000 : size < 0x400 ? subnormal : normal;
  return float_of_bits(bits | (half & 0x8000U) << 16);
}

static inline uint16_t narrow_to_float16(float value) {
  uint32_t size = bits_of_float(value) & 0x7fffffff;
  uint32_t normal = (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  /* Floats near 0.5 are 2^-24 apart, as subnormal halves are, so this sum does the rounding. */
  uint32_t subnormal = bits_of_float(float_of_bits(size) + 0.5F) - bits_of_float(0.5F);
  uint32_t huge = size > 0x7f800000 ? 0x7e00 : 0x7c00;
  uint32_t half = size >= 0x47800000 ? huge : size < 0x38800000 ? subnormal : normal;
  return (uint16_t)(half | (bits_of_float(value) >> 16 & 0x8000));
}
#endif

/* Rounding to odd truncates, then sets the last bit if anything was lost. Narrowing such a value
 * by two more bits or further gives what rounding the original once would. */
static inline float odd_float_of_double(double value) {
  float nearest = (float)value;
  uint32_t went_outward = value < 0 ? nearest < value : nearest > value;
  uint32_t inexact = nearest != value;
  return float_of_bits((bits_of_float(nearest) - went_outward) | inexact);
}

static inline uint64_t odd_top_bits(uint64_t bits) {
  return (bits & ~(uint64_t)0x7ff) | (bits & 0x7ff ? 0x800 : 0);
}

static inline float odd_float_of_uint64(uint64_t value) {
  return odd_float_of_double((double)(value >> 53 ? odd_top_bits(value) : value));
}

static inline float odd_float_of_int64(int64_t value) {
  float size = odd_float_of_uint64(value < 0 ? -(uint64_t)value : (uint64_t)value);
  return value < 0 ? -size : size;
}

#endif
