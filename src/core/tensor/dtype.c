/* Names, sizes and promotion of dtypes, and the names of devices. */
#include "tensor/dtype.h"

#include <string.h>

#define DTYPE(name, constant, ...) \
  _Static_assert((int)TL_##constant == (int)TL_ROW_##constant, "tl_dtype follows dtypes.def");
#include "kernels/dtypes.def"
#undef DTYPE

#define KIND(class) \
  ((class) == TL_CLASS_BOOLEAN ? TL_BOOLEAN : (class) < TL_CLASS_HALF ? TL_INTEGER : TL_REAL)

const tl_dtype_row tl_dtypes[TL_DTYPE_COUNT] = {
#define DTYPE(name, constant, type, class, bits) \
  {#name, sizeof(type), TL_CLASS_##class, KIND(TL_CLASS_##class)},
#include "kernels/dtypes.def"
#undef DTYPE
};

const char *tl_dtype_name(tl_dtype dtype) { return tl_dtypes[dtype].name; }
size_t tl_dtype_size(tl_dtype dtype) { return tl_dtypes[dtype].size; }
tl_kind tl_dtype_kind(tl_dtype dtype) { return tl_kind_of(dtype); }

tl_dtype tl_kind_dtype(tl_kind kind) {
  return kind == TL_BOOLEAN ? TL_BOOL : kind == TL_INTEGER ? TL_INT64 : TL_FLOAT64;
}

tl_status tl_dtype_named(const char *name, tl_dtype *dtype) {
  for (tl_dtype candidate = 0; candidate < TL_DTYPE_COUNT; candidate++) {
    if (strcmp(name, tl_dtypes[candidate].name) != 0) continue;
    *dtype = candidate;
    return TL_OK;
  }
#define DTYPE(name, ...) " " #name
  static const char known[] =
#include "kernels/dtypes.def"
      ;
#undef DTYPE
  return tl_invalid("unknown dtype '%.40s' (known:%s)", name, known);
}

int64_t tl_lowest(tl_dtype dtype) {
  return tl_dtypes[dtype].class == TL_CLASS_SIGNED ? -(int64_t)tl_highest(dtype) - 1 : 0;
}

uint64_t tl_highest(tl_dtype dtype) {
  if (dtype == TL_BOOL) return 1;
  return UINT64_MAX >> (64 - 8 * tl_width(dtype) + !tl_is_unsigned(dtype));
}

/* A float holds an integer dtype of half its width. */
static tl_dtype promote_to_float(tl_dtype real, tl_dtype other) {
  int needed = tl_is_float(other) ? tl_width(other) : 2 * tl_width(other);
  if (tl_is_half(real) && tl_is_half(other)) return TL_FLOAT32;
  return needed <= tl_width(real) ? real : needed <= 4 ? TL_FLOAT32 : TL_FLOAT64;
}

tl_status tl_promote(tl_dtype a, tl_dtype b, tl_dtype *common) {
  /* The rows run from bool through signed and unsigned integers to floats, each by width. */
  tl_dtype early = a < b ? a : b, late = a < b ? b : a;
  bool is_same_sort = !tl_is_float(late) && tl_is_unsigned(early) == tl_is_unsigned(late);
  if (early == late || early == TL_BOOL || is_same_sort)
    *common = late;
  else if (tl_is_float(late))
    *common = promote_to_float(late, early);
  else if (late == TL_UINT64)
    return tl_invalid("no dtype holds both %s and %s; convert one with astype", tl_dtype_name(a),
                      tl_dtype_name(b));
  else
    *common = tl_width(early) > tl_width(late) ? early : tl_signed_of_width(2 * tl_width(late));
  return TL_OK;
}
