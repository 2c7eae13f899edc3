/* Questions about dtypes. Each function takes a dtype's name, or a tensor for its dtype. */
#include "arguments.h"
#include "control.h"

#include <float.h>
#include <math.h>

static tl_dtype dtype_at(const tlua_call *call, int position) {
  if (position <= call->count && tlua_to_handle(call->L, position))
    return tl_dtype_of(tlua_tensor(call, position));
  return tlua_dtype(call, tlua_given(call, position));
}

/* Lua numbers count only for their kind, as they do beside a tensor. */
static tl_status result_type(tlua_call *call) {
  tl_dtype common = TL_BOOL;
  tl_kind kind = TL_BOOLEAN;
  for (int position = 1; position == 1 || position <= call->count; position++) {
    tl_scalar number;
    if (!tlua_to_scalar(call->L, position, &number))
      TLUA_TRY(tl_promote(common, dtype_at(call, position), &common));
    else if (number.kind > kind)
      kind = number.kind;
  }
  lua_pushstring(call->L,
                 tl_dtype_name(kind > tl_dtype_kind(common) ? tl_kind_dtype(kind) : common));
  return TL_OK;
}

static tl_status can_cast(tlua_call *call) {
  tl_dtype from = dtype_at(call, 1), to = dtype_at(call, 2), common;
  lua_pushboolean(call->L, tl_promote(from, to, &common) == TL_OK && common == to);
  return TL_OK;
}

static bool is_unsigned(tl_dtype dtype) { return dtype >= TL_UINT8 && dtype <= TL_UINT64; }

static tl_status isdtype(tlua_call *call) {
  tl_dtype dtype = dtype_at(call, 1);
  tl_kind kind = tl_dtype_kind(dtype);
  const char *wanted = tlua_string(call, tlua_given(call, 2), "the kind");
  const struct {
    const char *name;
    bool holds;
  } kinds[] = {{"signed integer", kind == TL_INTEGER && !is_unsigned(dtype)},
               {"unsigned integer", is_unsigned(dtype)},
               {"integral", kind == TL_INTEGER},
               {"real floating", kind == TL_REAL},
               {"numeric", kind != TL_BOOLEAN},
               {NULL, false}};
  int row = 0;
  tl_dtype named;
  while (kinds[row].name && strcmp(kinds[row].name, wanted) != 0) row++;
  if (!kinds[row].name && tl_dtype_named(wanted, &named))
    tlua_expected(call, 2, "the kind",
                  "a dtype, 'signed integer', 'unsigned integer', 'integral', 'real floating' or "
                  "'numeric'");
  lua_pushboolean(call->L, kinds[row].name ? kinds[row].holds : named == dtype);
  return TL_OK;
}

/* Pushes a table with the dtype's bits, and returns how many those are. */
static int push_facts(tlua_call *call, tl_dtype dtype, tl_kind kind, const char *wanted) {
  int bits = 8 * (int)tl_dtype_size(dtype);
  if (tl_dtype_kind(dtype) != kind)
    tlua_refuse(call, "needs %s dtype, not %s", wanted, tl_dtype_name(dtype));
  lua_newtable(call->L);
  tlua_set_count(call->L, "bits", (uint64_t)bits);
  return bits;
}

static tl_status iinfo(tlua_call *call) {
  tl_dtype dtype = dtype_at(call, 1);
  int bits = push_facts(call, dtype, TL_INTEGER, "an integer");
  uint64_t highest = UINT64_MAX >> (64 - bits + !is_unsigned(dtype));
  tlua_set_count(call->L, "min", is_unsigned(dtype) ? 0 : ~highest);
  tlua_set_count(call->L, "max", highest);
  return TL_OK;
}

static void set_real(lua_State *L, const char *name, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, name);
}

static tl_status finfo(tlua_call *call) {
  static const int digits[] = {11, 8, FLT_MANT_DIG, DBL_MANT_DIG};
  tl_dtype dtype = dtype_at(call, 1);
  int bits = push_facts(call, dtype, TL_REAL, "a float"), fraction = digits[dtype - TL_FLOAT16] - 1;
  int bias = (1 << (bits - fraction - 2)) - 1;
  double step = ldexp(1, -fraction), highest = ldexp(2 - step, bias);
  set_real(call->L, "eps", step);
  set_real(call->L, "min", -highest);
  set_real(call->L, "max", highest);
  set_real(call->L, "smallest_normal", ldexp(1, 1 - bias));
  return TL_OK;
}

const tlua_function tlua_dtype_functions[] = {
    {"result_type", result_type, TLUA_ANY, TLUA_MANY, NULL},
    {"can_cast", can_cast, TLUA_ANY, 2, NULL},
    {"isdtype", isdtype, TLUA_ANY, 2, NULL},
    {"iinfo", iinfo, TLUA_ANY, 1, NULL},
    {"finfo", finfo, TLUA_ANY, 1, NULL},
    {0},
};
