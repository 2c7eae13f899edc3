/* The rows of tl.cuda, and of the methods of its objects. */
#ifndef TLUA_CUDA_ROWS_H
#define TLUA_CUDA_ROWS_H

#include "call.h"

extern const tlua_function tlua_cuda_functions[], tlua_stream_methods[], tlua_event_methods[];

int tlua_finalize_cuda_object(lua_State *L);

#endif
