/* Numbers as JSON text, in any locale. */
#ifndef TL_IO_JSON_NUMBERS_H
#define TL_IO_JSON_NUMBERS_H

#include "base/error.h"

enum { TL_JSON_NUMBER_BYTES = 40 };

/* Writes a finite number so that it reads back the same in its dtype, and returns the length. A
 * float always shows that it is one. */
size_t tl_json_number(tl_scalar number, tl_dtype dtype, char text[TL_JSON_NUMBER_BYTES]);

#endif
