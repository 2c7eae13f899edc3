/* frombytes and tobytes: row-major elements, in either byte order. */
#include "bytes.h"
#include "arguments.h"

static bool wants_other_order(const tlua_call *call) {
  enum { NATIVE, LITTLE, BIG };
  int endian =
      tlua_choice_option(call, "endian", (const char *const[]){"native", "little", "big", NULL});
  return endian == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? BIG : LITTLE);
}

static void reverse_elements(char *bytes, size_t count, size_t width) {
  for (char *element = bytes; element < bytes + count; element += width) {
    for (size_t i = 0; i < width / 2; i++) {
      char first = element[i];
      element[i] = element[width - 1 - i];
      element[width - 1 - i] = first;
    }
  }
}

/* Settles any -1 in the shape, and returns the bytes that it takes. Bytes may be left over only
 * where an offset shows that the string holds more than this tensor. */
static size_t fit_shape(const tlua_call *call, tl_shape *shape, size_t available, tl_dtype dtype) {
  tlua_text wanted = tlua_list_text(shape->lengths, shape->ndim);
  int64_t *unknown = NULL;
  double bytes = (double)tl_dtype_size(dtype);
  for (int axis = 0; axis < shape->ndim; axis++) {
    if (shape->lengths[axis] == -1 && !unknown)
      unknown = &shape->lengths[axis];
    else if (shape->lengths[axis] < 0)
      tlua_refuse(call, "the shape %s has a negative length", wanted.text);
    else
      bytes *= (double)shape->lengths[axis];
  }
  if (unknown) *unknown = bytes > 0 ? (int64_t)((double)available / bytes) : 0;
  if (unknown) bytes *= (double)*unknown;
  bool may_leave = !unknown && tlua_option(call, "offset");
  if (bytes > (double)available || (bytes < (double)available && !may_leave))
    tlua_refuse(call, "%zu bytes do not make %s values of the shape %s", available,
                tl_dtype_name(dtype), wanted.text);
  return (size_t)bytes;
}

tl_status tlua_frombytes(tlua_call *call) {
  const char *bytes = tlua_string(call, tlua_given(call, 1), "the data");
  size_t length = lua_rawlen(call->L, 1);
  tl_type type = tlua_type_options(call, TL_UINT8);
  int64_t offset = tlua_integer_or(call, tlua_option(call, "offset"), "the offset", 0);
  if (offset < 0 || (size_t)offset > length)
    tlua_refuse(call, "the offset %" PRId64 " is outside the %zu bytes", offset, length);
  int given = tlua_option(call, "shape");
  tl_shape shape = given ? tlua_list(call, given, "a length") : (tl_shape){1, {-1}};
  size_t count = fit_shape(call, &shape, length - (size_t)offset, type.dtype);
  bytes += offset;
  if (wants_other_order(call) && tl_dtype_size(type.dtype) > 1) {
    char *reversed = memcpy(lua_newuserdatauv(call->L, count, 0), bytes, count);
    reverse_elements(reversed, count, tl_dtype_size(type.dtype));
    bytes = reversed;
  }
  return tl_copy_from(bytes, &shape, type, tlua_push_result(call));
}

tl_status tlua_tobytes(tlua_call *call) {
  size_t width = tl_dtype_size(tl_dtype_of(tlua_tensor(call, 1)));
  size_t count = (size_t)tl_size(tlua_tensor(call, 1)) * width;
  bool reverses = wants_other_order(call);
  luaL_Buffer buffer;
  tlua_check_room(call, (double)count);
  char *bytes = luaL_buffinitsize(call->L, &buffer, count);
  TLUA_TRY(tl_copy_to(tlua_tensor(call, 1), bytes));
  if (reverses) reverse_elements(bytes, count, width);
  luaL_pushresultsize(&buffer, count);
  return TL_OK;
}
