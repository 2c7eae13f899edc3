/* Owns the memory and tensors of one load or save, so that no failure needs cleaning up on the
 * spot. Its memory counts as live. It starts as zeros. */
#ifndef TL_IO_ARENA_H
#define TL_IO_ARENA_H

#include "base/error.h"

typedef struct {
  struct tl_arena_block *blocks;
  struct tl_arena_tensor *tensors;
  char *next;
  size_t room;
} tl_arena;

/* Sets the pointer at `place` to uninitialised room for `count` things of `width` bytes. */
tl_status tl_arena_take(tl_arena *arena, size_t count, size_t width, void *place);

/* Copies the bytes, and ends them with a 0. */
tl_status tl_arena_text(tl_arena *arena, const char *bytes, size_t count, tl_data *text);

/* Makes a list or a map whose items the caller then sets. */
tl_status tl_arena_table(tl_arena *arena, tl_data_kind kind, size_t count, tl_data *table,
                         tl_data **items);

/* Gives a place that holds NULL, and whose tensor the arena will release. */
tl_status tl_arena_slot(tl_arena *arena, tl_tensor ***slot);

void tl_arena_free(tl_arena *arena);

#endif
