/* What the functions that select and arrange share. */
#ifndef TLUA_SELECT_H
#define TLUA_SELECT_H

#include "arguments.h"

/* Replaces a number or nested table with a tensor of integers, which whole floats serve as. */
tl_status tlua_coerce_integers(tlua_call *call, int index, tl_device device);

/* Replaces a nested table with a tensor to be written to the first argument. */
tl_status tlua_coerce_source(tlua_call *call, int position);

/* Pushes what the first argument has at the positions of the second. */
tl_status tlua_push_taken(tlua_call *call, int axis);

/* Pushes the value of the result on top of the stack, if it has no axes. */
tl_status tlua_unwrap_result(tlua_call *call);

#endif
