/* Questions about trees of values. */
#ifndef TL_IO_VALUES_H
#define TL_IO_VALUES_H

#include "base/error.h"

/* A map's keys are among its items. */
static inline size_t tl_item_count(const tl_data *value) {
  return value->kind == TL_DATA_MAP    ? 2 * value->count
         : value->kind == TL_DATA_LIST ? value->count
                                       : 0;
}

/* These take NULL too. */
static inline bool tl_data_is(const tl_data *value, tl_data_kind kind) {
  return value && value->kind == kind;
}

static inline bool tl_data_is_integer(const tl_data *value) {
  return tl_data_is(value, TL_DATA_NUMBER) && value->number.kind == TL_INTEGER;
}

bool tl_data_is_text(const tl_data *value, const char *text);

bool tl_is_utf8(const char *bytes, size_t count);

/* Checks the depth, and that each key is an integer or UTF-8. */
tl_status tl_check_data(const tl_data *value, int levels);
tl_status tl_refuse_nesting(void);

#endif
