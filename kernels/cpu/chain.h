/* The stages of a chain, for a float dtype. Each ends by calling the next with the accumulator as
 * its arguments, which both x86-64 and AArch64 pass in eight vector registers, so the call is a
 * jump. The last stage returns, so even unoptimised code uses a bounded stack. */
#ifndef TL_CPU_CHAIN_H
#define TL_CPU_CHAIN_H

#include "kernels/cpu/map.h"

#define EACH_VECTOR(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#define AS_PARAMETER(i) , UNUSED vector v##i
#define AS_ARGUMENT(i) , v##i
#define AS_ZERO(i) \
  , (vector) { 0 }

#define STAGE(name)                                                                               \
  void name(UNUSED const tl_stage *stage, UNUSED const uintptr_t *addresses, UNUSED size_t index, \
            UNUSED bool streams EACH_VECTOR(AS_PARAMETER))
#define NEXT(accumulator) \
  ((stage_code *)stage[1].code)(stage + 1, addresses, index, streams EACH_VECTOR(accumulator))
#define PORT(i) ((element *)(addresses[stage->ports[i].value] + index * stage->ports[i].step))

typedef STAGE(stage_code);

#define OF_GROUP(i) load(group + i * LANES)
#define OF_ELEMENT(i) splat(*group)
#define LOAD(i) v##i = OF_GROUP(i);
#define SPLAT(i) v##i = OF_ELEMENT(i);
#define STORE(i) store(group + i * LANES, v##i);
#define STREAM(i) store_past_caches(group + i * LANES, (bytes)v##i);

static STAGE(load_group) {
  const element *group = PORT(0);
  EACH_VECTOR(LOAD)
  NEXT(AS_ARGUMENT);
}

static STAGE(load_element) {
  const element *group = PORT(0);
  EACH_VECTOR(SPLAT)
  NEXT(AS_ARGUMENT);
}

static STAGE(store_stage) {
  element *group = PORT(0);
  EACH_VECTOR(STORE)
  NEXT(AS_ARGUMENT);
}

/* Left to itself, the hardware keeps too few reads in flight when a loop has several streams. */
static STAGE(prefetch_stage) {
  enum { DISTANCE = 2048, LINE_BYTES = 64 };
  const char *ahead = (const char *)PORT(0) + DISTANCE;
  for (size_t i = 0, count = stage->count; i < count; i += LINE_BYTES)
    __builtin_prefetch(ahead + i);
  NEXT(AS_ARGUMENT);
}

/* The accumulator does not survive a call. */
static STAGE(call_stage) {
  stage->loop(PORT(0), PORT(1), PORT(2), PORT(3), stage->count, stage->repeated);
  NEXT(AS_ZERO);
}

static STAGE(finish_stage) {
  element *group = PORT(0);
  if (streams) {
    EACH_VECTOR(STREAM)
  } else {
    EACH_VECTOR(STORE)
  }
}

static STAGE(finish_copy_stage) {
  char *to = (char *)PORT(0);
  const char *from = (const char *)PORT(1);
  for (size_t i = 0, count = stage->count; i < count; i += VECTOR_BYTES) {
    if (streams)
      store_past_caches(to + i, load_bytes(from + i));
    else
      store_bytes(to + i, load_bytes(from + i));
  }
}

static STAGE(stop_stage) {}

static void run_chain(const tl_stage *stages, const uintptr_t *addresses, size_t begin, size_t end,
                      size_t group, bool streams) {
  for (size_t next = begin; next < end; next += group) {
    size_t index = SMALLER(next, end - group);
    ((stage_code *)stages->code)(stages, addresses, index, streams EACH_VECTOR(AS_ZERO));
  }
}

/* An op has stages if its formula is short enough to be worth writing out eight times. */
#define INLINE_IF_CHEAP(...) __VA_ARGS__
#define INLINE_IF_SLOW(...) __VA_ARGS__
#define INLINE_IF_COSTLY(...)
#define ON_SCALAR IGNORE
#define ON_BITS IGNORE
#define ON_VECTOR(name, arity, rule, cost, formula) INLINE_IF_##cost(STAGES_##arity(name, formula))

#define OP_STAGE(name, function, apply)                 \
  static STAGE(name) {                                  \
    vector (*const compute)(vector, vector) = function; \
    const element *group = PORT(0);                     \
    EACH_VECTOR(apply)                                  \
    NEXT(AS_ARGUMENT);                                  \
  }
#define WITH_GROUP(i) v##i = compute(v##i, OF_GROUP(i));
#define WITH_ELEMENT(i) v##i = compute(v##i, OF_ELEMENT(i));
#define OP_STAGES(name, formula, first, second)                                     \
  static inline vector name(vector first, UNUSED vector second) { return formula; } \
  OP_STAGE(name##_group, name, WITH_GROUP)                                          \
  OP_STAGE(name##_element, name, WITH_ELEMENT)
#define STAGES_1(name, formula) OP_STAGES(name##_before, formula, a, b)
#define STAGES_2(name, formula) STAGES_1(name, formula) OP_STAGES(name##_after, formula, b, a)
#define STAGES_3(name, formula)
#include "kernels/ops/all.def"
#undef STAGES_1
#undef STAGES_2

#define CODE(stage) (tl_stage_code *)(stage)
#define FORMS(name) \
  { CODE(name##_group), CODE(name##_element) }
#define STAGES_1(name, formula) .as_first[TL_OP_##name] = FORMS(name##_before),
#define STAGES_2(name, formula) \
  STAGES_1(name, formula).as_second[TL_OP_##name] = FORMS(name##_after),

static const tl_chain_kernels chain = {
    .load = FORMS(load),
    .store = CODE(store_stage),
    .prefetch = CODE(prefetch_stage),
    .call = CODE(call_stage),
    .finish = CODE(finish_stage),
    .finish_copy = CODE(finish_copy_stage),
    .stop = CODE(stop_stage),
    .run = run_chain,
#include "kernels/ops/all.def"
};

#undef ON_SCALAR
#undef ON_BITS
#undef ON_VECTOR

#endif
