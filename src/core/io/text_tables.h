/* What the files named table*.c offer, which a build without libcsv leaves out. */
#ifndef TL_IO_TEXT_TABLES_H
#define TL_IO_TEXT_TABLES_H

#include "base/library.h"

/* The text that is read has a line feed after its end, then this many zeros less one. */
enum { TL_TABLE_PADDING = 16 };

/* Makes room for so many more bytes, in memory that the limit counts. */
tl_status tl_reserve_strings(tl_strings *strings, size_t more);
tl_status tl_add_string(tl_strings *strings, const char *text, size_t length);
void tl_free_strings(tl_strings *strings);

/* These take checked options. The table is to be freed even after a failure. */
TL_OPTIONAL tl_status tl_read_table(const char *text, size_t length, tl_dtype dtype,
                                    const tl_table_options *options, tl_table *table);
TL_OPTIONAL tl_status tl_write_table(const char *path, const tl_tensor *tensor,
                                     const tl_table_style *style);

#endif
