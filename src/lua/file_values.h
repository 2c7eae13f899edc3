/* Lua values to and from the trees that files hold. */
#ifndef TLUA_FILE_VALUES_H
#define TLUA_FILE_VALUES_H

#include "call.h"

/* Whether a table has the keys 1 to n, for an n above 0, and no others. */
bool tlua_is_list(lua_State *L, int index);

/* Refuses a value that no file can hold, and returns how many items its tables may need. */
size_t tlua_survey_value(const tlua_call *call, int index);

typedef struct {
  tl_data *first, *end;
} tlua_items;

/* Reads a surveyed value, and takes its items from *spare. It borrows strings and tensors, so
 * nothing may allocate in Lua from the survey until the tree has been used. */
tl_data tlua_to_value(const tlua_call *call, int index, tlua_items *spare);

/* `null` is the index of what stands for null, or 0 for nil. */
void tlua_push_value(tlua_call *call, const tl_data *value, int null);

#endif
