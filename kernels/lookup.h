/* Describes reads and writes through a tensor of positions, the same way for every device. */
#ifndef TL_KERNELS_LOOKUP_H
#define TL_KERNELS_LOOKUP_H

#include <stdint.h>

/* How positions name the places along an axis of the table, which is the tensor being indexed. */
typedef struct {
  int64_t origin;
  int64_t wrap; /* what a negative position has added to it */
  int64_t length, stride;
} tl_numbering;

/* Counts from 0, and is below the length only for a good position. */
static inline uint64_t tl_place_of(int64_t position, tl_numbering numbering) {
  uint64_t is_negative = 0 - ((uint64_t)position >> 63), origin = (uint64_t)numbering.origin;
  return (uint64_t)position - origin + (is_negative & ((uint64_t)numbering.wrap + origin));
}

/* An axis of a loop. Steps along one with a stride in the table never meet at an element. */
typedef struct {
  int64_t length, table_stride, position_stride;
} tl_lookup_axis;

/* What each step of the loop does with its element of the table and of a dense tensor. */
typedef enum {
  TL_LOOKUP_CHECK,  /* nothing */
  TL_LOOKUP_LOCATE, /* adds the offset of the table's to the dense one, an int64 */
  TL_LOOKUP_READ,
  TL_LOOKUP_WRITE,
  TL_LOOKUP_ADD
} tl_lookup_action;

/* A mask's true elements are counted in blocks of this many. */
enum { TL_MASK_BLOCK = 4096 };

enum { TL_LOOKUP_AXES = 16 };

#endif
