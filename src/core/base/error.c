/* Keeps each thread's last error message, and formats the values that messages name. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last[2048];

const char *tl_last_error(void) { return last; }

void tl_set_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(last, sizeof last, format, arguments);
  va_end(arguments);
}

tl_status tl_set_last_error(tl_status status, const char *message) {
  if (message != last) tl_set_error("%s", message);
  return status;
}

tl_text tl_list_text(const int64_t *values, int count) {
  tl_text list = {"{"};
  size_t used = 1;
  for (int i = 0; i < count; i++)
    used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%" PRId64, i ? ", " : "",
                             values[i]);
  list.text[used] = '}';
  return list;
}

tl_text tl_bytes_text(size_t bytes) {
  static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB", "PB", "EB"};
  double amount = (double)bytes;
  int unit = 0;
  for (; amount >= 1024; unit++) amount /= 1024;
  tl_text size;
  snprintf(size.text, sizeof size.text, "%.4g %s", amount, units[unit]);
  return size;
}
