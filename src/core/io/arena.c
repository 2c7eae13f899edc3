/* Hands out memory from blocks that are freed together. */
#include "io/arena.h"
#include "base/buffer.h"
#include "base/numbers.h"

#include <string.h>

enum { ALIGNMENT = 8, SMALLEST_BLOCK = 4 << 10, LARGEST_SHARED_BLOCK = 256 << 10 };

typedef struct tl_arena_block {
  struct tl_arena_block *next;
  size_t bytes;
} block;

typedef struct tl_arena_tensor {
  struct tl_arena_tensor *next;
  tl_tensor *tensor;
} kept_tensor;

static tl_status add_block(tl_arena *arena, size_t needed) {
  int64_t doubled = arena->blocks ? 2 * (int64_t)arena->blocks->bytes : 0;
  size_t bytes = (size_t)tl_max((int64_t)(needed + sizeof(block)),
                                tl_clamp(doubled, SMALLEST_BLOCK, LARGEST_SHARED_BLOCK));
  char *memory;
  TL_TRY(tl_buffer_new(bytes, &memory));
  *(block *)memory = (block){arena->blocks, bytes};
  *arena =
      (tl_arena){(block *)memory, arena->tensors, memory + sizeof(block), bytes - sizeof(block)};
  return TL_OK;
}

tl_status tl_arena_take(tl_arena *arena, size_t count, size_t width, void *place) {
  size_t bytes;
  if (__builtin_mul_overflow(count, width, &bytes) || bytes > (size_t)1 << 60)
    return tl_fail(TL_NO_MEMORY, "out of memory");
  bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (bytes > arena->room || !arena->next) TL_TRY(add_block(arena, bytes));
  memcpy(place, &arena->next, sizeof arena->next);
  arena->next += bytes;
  arena->room -= bytes;
  return TL_OK;
}

tl_status tl_arena_text(tl_arena *arena, const char *bytes, size_t count, tl_data *text) {
  char *copy;
  TL_TRY(tl_arena_take(arena, count + 1, 1, &copy));
  if (count) memcpy(copy, bytes, count);
  copy[count] = '\0';
  *text = (tl_data){TL_DATA_TEXT, count, .text = copy};
  return TL_OK;
}

tl_status tl_arena_table(tl_arena *arena, tl_data_kind kind, size_t count, tl_data *table,
                         tl_data **items) {
  TL_TRY(tl_arena_take(arena, count, (kind == TL_DATA_MAP ? 2 : 1) * sizeof **items, items));
  *table = (tl_data){kind, count, .items = *items};
  return TL_OK;
}

tl_status tl_arena_slot(tl_arena *arena, tl_tensor ***slot) {
  kept_tensor *kept;
  TL_TRY(tl_arena_take(arena, 1, sizeof *kept, &kept));
  *kept = (kept_tensor){arena->tensors, NULL};
  arena->tensors = kept;
  *slot = &kept->tensor;
  return TL_OK;
}

void tl_arena_free(tl_arena *arena) {
  for (kept_tensor *kept = arena->tensors; kept; kept = kept->next) tl_release(kept->tensor);
  for (block *next, *each = arena->blocks; each; each = next) {
    next = each->next;
    tl_buffer_free((char *)each, each->bytes);
  }
  *arena = (tl_arena){0};
}
