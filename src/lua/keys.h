/* Reads integer, tensor, table and text keys, and resolves them against a tensor. */
#ifndef TLUA_KEYS_H
#define TLUA_KEYS_H

#include "arguments.h"

enum { TLUA_MAX_KEYS = 2 * TL_MAX_AXES + 1 }; /* a position and a new axis each, and an ellipsis */

typedef struct {
  int count;
  bool is_element; /* no axis is left, and the positions are all there is to it */
  int64_t positions[TL_MAX_AXES];
  tl_key keys[TLUA_MAX_KEYS + TL_MAX_AXES];
  bool has_tensors;
  /* These are set only if it has, and are good until the next allocation in Lua. */
  tl_index index;
  const tl_tensor *tensors[TLUA_MAX_KEYS + TL_MAX_AXES];
} tlua_selection;

/* Raises an error for a wrong key, and otherwise allocates nothing in Lua. */
void tlua_select(const tlua_call *call, int key, const tl_tensor *tensor,
                 tlua_selection *selection);

/* Whether a string key names a property or method rather than a slice. */
bool tlua_is_name(const char *text, size_t length);

#endif
