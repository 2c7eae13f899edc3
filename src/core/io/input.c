/* Opens files and pipes, and reads them straight into their destination. Nothing is mapped, so what
 * was read stays right whatever happens to the file. */
#include "io/input.h"
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A huge page, so that no two threads fault the same one in. */
enum { PIECE = 2 << 20, ENDED = -1 };
static const double NANOSECONDS_PER_BYTE = 0.1;

static tl_status failure(int reason) {
  return tl_invalid("%s", reason == ENDED ? "the file is cut short" : strerror(reason));
}

tl_status tl_check_unpacked(double bytes) {
  if (bytes <= (double)tl_memory_limit()) return TL_OK;
  return tl_invalid("its contents need %.4g MB, which passes the memory limit of %.4g MB",
                    bytes / (1 << 20), (double)tl_memory_limit() / (1 << 20));
}

/* The copy and what is loaded from it will both be in memory. */
static tl_status drain(int pipe, tl_input *input) {
  char bytes[16 << 10];
  for (;;) {
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    TL_TRY(tl_check_unpacked(2 * (double)input->size));
    ssize_t got = read(pipe, bytes, sizeof bytes);
    if (got == 0) return TL_OK;
    if (got < 0 && errno == EINTR) continue;
    if (got < 0 || write(input->descriptor, bytes, (size_t)got) != got) return failure(errno);
    input->size += got;
  }
}

static tl_status examine(tl_input *input) {
  struct stat facts;
  if (fstat(input->descriptor, &facts)) return failure(errno);
  if (S_ISDIR(facts.st_mode)) return failure(EISDIR);
  input->size = S_ISREG(facts.st_mode) ? facts.st_size : 0;
  if (S_ISREG(facts.st_mode)) return TL_OK;
  if (!S_ISFIFO(facts.st_mode)) return tl_invalid("this is neither a file nor a pipe");
  int pipe = input->descriptor, copy = memfd_create("tlua", MFD_CLOEXEC);
  if (copy < 0) return failure(errno);
  *input = (tl_input){.descriptor = copy, .was_pipe = true};
  tl_status status = drain(pipe, input);
  close(pipe);
  return status;
}

tl_status tl_input_open(const char *path, tl_input *input) {
  *input = (tl_input){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)};
  if (input->descriptor < 0) return failure(errno);
  tl_status status = examine(input);
  if (status) tl_input_close(input);
  return status;
}

void tl_input_close(tl_input *input) { close(input->descriptor); }

typedef struct {
  tl_stretch stretch;
  int64_t position;
} piece;

/* Returns 0, ENDED or an errno. */
static int read_piece(int descriptor, piece wanted) {
  for (int64_t done = 0; done < wanted.stretch.count;) {
    ssize_t got = pread(descriptor, wanted.stretch.bytes + done,
                        (size_t)(wanted.stretch.count - done), wanted.position + done);
    if (got == 0) return ENDED;
    if (got < 0 && errno != EINTR) return errno;
    done += tl_max(got, 0);
  }
  return 0;
}

typedef struct {
  int descriptor;
  const piece *pieces;
  const int *interrupt_flag;
  atomic_int *reason;
} reading;

static void read_pieces(const void *context, tl_turn *turn) {
  const reading *job = context;
  do {
    for (int64_t i = turn->begin; i < turn->end && !*job->reason; i++) {
      int reason =
          tl_is_raised(job->interrupt_flag) ? EINTR : read_piece(job->descriptor, job->pieces[i]);
      if (reason) *job->reason = reason;
    }
  } while (tl_take_items(turn));
}

tl_status tl_input_scatter(tl_input *input, tl_arena *arena, const tl_stretch *stretches,
                           size_t count) {
  piece *pieces;
  int64_t start = input->position, made = 0;
  TL_TRY(
      tl_arena_take(arena, count + (size_t)tl_input_left(input) / PIECE, sizeof *pieces, &pieces));
  for (const tl_stretch *each = stretches; each < stretches + count; each++) {
    if (each->count > tl_input_left(input)) return failure(ENDED);
    for (int64_t done = 0; done < each->count; done += PIECE)
      pieces[made++] =
          (piece){{each->bytes + done, tl_min(PIECE, each->count - done)}, input->position + done};
    input->position += each->count;
  }
  atomic_int reason = 0;
  tl_parallel(tl_threads_for((double)(input->position - start) * NANOSECONDS_PER_BYTE), made,
              read_pieces, &(reading){input->descriptor, pieces, tl_local.interrupt_flag, &reason});
  TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
  return reason ? failure(reason) : TL_OK;
}

static tl_status read_part(tl_input *input, char *bytes, size_t count) {
  if (!input->unpack) {
    int reason = read_piece(input->descriptor, (piece){{bytes, (int64_t)count}, input->position});
    return reason ? failure(reason) : TL_OK;
  }
  size_t got;
  TL_TRY(input->unpack(input->stream, bytes, count, &got));
  return got < count ? failure(ENDED) : TL_OK;
}

/* A part is small enough to be still in the cache when a decompressor sums it. */
tl_status tl_input_read(tl_input *input, void *bytes, size_t count) {
  enum { PART = 256 << 10 };
  if (count > (size_t)tl_input_left(input)) return failure(ENDED);
  for (size_t part, done = 0; done < count; done += part) {
    part = (size_t)tl_min(PART, (int64_t)(count - done));
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    TL_TRY(read_part(input, (char *)bytes + done, part));
    input->position += (int64_t)part;
  }
  return TL_OK;
}

tl_status tl_input_take(tl_input *input, tl_arena *arena, uint64_t count, char **bytes) {
  if (count > (uint64_t)tl_input_left(input)) return failure(ENDED);
  TL_TRY(tl_arena_take(arena, count + 1, 1, bytes));
  (*bytes)[count] = '\0';
  return tl_input_read(input, *bytes, count);
}

tl_status tl_input_finish(tl_input *input) {
  char extra;
  size_t got = (size_t)tl_input_left(input);
  if (input->unpack) TL_TRY(input->unpack(input->stream, &extra, 1, &got));
  return got ? tl_invalid("there is more data than the header describes") : TL_OK;
}
