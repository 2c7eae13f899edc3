/* Settings of the whole process, and their first values from the environment. */
#include "base/threads.h"
#include "cpu/isa.h"
#include "expr/evaluate.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static tl_text refusal; /* empty if the environment was accepted */

static tl_status read_threads(const char *text) {
  if (!text || !text[0]) return TL_OK;
  char *rest;
  long count = strtol(text, &rest, 10);
  if (*rest || count < 1 || count > TL_MAX_THREADS)
    return tl_invalid("TLUA_THREADS is '%.40s', not a count from 1 to %d", text, TL_MAX_THREADS);
  tl_set_thread_limit((int)count);
  return TL_OK;
}

static tl_status read_fusion(const char *text) {
  if (!text || !text[0] || strcmp(text, "1") == 0) return TL_OK;
  if (strcmp(text, "0") != 0) return tl_invalid("TLUA_FUSE is '%.40s', not 0 or 1", text);
  tl_fusion_enabled = false;
  return TL_OK;
}

static void read_environment(void) {
  if (tl_choose_isa(getenv("TLUA_ISA")) || read_threads(getenv("TLUA_THREADS")) ||
      read_fusion(getenv("TLUA_FUSE")))
    snprintf(refusal.text, sizeof refusal.text, "%s", tl_last_error());
}

static void start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
}

tl_status tl_init(void) {
  start();
  return refusal.text[0] ? tl_invalid("%s", refusal.text) : TL_OK;
}

const char *tl_isa(void) {
  start();
  return tl_cpu->name;
}

int tl_threads(void) {
  start();
  return tl_thread_limit();
}

tl_status tl_set_threads(int count) {
  start();
  if (count < 1 || count > TL_MAX_THREADS)
    return tl_invalid("%d is not a thread count from 1 to %d", count, TL_MAX_THREADS);
  tl_set_thread_limit(count);
  return TL_OK;
}

bool tl_fusion(void) {
  start();
  return tl_fusion_enabled;
}

void tl_set_fusion(bool enabled) {
  start();
  tl_fusion_enabled = enabled;
}
