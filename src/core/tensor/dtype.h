/* The dtype rows as the core sees them, and single numbers of each dtype. */
#ifndef TL_TENSOR_DTYPE_H
#define TL_TENSOR_DTYPE_H

#include "base/error.h"
#include "kernels/rows.h"

typedef struct {
  const char *name;
  uint8_t size, class, kind;
} tl_dtype_row;

extern const tl_dtype_row tl_dtypes[TL_DTYPE_COUNT];

static inline int tl_width(tl_dtype dtype) { return tl_dtypes[dtype].size; }
static inline tl_kind tl_kind_of(tl_dtype dtype) { return tl_dtypes[dtype].kind; }
static inline bool tl_is_float(tl_dtype dtype) { return tl_kind_of(dtype) == TL_REAL; }
static inline bool tl_is_half(tl_dtype dtype) { return tl_dtypes[dtype].class == TL_CLASS_HALF; }

static inline bool tl_is_unsigned(tl_dtype dtype) {
  return tl_dtypes[dtype].class == TL_CLASS_UNSIGNED;
}

static inline tl_dtype tl_signed_of_width(int width) { return TL_INT8 + __builtin_ctz(width); }
static inline tl_dtype tl_unsigned_of_width(int width) { return TL_UINT8 + __builtin_ctz(width); }

/* The dtype that arithmetic on this one is done in. */
static inline tl_dtype tl_working_dtype(tl_dtype dtype) {
  return tl_is_half(dtype) ? TL_FLOAT32 : dtype;
}

/* The range of an integer dtype or of bool. */
int64_t tl_lowest(tl_dtype dtype);
uint64_t tl_highest(tl_dtype dtype);

#endif
