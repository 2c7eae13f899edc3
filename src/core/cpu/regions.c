/* Copies solid pieces, and weaves tensors together, on as many threads as are worth it. */
#include "cpu/regions.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/isa.h"

#include <string.h>

enum {
  FEW_PIECES = 64,
  LONG_PIECE = 256,       /* bytes */
  CACHED_COPY = 64 << 20, /* bytes; past this, a planned loop does better by streaming */
  SLICE = 32 << 10,
  STRANDS = 16,
  WEAVING_BYTES = 16 << 10
};

/* An item is a slice of a piece. */
typedef struct {
  char *target;
  const char *source;
  const tl_layout *to, *from;
  int outer_axes, width;
  int64_t piece_bytes, slices;
} piece_job;

static void copy_slices(const piece_job *job, int64_t first, int64_t end) {
  const int64_t *lengths = job->to->lengths;
  int64_t along[TL_MAX_AXES], to = 0, from = 0;
  int64_t piece = first ? first / job->slices : 0, done = (first - piece * job->slices) * SLICE;
  for (int axis = job->outer_axes - 1; axis >= 0; axis--) {
    along[axis] = piece ? piece % lengths[axis] : 0;
    if (piece) piece /= lengths[axis];
    to += along[axis] * job->to->strides[axis];
    from += along[axis] * job->from->strides[axis];
  }
  for (int64_t item = first; item < end; item++) {
    memcpy(job->target + to * job->width + done, job->source + from * job->width + done,
           (size_t)tl_min(SLICE, job->piece_bytes - done));
    if ((done += SLICE) < job->piece_bytes) continue;
    done = 0;
    for (int axis = job->outer_axes - 1; axis >= 0; axis--) {
      int64_t steps = ++along[axis] < lengths[axis] ? 1 : 1 - lengths[axis];
      to += steps * job->to->strides[axis];
      from += steps * job->from->strides[axis];
      if (steps == 1) break;
      along[axis] = 0;
    }
  }
}

static void copy_items(const void *context, tl_turn *turn) {
  do copy_slices(context, turn->begin, turn->end);
  while (tl_take_items(turn));
}

bool tl_copy_pieces(const tl_tensor *target, const tl_layout *to, const tl_tensor *source,
                    const tl_layout *from) {
  int axes = to->ndim, width = tl_width(target->dtype);
  int64_t length = 1, pieces = 1;
  for (; axes > 0 && (to->lengths[axes - 1] == 1 ||
                      (to->strides[axes - 1] == length && from->strides[axes - 1] == length));
       axes--)
    length *= to->lengths[axes - 1];
  for (int axis = 0; axis < axes; axis++) pieces *= to->lengths[axis];
  int64_t piece_bytes = length * width, bytes = pieces * piece_bytes;
  if (bytes == 0) return true;
  if ((pieces > FEW_PIECES && piece_bytes < LONG_PIECE) || bytes > CACHED_COPY) return false;
  piece_job job = {target->storage->data + to->offset * width,
                   source->storage->data + from->offset * width,
                   to,
                   from,
                   axes,
                   width,
                   piece_bytes,
                   tl_divide_up(piece_bytes, SLICE)};
  if (bytes <= SLICE)
    copy_slices(&job, 0, pieces);
  else
    tl_parallel(tl_threads_for(0.02 * (double)bytes), pieces * job.slices, copy_items, &job);
  return true;
}

/* An item is a band of rows, which is gathered a few parts at a time and then transposed. */
typedef struct {
  char *target;
  const tl_tensor *const *parts;
  int64_t count, rows, band;
  int width;
} weave_job;

static void weave_band(const weave_job *job, int64_t row) {
  alignas(64) char strands[WEAVING_BYTES];
  int64_t rows = tl_min(job->band, job->rows - row), width = job->width;
  for (int64_t first = 0; first < job->count; first += STRANDS) {
    int64_t columns = tl_min(STRANDS, job->count - first);
    for (int64_t i = 0; i < columns; i++)
      memcpy(strands + i * rows * width, tl_element_at(job->parts[first + i], 0) + row * width,
             (size_t)(rows * width));
    tl_patch to = {job->target + (row * job->count + first) * width, job->count, 1};
    tl_copy_kernel_for(job->width)(&to, &(tl_patch){strands, 1, rows}, (size_t)rows,
                                   (size_t)columns);
  }
}

static void weave_bands(const void *context, tl_turn *turn) {
  const weave_job *job = context;
  do {
    for (int64_t index = turn->begin; index < turn->end; index++)
      weave_band(job, index * job->band);
  } while (tl_take_items(turn));
}

void tl_weave(const tl_tensor *target, const tl_tensor *const *parts, int64_t count, int width) {
  int64_t bytes = (int64_t)tl_bytes_of(target);
  weave_job job = {tl_element_at(target, 0),
                   parts,
                   count,
                   bytes / (count * width),
                   WEAVING_BYTES / (tl_min(count, STRANDS) * width) / 64 * 64,
                   width};
  tl_parallel(tl_threads_for(0.04 * (double)bytes), tl_divide_up(job.rows, job.band), weave_bands,
              &job);
}
