/* Random numbers. Each function draws from the state's own generator, or as a method from another.
 */
#include "create.h"
#include "tables.h"

#include <unistd.h>

typedef struct {
  const char *tag; /* &generator_tag, which no script can write */
  tl_generator stream;
} generator_object;

static const char generator_tag;

/* The generator of a call, and the position of the first of its other arguments. */
typedef struct {
  tl_generator *stream;
  int first;
} drawing;

/* The rows of a generator's methods leave their first argument to the body. */
static drawing begin(const tlua_call *call) {
  if (call->function->receiver != TLUA_ANY) return (drawing){&call->state->generator, 1};
  generator_object *object = lua_touserdata(call->L, 1);
  if (!object || lua_rawlen(call->L, 1) != sizeof *object || object->tag != &generator_tag)
    tlua_expected(call, tlua_given(call, 1), "what comes before the ':'", "a generator");
  return (drawing){&object->stream, 2};
}

static tl_generator read_stream(const tlua_call *call, int first) {
  tl_shape given;
  tlua_read_spread(call, first, "the seed", &given);
  if (given.ndim < 1 || given.ndim > 2)
    tlua_refuse(call, "needs a seed, or the two numbers of random_state, got %d", given.ndim);
  return (tl_generator){(uint64_t)given.lengths[0],
                        given.ndim > 1 ? (uint64_t)given.lengths[1] : 0};
}

static tl_status seed(tlua_call *call) {
  drawing from = begin(call);
  *from.stream = read_stream(call, from.first);
  call->results = 0;
  return TL_OK;
}

static tl_status random_state(tlua_call *call) {
  const tl_generator *stream = begin(call).stream;
  lua_pushinteger(call->L, (lua_Integer)stream->seed);
  lua_pushinteger(call->L, (lua_Integer)stream->counter);
  call->results = 2;
  return TL_OK;
}

static tl_status floats(tlua_call *call,
                        tl_status draw(tl_generator *, const tl_shape *, tl_type, tl_tensor **)) {
  drawing from = begin(call);
  tl_shape shape;
  tlua_read_spread(call, from.first, "a length", &shape);
  tl_type type = tlua_type_options(call, TL_FLOAT64);
  return draw(from.stream, &shape, type, tlua_push_sized(call, &shape, type));
}

static tl_status uniform(tlua_call *call) { return floats(call, tl_rand); }
static tl_status normal(tlua_call *call) { return floats(call, tl_randn); }

static tl_status randint(tlua_call *call) {
  drawing from = begin(call);
  int64_t lowest = tlua_integer(call, tlua_given(call, from.first), "the lowest value");
  int64_t highest = tlua_integer(call, tlua_given(call, from.first + 1), "the highest value");
  tl_shape shape;
  tlua_read_spread(call, from.first + 2, "a length", &shape);
  tl_type type = tlua_type_options(call, TL_INT64);
  return tl_randint(from.stream, lowest, highest, &shape, type,
                    tlua_push_sized(call, &shape, type));
}

static tl_status randperm(tlua_call *call) {
  drawing from = begin(call);
  tl_shape shape = tlua_list(call, tlua_given(call, from.first), "the count");
  if (shape.ndim != 1) tlua_expected(call, from.first, "the count", "an integer");
  tl_type type = tlua_type_options(call, TL_INT64);
  return tl_randperm(from.stream, shape.lengths[0], 1, type, tlua_push_sized(call, &shape, type));
}

static tl_status multinomial(tlua_call *call) {
  drawing from = begin(call);
  TLUA_TRY(tlua_coerce(call, tlua_given(call, from.first)));
  int64_t count = tlua_integer_or(call, tlua_given(call, from.first + 1), "the count", 1);
  bool replace = !tlua_option(call, "replace") || tlua_flag_option(call, "replace");
  tl_tensor **result = tlua_push_result(call);
  return tl_multinomial(from.stream, tlua_tensor(call, from.first), count, replace, 1, result);
}

static const tlua_function methods[] = {
    {"seed", seed, TLUA_ANY, 3, ""},
    {"random_state", random_state, TLUA_ANY, 1, ""},
    {"rand", uniform, TLUA_ANY, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"randn", normal, TLUA_ANY, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"randint", randint, TLUA_ANY, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"randperm", randperm, TLUA_ANY, 2, TLUA_TYPE_OPTIONS},
    {"multinomial", multinomial, TLUA_ANY, 3, "replace"},
    {0},
};

/* It is made on first use, as most scripts need none. */
static void push_metatable(tlua_call *call) {
  lua_State *L = call->L;
  if (lua_getiuservalue(L, lua_upvalueindex(TLUA_STATE), TLUA_GENERATOR_METATABLE) != LUA_TNIL)
    return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_newtable(L);
  for (const tlua_function *method = methods; method->name; method++) {
    tlua_push_iterator(call, method, 0);
    lua_setfield(L, -2, method->name);
  }
  lua_setfield(L, -2, "__index");
  lua_pushliteral(L, "generator");
  lua_setfield(L, -2, "__name");
  lua_pushliteral(L, "generator");
  lua_setfield(L, -2, "__metatable");
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, lua_upvalueindex(TLUA_STATE), TLUA_GENERATOR_METATABLE);
}

static tl_status generator(tlua_call *call) {
  tl_generator stream = {0};
  if (call->count)
    stream = read_stream(call, 1);
  else if (getentropy(&stream.seed, sizeof stream.seed) != 0)
    tlua_refuse(call, "the system gave no random seed");
  generator_object *object = lua_newuserdatauv(call->L, sizeof *object, 0);
  *object = (generator_object){&generator_tag, stream};
  push_metatable(call);
  lua_setmetatable(call->L, -2);
  return TL_OK;
}

const tlua_function tlua_random_functions[] = {
    {"seed", seed, TLUA_PLAIN, 2, ""},
    {"random_state", random_state, TLUA_PLAIN, 0, ""},
    {"rand", uniform, TLUA_PLAIN, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"randn", normal, TLUA_PLAIN, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"randint", randint, TLUA_PLAIN, TLUA_MANY, TLUA_TYPE_OPTIONS},
    {"randperm", randperm, TLUA_PLAIN, 1, TLUA_TYPE_OPTIONS},
    {"multinomial", multinomial, TLUA_READS, 2, "replace"},
    {"generator", generator, TLUA_PLAIN, 2, ""},
    {0},
};
