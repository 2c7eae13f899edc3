/* Tensors as text. */
#ifndef TLUA_CONVERT_H
#define TLUA_CONVERT_H

#include "call.h"

/* Pushes what tl_format or tl_explain says of the first argument. */
tl_status tlua_push_text(tlua_call *call, tl_status write(const tl_tensor *, char **));

tl_status tlua_tostring(tlua_call *call);

#endif
