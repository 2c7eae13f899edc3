/* The reductions. One that leaves no axes gives a Lua value, and never makes a handle. */
#include "collector.h"
#include "elementwise.h"
#include "tables.h"

#define OVER_OPTIONS "axis keepdims"

/* Where the result goes, and over what. */
typedef struct {
  tl_over over;
  tl_tensor *value, **result;
} reduction;

static void begin(tlua_call *call, reduction *r) {
  int ndim = tl_ndim(tlua_tensor(call, 1));
  tl_axes all = (1U << ndim) - 1, axes = tlua_axes(call, 2, ndim);
  r->over = (tl_over){axes ? axes : all, tlua_flag_option(call, "keepdims")};
  r->result = r->over.axes == all && !r->over.keepdims ? &r->value : tlua_push_result(call);
}

static tl_status push_and_release(tlua_call *call, tl_tensor *tensor) {
  tl_scalar value;
  tl_status status = tl_item(tensor, &value);
  tl_release(tensor);
  if (!status) tlua_push_scalar(call->L, value);
  return status;
}

static tl_status finish(tlua_call *call, const reduction *r, tl_status status) {
  if (r->result != &r->value) return tlua_note_result(call, status);
  return status ? status : push_and_release(call, r->value);
}

static tl_status plain(tlua_call *call, tl_reduction kind) {
  reduction r;
  begin(call, &r);
  return finish(call, &r, tl_reduce(kind, tlua_tensor(call, 1), r.over, r.result));
}

static tl_status extreme(tlua_call *call, tl_reduction kind) {
  if (call->count > 1 && tlua_to_handle(call->L, 2))
    tlua_refuse(call, "reduces one tensor; %simum compares two", call->function->name);
  return plain(call, kind);
}

static tl_status sum(tlua_call *call) { return plain(call, TL_SUM); }
static tl_status prod(tlua_call *call) { return plain(call, TL_PROD); }
static tl_status mean(tlua_call *call) { return plain(call, TL_MEAN); }
static tl_status min(tlua_call *call) { return extreme(call, TL_MIN); }
static tl_status max(tlua_call *call) { return extreme(call, TL_MAX); }
static tl_status any(tlua_call *call) { return plain(call, TL_ANY); }
static tl_status all(tlua_call *call) { return plain(call, TL_ALL); }
static tl_status count_nonzero(tlua_call *call) { return plain(call, TL_COUNT_NONZERO); }

static tl_status position(tlua_call *call, tl_reduction kind) {
  static const tl_scalar one = {TL_INTEGER, {1}};
  TLUA_TRY(plain(call, kind));
  if (!lua_isinteger(call->L, -1)) {
    const tl_tensor *positions = tlua_tensor(call, -1);
    return tl_map_into(positions, tl_op_named("add"),
                       (tl_operand[]){tl_of(positions), tl_number(one)});
  }
  lua_pushinteger(call->L, lua_tointeger(call->L, -1) + 1);
  return TL_OK;
}

static tl_status argmin(tlua_call *call) { return position(call, TL_ARGMIN); }
static tl_status argmax(tlua_call *call) { return position(call, TL_ARGMAX); }

static tl_status with_number(tlua_call *call,
                             tl_status reduce(const tl_tensor *, tl_over, double, tl_tensor **),
                             double number) {
  reduction r;
  begin(call, &r);
  return finish(call, &r, reduce(tlua_tensor(call, 1), r.over, number, r.result));
}

static tl_status var(tlua_call *call) {
  return with_number(call, tl_var, tlua_real_option(call, "correction", 0));
}
static tl_status std(tlua_call *call) {
  return with_number(call, tl_std, tlua_real_option(call, "correction", 0));
}
static tl_status norm(tlua_call *call) {
  return with_number(call, tl_norm, tlua_real_option(call, "ord", 2));
}

static tl_status logsumexp(tlua_call *call) {
  reduction r;
  begin(call, &r);
  return finish(call, &r, tl_logsumexp(tlua_tensor(call, 1), r.over, r.result));
}

static tl_status normalised(tlua_call *call,
                            tl_status normalise(const tl_tensor *, tl_axes, tl_tensor **)) {
  int ndim = tl_ndim(tlua_tensor(call, 1));
  tl_axes axes = tlua_axes(call, 2, ndim), last = 1U << ndim >> 1;
  tl_tensor **result = tlua_push_result(call);
  return tlua_note_result(call, normalise(tlua_tensor(call, 1), axes ? axes : last, result));
}

static tl_status softmax(tlua_call *call) { return normalised(call, tl_softmax); }
static tl_status log_softmax(tlua_call *call) { return normalised(call, tl_log_softmax); }

static tl_status allclose(tlua_call *call) {
  tl_tensor *verdict;
  TLUA_TRY(tlua_push_close(call));
  TLUA_TRY(tl_reduce(TL_ALL, tlua_tensor(call, -1), (tl_over){TL_ALL_AXES, false}, &verdict));
  tlua_free_handle(tlua_to_handle(call->L, -1));
  return push_and_release(call, verdict);
}

const tlua_function tlua_reduce_functions[] = {
    {"sum", sum, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"prod", prod, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"mean", mean, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"var", var, TLUA_READS, TLUA_MANY, OVER_OPTIONS " correction"},
    {"std", std, TLUA_READS, TLUA_MANY, OVER_OPTIONS " correction"},
    {"min", min, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"max", max, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"argmin", argmin, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"argmax", argmax, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"any", any, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"all", all, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"count_nonzero", count_nonzero, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"logsumexp", logsumexp, TLUA_READS, TLUA_MANY, OVER_OPTIONS},
    {"norm", norm, TLUA_READS, TLUA_MANY, OVER_OPTIONS " ord"},
    {"softmax", softmax, TLUA_READS, TLUA_MANY, "axis"},
    {"log_softmax", log_softmax, TLUA_READS, TLUA_MANY, "axis"},
    {"allclose", allclose, TLUA_ANY, 2, TLUA_TOLERANCE_OPTIONS},
    {0},
};
