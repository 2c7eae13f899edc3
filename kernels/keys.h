/* Every dtype is sorted and searched as keys: signed integers that ascend in the wanted order. */
#ifndef TL_KERNELS_KEYS_H
#define TL_KERNELS_KEYS_H

#include <stdbool.h>
#include <stdint.h>

/* How elements, read as signed integers of their width, become keys. An integer's key is its bits
 * with some flipped. A float's is its magnitude with a sign, so that the zeros share a key; all
 * NaNs share another, which is one past infinity's. */
typedef struct {
  int64_t width;    /* in bytes */
  int64_t flip;     /* for a float, all ones to descend or else none */
  int64_t infinity; /* its bits; 0 for integers */
  int64_t nan;      /* their key */
} tl_coding;

/* These are macros so that they work at any width. `largest` is that of the element's type. */
#define TL_NEGATED_IF(ones, value) (((value) ^ (ones)) - (ones))
#define TL_FLOAT_KEY(bits, largest, flip, infinity, nan) \
  (((bits) & (largest)) > (infinity) ? (nan)             \
                                     : TL_NEGATED_IF(-((bits) < 0) ^ (flip), (bits) & (largest)))

static inline int64_t tl_key_of(int64_t bits, const tl_coding *coding) {
  if (!coding->infinity) return bits ^ coding->flip;
  int64_t largest = INT64_MAX >> (64 - 8 * coding->width);
  return TL_FLOAT_KEY(bits, largest, coding->flip, coding->infinity, coding->nan);
}

static inline bool tl_is_number(int64_t key, const tl_coding *coding) {
  return !coding->infinity || key != coding->nan;
}

/* What a search gives for each value. */
typedef enum {
  TL_COUNT_BELOW,
  TL_COUNT_UP_TO,
  TL_FIND_EQUAL /* a bool, false for NaN */
} tl_search_kind;

#endif
