/* The part of tl.load and tl.save that serves text tables. */
#ifndef TLUA_TABLE_FILES_H
#define TLUA_TABLE_FILES_H

#include "call.h"

#define TLUA_TABLE_LOAD_OPTIONS "delimiter decimal header skip footer columns text missing dtype"
#define TLUA_TABLE_SAVE_OPTIONS "delimiter decimal columns"

/* Leaves the matrix, the names or nil, and the text columns if any were asked for. */
tl_status tlua_load_table(tlua_call *call, const char *path);

/* Saves argument 2. The format is "csv", "tsv" or "txt". */
tl_status tlua_save_table(tlua_call *call, const char *path, const char *format);

#endif
