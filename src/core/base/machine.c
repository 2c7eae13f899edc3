/* Reads the machine's size, the CPU affinity, and the limits of this process's control groups. */
#include "base/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void read_line(const char *path, const char *prefix, char *line, int size) {
  FILE *file = fopen(path, "re");
  while (file && fgets(line, size, file) && strncmp(line, prefix, strlen(prefix)) != 0) continue;
  if (!file || feof(file) || ferror(file)) line[0] = '\0';
  line[strcspn(line, "\n")] = '\0';
  if (file) fclose(file);
}

/* A control file holds an amount, or an amount and its period. Anything else means no limit. */
static double read_limit(const char *group, const char *name) {
  char path[PATH_MAX + 64], line[64], *rest;
  snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
  read_line(path, "", line, sizeof line);
  double amount = (double)strtoll(line, &rest, 10), period = (double)strtoll(rest, NULL, 10);
  return amount <= 0 ? INFINITY : period > 0 ? amount / period : amount;
}

/* In version 2 of control groups, a limit on any enclosing group binds too. */
static double tightest_limit(const char *name) {
  char line[PATH_MAX];
  read_line("/proc/self/cgroup", "0::", line, sizeof line);
  char *group = line[0] ? line + strlen("0::") : line;
  double limit = read_limit(group, name);
  for (char *slash; (slash = strrchr(group, '/'));) {
    *slash = '\0';
    limit = fmin(limit, read_limit(group, name));
  }
  return limit;
}

size_t tl_machine_memory(void) {
  double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  double allowed =
      fmin(tightest_limit("memory.max"), read_limit("/memory", "memory.limit_in_bytes"));
  return (size_t)fmin(installed, allowed);
}

int tl_machine_cores(void) {
  cpu_set_t set;
  double usable = sched_getaffinity(0, sizeof set, &set) == 0
                      ? CPU_COUNT(&set)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
  double version_1 =
      read_limit("/cpu", "cpu.cfs_quota_us") / read_limit("/cpu", "cpu.cfs_period_us");
  return (int)fmax(1, fmin(usable, ceil(fmin(tightest_limit("cpu.max"), version_1))));
}
