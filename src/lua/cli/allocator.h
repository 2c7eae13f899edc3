/* An allocator for one Lua state, faster than malloc on small objects. It takes no locks. */
#ifndef TLUA_CLI_ALLOCATOR_H
#define TLUA_CLI_ALLOCATOR_H

#include <stddef.h>

enum { CLI_SIZE_CLASSES = 32 };

/* Starts as all zeros. */
typedef struct {
  struct cli_page *open[CLI_SIZE_CLASSES]; /* for each class, the pages that have room */
  struct cli_page *spare;                  /* empty pages, for any class */
  int spare_count;
} cli_heap;

/* A lua_Alloc whose context is a cli_heap. */
void *cli_allocate(void *context, void *block, size_t old_size, size_t new_size);

#endif
