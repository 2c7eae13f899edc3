/* Reads arguments and options. Each reader raises an error for a wrong value, and none allocates in
 * Lua unless it raises. Lua's axes and positions come out counted from 0. */
#ifndef TLUA_ARGUMENTS_H
#define TLUA_ARGUMENTS_H

#include "handle.h"

#include <string.h>

typedef struct {
  char text[TL_MAX_AXES * 22 + 32];
} tlua_text;

#define TLUA_TRACED "value that tl.grad is tracing (detach it)"

tlua_text tlua_describe(const tlua_call *call, int index); /* a value, for a message */
tlua_text tlua_list_text(const int64_t *values, int count);

static inline tlua_text tlua_shape_text(const tl_tensor *tensor) {
  return tlua_list_text(tl_lengths(tensor), tl_ndim(tensor));
}

/* These give a stack index, or 0 for something that was not given. */
static inline int tlua_given(const tlua_call *call, int position) {
  return position <= call->count && !lua_isnil(call->L, position) ? position : 0;
}

static inline int tlua_option(const tlua_call *call, const char *name) {
  for (int i = 0; i < call->option_count; i++)
    if (strcmp(call->options[i].name, name) == 0) return call->options[i].index;
  return 0;
}

/* For a parameter that may come by position or by name. */
int tlua_parameter(const tlua_call *call, int position, const char *name);

/* The readers take such an index. `what` names the value in messages. */
__attribute__((noreturn)) void tlua_expected(const tlua_call *call, int index, const char *what,
                                             const char *wanted);

/* For a tensor that has been freed, and so is NULL, or revoked. */
__attribute__((noreturn, cold)) void tlua_refuse_gone(const tlua_call *call,
                                                      const tl_tensor *tensor);

static inline tl_tensor *tlua_tensor_of(const tlua_call *call, const tlua_handle *handle) {
  if (!*handle->owner || tl_is_revoked(*handle->owner)) tlua_refuse_gone(call, *handle->owner);
  return *handle->owner;
}

static inline bool tlua_is_weak(const tlua_call *call, int index) {
  return call->weak >> (index & 31) & 1;
}

/* Takes an argument's position, or a negative index. */
static inline tl_tensor *tlua_tensor(const tlua_call *call, int index) {
  tlua_handle *handle = index <= call->count ? tlua_to_handle(call->L, index) : NULL;
  if (!handle) tlua_expected(call, index <= call->count ? index : 0, "the argument", "a tensor");
  return tlua_tensor_of(call, handle);
}

/* Whether the value is a number or a boolean. */
static inline bool tlua_to_scalar(lua_State *L, int index, tl_scalar *scalar) {
  int type = lua_type(L, index);
  if (type == LUA_TNUMBER)
    *scalar = lua_isinteger(L, index) ? tl_integer(lua_tointeger(L, index))
                                      : tl_real(lua_tonumber(L, index));
  else if (type == LUA_TBOOLEAN)
    *scalar = tl_boolean(lua_toboolean(L, index));
  return type == LUA_TNUMBER || type == LUA_TBOOLEAN;
}

void tlua_push_scalar(lua_State *L, tl_scalar scalar);
void tlua_push_list(lua_State *L, const int64_t *values, int count);

tl_scalar tlua_scalar(const tlua_call *call, int index, const char *what);
int64_t tlua_integer(const tlua_call *call, int index, const char *what);
int64_t tlua_integer_or(const tlua_call *call, int index, const char *what, int64_t otherwise);
double tlua_real(const tlua_call *call, int index, const char *what);
const char *tlua_string(const tlua_call *call, int index, const char *what);

double tlua_real_option(const tlua_call *call, const char *name, double otherwise);
bool tlua_flag_option(const tlua_call *call, const char *name);
/* The place of a string option among the choices, which end with NULL; 0 if it is not given. */
int tlua_choice_option(const tlua_call *call, const char *name, const char *const *choices);
tl_dtype tlua_dtype(const tlua_call *call, int index);
tl_device tlua_device(const tlua_call *call, int index);
tl_type tlua_type_options(const tlua_call *call, tl_dtype otherwise);

/* Integers from a table, or a single one. */
tl_shape tlua_list(const tlua_call *call, int index, const char *what);
/* Integers from the arguments from `position` on: one table, or spread. */
void tlua_read_spread(const tlua_call *call, int position, const char *what, tl_shape *list);

int tlua_to_axis(const tlua_call *call, int64_t axis, int ndim);
int tlua_axis_or(const tlua_call *call, int index, int ndim, int64_t otherwise);
/* The axes from `position` on, or those of the option `axis`; 0 if none are given. */
tl_axes tlua_axes(const tlua_call *call, int position, int ndim);
int64_t tlua_to_position(const tlua_call *call, int64_t position, int axis, int64_t length);

/* Refuses, before the work starts, to build more in Lua than the memory limit allows. */
void tlua_check_room(const tlua_call *call, double bytes);

#endif
