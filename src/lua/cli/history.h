/* The prompt's entries, kept between runs in TLUA_HISTORY or ~/.tlua_history. Any failure here only
 * means that they are not kept. */
#ifndef TLUA_CLI_HISTORY_H
#define TLUA_CLI_HISTORY_H

#include <histedit.h>

/* The saved entries, for history_end. NULL if memory is short. */
History *cli_load_history(void);

/* Adds an entry to those, and to the file. */
void cli_add_to_history(History *entries, const char *entry);

#endif
