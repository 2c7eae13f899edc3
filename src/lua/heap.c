/* Every tensor result, table and short string is a small Lua object, and the collector frees them
 * in bursts that overflow malloc's caches. Here they come from pages of equal blocks instead.
 *
 * Lua says how big a block is when it frees it, and pages are aligned, so blocks need no header. A
 * page whose blocks are all free serves another size or goes back to malloc. */
#include "heap.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer everything goes to malloc, where it can be watched. */
#if defined(__SANITIZE_ADDRESS__)
#define USE_PAGES false
#elif defined(__has_feature)
#define USE_PAGES (!__has_feature(address_sanitizer))
#else
#define USE_PAGES true
#endif

enum {
  SIZE_CLASSES = 32,
  GRAIN = 16, /* the step between size classes, and the alignment of blocks */
  LARGEST_BLOCK = GRAIN * SIZE_CLASSES,
  PAGE_ALIGNMENT = 32 * 1024,
  PAGE_BYTES = PAGE_ALIGNMENT - 16, /* leaves malloc its header, so that pages lie end to end */
  MOST_SPARE_PAGES = 128
};

typedef struct free_block {
  struct free_block *next;
} free_block;

typedef struct page {
  struct page *next, *previous; /* in the heap's list, which a full page has left */
  free_block *free;
  char *untouched; /* the blocks from here on have never been given out */
  int used, capacity;
  _Alignas(GRAIN) char blocks[];
} page;

typedef struct {
  page *open[SIZE_CLASSES]; /* for each class, the pages that have room */
  page *spare;              /* empty pages, for any class */
  int spare_count;
  const char *state; /* which lies in the block that Lua frees last */
} heap;

static bool is_small(size_t size) { return USE_PAGES && size <= LARGEST_BLOCK; }
static size_t class_of(size_t size) { return (size - 1) / GRAIN; }
static size_t block_bytes(size_t size_class) { return (size_class + 1) * GRAIN; }
static page *page_of(void *block) {
  return (page *)((char *)block - (uintptr_t)block % PAGE_ALIGNMENT);
}

static void link_page(page **list, page *added) {
  added->previous = NULL;
  added->next = *list;
  if (*list) (*list)->previous = added;
  *list = added;
}

static void unlink_page(page **list, page *removed) {
  *(removed->previous ? &removed->previous->next : list) = removed->next;
  if (removed->next) removed->next->previous = removed->previous;
}

static page *find_empty_page(heap *own) {
  void *memory = own->spare;
  if (!memory) return posix_memalign(&memory, PAGE_ALIGNMENT, PAGE_BYTES) == 0 ? memory : NULL;
  own->spare = own->spare->next;
  own->spare_count--;
  return memory;
}

static page *open_page(heap *own, size_t size_class) {
  page *opened = find_empty_page(own);
  if (!opened) return NULL;
  int capacity = (int)((PAGE_BYTES - sizeof(page)) / block_bytes(size_class));
  *opened = (page){.untouched = opened->blocks, .capacity = capacity};
  link_page(&own->open[size_class], opened);
  return opened;
}

static void retire_page(heap *own, size_t size_class, page *empty) {
  unlink_page(&own->open[size_class], empty);
  if (own->spare_count == MOST_SPARE_PAGES) {
    free(empty);
    return;
  }
  empty->next = own->spare;
  own->spare = empty;
  own->spare_count++;
}

static inline void *take_small(heap *own, size_t size_class) {
  page *source = own->open[size_class] ? own->open[size_class] : open_page(own, size_class);
  if (!source) return NULL;
  void *block = source->free;
  if (block) {
    source->free = source->free->next;
  } else {
    block = source->untouched;
    source->untouched += block_bytes(size_class);
  }
  if (++source->used == source->capacity) unlink_page(&own->open[size_class], source);
  return block;
}

static inline void give_small(heap *own, size_t size_class, free_block *block) {
  page *home = page_of(block);
  block->next = home->free;
  home->free = block;
  if (home->used == home->capacity) link_page(&own->open[size_class], home);
  if (--home->used == 0) retire_page(own, size_class, home);
}

static inline void *take(heap *own, size_t size) {
  return is_small(size) ? take_small(own, class_of(size)) : malloc(size);
}

static void free_heap(heap *own) {
  for (page *next; own->spare; own->spare = next) {
    next = own->spare->next;
    free(own->spare);
  }
  free(own);
}

static void give_large(heap *own, void *block, size_t size) {
  if ((uintptr_t)own->state - (uintptr_t)block < size) free_heap(own);
  free(block);
}

static inline void give(heap *own, void *block, size_t size) {
  if (is_small(size))
    give_small(own, class_of(size), block);
  else
    give_large(own, block, size);
}

/* Lua 5.4, unlike 5.3, copes with a failure to shrink. */
static void *resize(heap *own, void *block, size_t old_size, size_t new_size) {
  if (!is_small(old_size) && !is_small(new_size)) return realloc(block, new_size);
  if (class_of(old_size) == class_of(new_size)) return block;
  void *moved = take(own, new_size);
  if (!moved) return NULL;
  memcpy(moved, block, old_size < new_size ? old_size : new_size);
  give(own, block, old_size);
  return moved;
}

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
  if (!block) return new_size ? take(context, new_size) : NULL;
  if (new_size) return resize(context, block, old_size, new_size);
  give(context, block, old_size);
  return NULL;
}

/* A script could pin a page with each block, so a capped heap has none. */
static void *allocate_within(void *budget, void *block, size_t old_size, size_t new_size) {
  enum { HEADER = 16 };
  size_t before = block ? old_size + HEADER : 0, after = new_size ? new_size + HEADER : 0;
  size_t growth = after > before ? after - before : 0;
  if (after < new_size || !tl_budget_charge(budget, growth)) return NULL;
  void *moved = new_size ? realloc(block, new_size) : (free(block), NULL);
  tl_budget_refund(budget, new_size && !moved ? growth : before + growth - after);
  return moved;
}

lua_State *tlua_new_state(tl_budget *budget) {
  if (budget) return lua_newstate(allocate_within, budget);
  heap *own = calloc(1, sizeof *own);
  lua_State *L = own ? lua_newstate(allocate, own) : NULL;
  if (L) own->state = (const char *)L;
  if (own && !L) free_heap(own);
  return L;
}
