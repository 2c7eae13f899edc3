/* A file is named by the hash of its key, and holds the contents, the whole key and the hash of the
 * contents. It is code to be run, so the folder has to be the user's own and private. */
#include "cuda/disk_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static bool name_folder(char *path) {
  static const char *const places[][2] = {
      {"TLUA_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/tlua"}, {"HOME", "/.cache/tlua"}};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    const char *base = secure_getenv(places[i][0]);
    if (base && base[0])
      return snprintf(path, PATH_MAX, "%s%s/kernels", base, places[i][1]) < PATH_MAX - 64;
  }
  return false;
}

static void make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  mkdir(path, 0700);
}

static bool name_file(const char *key, bool creates, char *path) {
  struct stat folder;
  if (!name_folder(path)) return false;
  if (creates) make_folders(path);
  if (stat(path, &folder) != 0 || folder.st_uid != geteuid() ||
      folder.st_mode & (S_IWGRP | S_IWOTH))
    return false;
  sprintf(path + strlen(path), "/%016" PRIx64, tl_hash(key, strlen(key)));
  return true;
}

static tl_bytes read_all(FILE *file) {
  struct stat facts;
  tl_bytes all = {0};
  if (fstat(fileno(file), &facts) == 0 && facts.st_size > 0 &&
      (all.data = malloc((size_t)facts.st_size)))
    all.count = fread(all.data, 1, (size_t)facts.st_size, file);
  return all;
}

static bool is_intact(tl_bytes all, const char *key, size_t *count) {
  uint64_t checksum;
  if (all.count <= strlen(key) + sizeof checksum) return false;
  *count = all.count - strlen(key) - sizeof checksum;
  memcpy(&checksum, all.data + all.count - sizeof checksum, sizeof checksum);
  return memcmp(all.data + *count, key, strlen(key)) == 0 && checksum == tl_hash(all.data, *count);
}

tl_bytes tl_read_cached(const char *key) {
  char path[PATH_MAX];
  FILE *file = name_file(key, false, path) ? fopen(path, "rbe") : NULL;
  if (!file) return (tl_bytes){0};
  tl_bytes all = read_all(file);
  fclose(file);
  if (is_intact(all, key, &all.count)) return all;
  free(all.data);
  return (tl_bytes){0};
}

void tl_write_cached(const char *key, tl_bytes contents) {
  char path[PATH_MAX], temporary[PATH_MAX + 8];
  uint64_t checksum = tl_hash(contents.data, contents.count);
  if (!name_file(key, true, path)) return;
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
  int file = mkostemp(temporary, O_CLOEXEC);
  if (file < 0) return;
  struct iovec parts[] = {
      {contents.data, contents.count}, {(char *)key, strlen(key)}, {&checksum, sizeof checksum}};
  bool is_whole =
      writev(file, parts, 3) == (ssize_t)(contents.count + strlen(key) + sizeof checksum);
  if (close(file) != 0 || !is_whole || rename(temporary, path) != 0) unlink(temporary);
}
