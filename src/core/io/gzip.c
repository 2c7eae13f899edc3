/* Calls zlib's gz functions, on a copy of the file's descriptor. */
#include "io/gzip.h"
#include "base/local.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define FUNCTIONS(f) f(gzdopen) f(gzbuffer) f(gzread) f(gzwrite) f(gzerror) f(gzclose)
#define SYMBOL(function) TL_SYMBOL(zlib, function)

enum { BUFFER_BYTES = 64 << 10 };

static struct { FUNCTIONS(TL_POINTER_TO) } zlib;

static tl_status open_stream(int descriptor, const char *mode, gzFile *stream) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_ZLIB_FILE, .symbols = symbols};
  TL_TRY(tl_need_library(&library));
  int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return tl_invalid("%s", strerror(errno));
  if ((*stream = zlib.gzdopen(copy, mode))) return TL_OK;
  close(copy);
  return tl_fail(TL_NO_MEMORY, "out of memory");
}

static tl_status unpack(void *stream, char *bytes, size_t count, size_t *got) {
  int code;
  *got = (size_t)tl_max(zlib.gzread(stream, bytes, (unsigned)count), 0);
  zlib.gzerror(stream, &code);
  if (code == Z_OK) return TL_OK;
  return tl_invalid("the gzip stream is %s", code == Z_BUF_ERROR ? "cut short" : "damaged");
}

tl_status tl_gzip_open(const tl_input *file, tl_input *unpacked) {
  gzFile stream = NULL;
  lseek(file->descriptor, 0, SEEK_SET);
  TL_TRY(open_stream(file->descriptor, "rb", &stream));
  zlib.gzbuffer(stream, BUFFER_BYTES);
  *unpacked =
      (tl_input){.size = tl_min(file->size, INT64_MAX / TL_DEFLATE_RATIO) * TL_DEFLATE_RATIO,
                 .is_size_bound = true,
                 .unpack = unpack,
                 .stream = stream};
  return TL_OK;
}

void tl_gzip_close(tl_input *unpacked) { zlib.gzclose(unpacked->stream); }

tl_status tl_gzip_write(tl_output *output, const tl_stretch *stretches, int count) {
  enum { PART = 1 << 20 };
  gzFile stream = NULL;
  TL_TRY(open_stream(fileno(output->file), (char[]){'w', '0' + TL_DEFLATE_LEVEL, 0}, &stream));
  tl_status status = TL_OK;
  for (const tl_stretch *each = stretches; each < stretches + count; each++) {
    for (int64_t done = 0; done < each->count && !status; done += PART) {
      bool written =
          zlib.gzwrite(stream, each->bytes + done, (unsigned)tl_min(PART, each->count - done)) > 0;
      status = written ? tl_check_interrupt(tl_local.interrupt_flag) : tl_output_failure(output);
    }
  }
  return zlib.gzclose(stream) != Z_OK && !status ? tl_output_failure(output) : status;
}
