/* The slow paths of a thread's own state, and its clean-up. */
#include "base/local.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdlib.h>

/* Enough for what one run of Lua's collector frees. ASan has to see every free. */
enum { OBJECT_ROOM = TL_ADDRESS_SANITIZER ? 0 : 1 << 20 };

_Thread_local tl_local_state tl_local;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_objects(void) {
  for (size_t units = 0; units <= TL_OBJECT_LIMIT / TL_OBJECT_UNIT; units++) {
    while (tl_local.objects[units]) {
      tl_free_object *object = tl_local.objects[units];
      tl_local.objects[units] = object->next;
      free(object);
    }
  }
  tl_local.object_room = OBJECT_ROOM;
}

static void leave(void *unused) {
  (void)unused;
  tl_report_live();
  free_objects();
  free(tl_local.scratch);
  tl_local = (tl_local_state){0};
}

static void make_exit_key(void) { has_exit_key = pthread_key_create(&exit_key, leave) == 0; }

void tl_enrol_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (tl_local.enrolled) return;
  pthread_once(&once, make_exit_key);
  tl_local.enrolled = has_exit_key && pthread_setspecific(exit_key, &tl_local) == 0;
  if (tl_local.enrolled) tl_local.object_room = OBJECT_ROOM;
}

void *tl_object_from_heap(size_t bytes) {
  tl_enrol_thread();
  void *object = malloc(bytes);
  if (!object) tl_set_error("out of memory");
  return object;
}

/* Full lists are emptied, so that sizes which have gone out of use cannot keep the room. */
void tl_object_to_heap(void *object) {
  free(object);
  tl_enrol_thread();
  if (tl_local.enrolled && OBJECT_ROOM > 0) free_objects();
}

void *tl_scratch(size_t bytes) {
  if (tl_local.scratch && bytes <= tl_local.scratch_bytes) return tl_local.scratch;
  tl_enrol_thread();
  free(tl_local.scratch);
  tl_local.scratch_bytes = (bytes / 4096 + 1) * 4096;
  tl_local.scratch = aligned_alloc(4096, tl_local.scratch_bytes);
  if (!tl_local.scratch) tl_set_error("out of memory");
  return tl_local.scratch;
}

tl_work tl_counters(void) { return tl_local.work; }

const int *tl_swap_interrupt_flag(const int *flag) {
  const int *before = tl_local.interrupt_flag;
  tl_local.interrupt_flag = flag;
  return before;
}
