/* Turns elements into keys and back. */
#ifndef TL_CPU_ORDER_CODING_H
#define TL_CPU_ORDER_CODING_H

#include "kernels/cpu/order/kernels.h"
#include "kernels/cpu/order/lanes.h"

ALWAYS_INLINE key read_element(const void *elements, int64_t i, int width) {
  switch (width) {
  case 1: return ((const int8_t *)elements)[i]; // NOLINT(bugprone-signed-char-misuse)
  case 2: return ((const int16_t *)elements)[i];
  case 4: return ((const int32_t *)elements)[i];
  default: return ((const key *)elements)[i];
  }
}

ALWAYS_INLINE void write_element(void *elements, int64_t i, int width, key bits) {
  switch (width) {
  case 1: ((int8_t *)elements)[i] = (int8_t)bits; break;
  case 2: ((int16_t *)elements)[i] = (int16_t)bits; break;
  case 4: ((int32_t *)elements)[i] = (int32_t)bits; break;
  default: ((key *)elements)[i] = bits;
  }
}

ALWAYS_INLINE bool encode_width(key *keys, const void *elements, int64_t count,
                                const tl_coding *coding, int width) {
  key flip = (key)coding->flip, infinity = (key)coding->infinity, nan = (key)coding->nan;
  key largest = KEY_MAX >> (KEY_BITS - 8 * width), loses = 0;
  if (width == 1 || !infinity) {
    VECTORISED for (int64_t i = 0; i < count; i++) keys[i] =
        read_element(elements, i, width) ^ flip;
    return false;
  }
#pragma omp simd reduction(| : loses)
  for (int64_t i = 0; i < count; i++) {
    key bits = read_element(elements, i, width);
    keys[i] = TL_FLOAT_KEY(bits, largest, flip, infinity, nan);
    loses |= -(key)((bits & largest) > infinity) | -(key)(bits == ~largest);
  }
  return loses;
}

static bool encode(void *keys, const void *elements, int64_t count, const tl_coding *coding) {
  if (coding->width == 1) return encode_width(keys, elements, count, coding, 1);
  if (coding->width == 2) return encode_width(keys, elements, count, coding, 2);
  if (KEY_BITS == 64 && coding->width == 4) return encode_width(keys, elements, count, coding, 4);
  return encode_width(keys, elements, count, coding, sizeof(key));
}

ALWAYS_INLINE void decode_width(void *elements, const key *keys, int64_t count,
                                const tl_coding *coding, int width) {
  key flip = (key)coding->flip, sign = KEY_MIN >> (KEY_BITS - 8 * width);
  key is_float = coding->infinity ? -1 : 0;
  VECTORISED for (int64_t i = 0; i < count; i++) {
    key value = (keys[i] ^ flip) - (flip & is_float);
    write_element(elements, i, width, (value & is_float) < 0 ? sign - value : value);
  }
}

/* Only 8-byte elements are decoded from 8-byte keys. */
static void decode(void *elements, const void *keys, int64_t count, const tl_coding *coding) {
  if (KEY_BITS == 32 && coding->width == 1)
    decode_width(elements, keys, count, coding, 1);
  else if (KEY_BITS == 32 && coding->width == 2)
    decode_width(elements, keys, count, coding, 2);
  else
    decode_width(elements, keys, count, coding, sizeof(key));
}

#endif
