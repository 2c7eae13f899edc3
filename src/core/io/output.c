/* Opens, commits and abandons the temporary file that stands in for a target. */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, WORTH_RESERVING = 1 << 20 };

tl_status tl_output_failure(const tl_output *output) {
  return tl_invalid("cannot write '%.400s': %s", output->path, strerror(errno));
}

/* Makes the path of a name that is relative to the folder of another path, which may be `result`.
 */
static bool name_beside(char result[PATH_MAX], const char *other, const char *name) {
  const char *slash = name[0] == '/' ? NULL : strrchr(other, '/');
  size_t folder = slash ? (size_t)(slash - other) + 1 : 0, length = strlen(name);
  errno = ENAMETOOLONG;
  if (folder + length >= PATH_MAX) return false;
  memmove(result, other, folder);
  memcpy(result + folder, name, length + 1);
  return true;
}

/* Which of the process's open files a link such as /dev/fd/1 stands for, or -1. */
static int descriptor_behind(const char *link) {
  char folder[PATH_MAX];
  struct stat given, own;
  if (!name_beside(folder, link, ".") || stat(folder, &given) || stat("/proc/self/fd", &own))
    return -1;
  if (given.st_dev != own.st_dev || given.st_ino != own.st_ino) return -1;
  return (int)strtol(link + strlen(folder) - 1, NULL, 10);
}

/* Follows links even to a file that does not exist yet, but stops at one of the process's own. */
static bool find_target(tl_output *output, int *descriptor) {
  if (!name_beside(output->target, "", output->path)) return false;
  for (int links = 0; links < MOST_LINKS; links++) {
    char next[PATH_MAX] = "";
    if (readlink(output->target, next, sizeof next - 1) < 0) return true;
    if ((*descriptor = descriptor_behind(output->target)) >= 0) return true;
    if (!name_beside(output->target, output->target, next)) return false;
  }
  errno = ELOOP;
  return false;
}

static int create_temporary(tl_output *output, mode_t mode) {
  static atomic_uint made;
  int descriptor;
  do {
    char name[48];
    snprintf(name, sizeof name, ".tlua-%d-%u.part", (int)getpid(), made++);
    if (!name_beside(output->temporary, output->target, name)) return -1;
    descriptor = open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (descriptor < 0 && errno == EEXIST);
  return descriptor;
}

/* Where the old group cannot be kept, ours must not gain its rights. */
static void inherit_rights(int descriptor, const struct stat *old) {
  bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                   fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
  fchmod(descriptor, old->st_mode & (has_group ? 0777 : 0707));
}

static int open_descriptor(tl_output *output) {
  int own = -1;
  struct stat old;
  if (!find_target(output, &own)) return -1;
  if (own == STDOUT_FILENO) fflush(stdout);
  if (own >= 0) return fcntl(own, F_DUPFD_CLOEXEC, 0);
  bool exists = stat(output->path, &old) == 0;
  output->is_new = !exists && errno == ENOENT;
  if (!exists) return output->is_new ? create_temporary(output, 0666) : -1;
  if (!S_ISREG(old.st_mode)) return open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
  if (faccessat(AT_FDCWD, output->target, W_OK, AT_EACCESS)) return -1;
  int descriptor = create_temporary(output, 0600);
  if (descriptor >= 0) inherit_rights(descriptor, &old);
  return descriptor;
}

tl_status tl_output_open(const char *path, tl_output *output) {
  output->path = path;
  output->temporary[0] = '\0';
  output->is_new = false;
  int descriptor = open_descriptor(output);
  if (descriptor < 0) return tl_output_failure(output);
  if ((output->file = fdopen(descriptor, "wb"))) return TL_OK;
  tl_status status = tl_output_failure(output);
  close(descriptor);
  if (output->temporary[0]) unlink(output->temporary);
  return status;
}

/* Reserving blocks makes a large write faster. But ext4 then no longer puts the data on disk before
 * a rename, which is what keeps a power cut from taking both the old file and the new. */
tl_status tl_output_write(tl_output *output, const void *bytes, size_t count) {
  if (output->is_new && count >= WORTH_RESERVING)
    fallocate(fileno(output->file), FALLOC_FL_KEEP_SIZE, ftello(output->file), (off_t)count);
  return !count || fwrite(bytes, 1, count, output->file) == count ? TL_OK
                                                                  : tl_output_failure(output);
}

tl_status tl_output_close(tl_output *output, tl_status status) {
  if (!status && (fflush(output->file) || ferror(output->file))) status = tl_output_failure(output);
  if (fclose(output->file) && !status) status = tl_output_failure(output);
  if (!output->temporary[0]) return status;
  if (!status && rename(output->temporary, output->target)) status = tl_output_failure(output);
  if (status) unlink(output->temporary);
  return status;
}
