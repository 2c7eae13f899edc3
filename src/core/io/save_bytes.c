/* Saves bytes as they are. */
#include "output.h"

tl_status tl_save_bytes(const char *path, const void *bytes, size_t count) {
  tl_output output;
  tl_status status = tl_output_open(path, &output);
  return status ? status : tl_output_close(&output, tl_output_write(&output, bytes, count));
}
