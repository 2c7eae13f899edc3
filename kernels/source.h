/* Describes values that are a function of their position alone. */
#ifndef TL_KERNELS_SOURCE_H
#define TL_KERNELS_SOURCE_H

#include <stdint.h>

typedef enum {
  TL_SOURCE_STEPS,   /* made in int64 or float64 */
  TL_SOURCE_UNIFORM, /* these two in float32 or float64, from 4 or 8 bytes of the stream each */
  TL_SOURCE_NORMAL,
  TL_SOURCE_NARROW_INTEGER, /* in int64, from 8 bytes each, for a range below 2^32 or of 2^64 */
  TL_SOURCE_WIDE_INTEGER,   /* the same from 16 bytes each, for the other ranges */
  TL_SOURCE_COUNT
} tl_source_kind;

typedef struct {
  tl_source_kind kind;
  union {
    struct {
      int64_t first, step;
    } integers;
    struct {
      double first, step;
    } reals;
    struct {
      uint64_t seed, counter;
      int digits; /* binary digits of a uniform value, few enough that no cast rounds it to 1 */
      uint64_t lowest, range; /* of an integer, both modulo 2^64 */
    } random;
  };
} tl_source;

#endif
