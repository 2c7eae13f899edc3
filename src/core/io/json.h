/* JSON text to and from values, for .json files and for the headers of others. */
#ifndef TL_IO_JSON_H
#define TL_IO_JSON_H

#include "base/library.h"
#include "io/arena.h"

typedef struct {
  int levels; /* of nesting allowed */
  bool refuses_duplicates;
} tl_json_rules;

/* The text is followed by a 0. */
tl_status tl_json_parse(tl_arena *arena, tl_data text, tl_json_rules rules, tl_data *value);
TL_OPTIONAL tl_status tl_jansson_parse(tl_arena *arena, tl_data text, tl_json_rules rules,
                                       tl_data *value);

/* On one line. */
tl_status tl_json_text(tl_arena *arena, const tl_data *value, tl_data *text);

#endif
