/* Each entry is added to the file as it is then, so prompts that run side by side keep each
 * other's. */
#include "history.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENTRIES = 2000 };

/* A link is followed, so that saving does not replace it. */
static bool name_file(char *path) {
  char named[PATH_MAX];
  const char *chosen = getenv("TLUA_HISTORY"), *home = getenv("HOME");
  if (chosen ? !chosen[0] : !home) return false;
  if (snprintf(named, PATH_MAX, "%s%s", chosen ? chosen : home, chosen ? "" : "/.tlua_history") >=
      PATH_MAX)
    return false;
  if (!realpath(named, path)) snprintf(path, PATH_MAX, "%s", named);
  return true;
}

/* Says whether the file may be replaced: it is absent, empty or a history. */
static bool load(History *entries, const char *path) {
  HistEvent event;
  struct stat facts;
  if (stat(path, &facts) != 0) return true;
  return S_ISREG(facts.st_mode) &&
         (facts.st_size == 0 || history(entries, &event, H_LOAD, path) >= 0);
}

static History *new_history(void) {
  HistEvent event;
  History *entries = history_init();
  if (entries) history(entries, &event, H_SETSIZE, MOST_ENTRIES);
  if (entries) history(entries, &event, H_SETUNIQUE, 1);
  return entries;
}

History *cli_load_history(void) {
  char path[PATH_MAX];
  History *entries = new_history();
  if (entries && name_file(path)) load(entries, path);
  return entries;
}

static void save(History *entries, const char *path) {
  HistEvent event;
  char temporary[PATH_MAX + 8];
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
  int descriptor = mkstemp(temporary);
  if (descriptor < 0) return;
  FILE *file = fdopen(descriptor, "w");
  bool is_whole = file && history(entries, &event, H_SAVE_FP, file) >= 0 && !ferror(file);
  if ((file ? fclose(file) : close(descriptor)) != 0 || !is_whole || rename(temporary, path) != 0)
    unlink(temporary);
}

void cli_add_to_history(History *entries, const char *entry) {
  HistEvent event;
  char path[PATH_MAX];
  history(entries, &event, H_ENTER, entry);
  History *saved = name_file(path) ? new_history() : NULL;
  if (!saved) return;
  if (load(saved, path) && history(saved, &event, H_ENTER, entry) >= 0) save(saved, path);
  history_end(saved);
}
