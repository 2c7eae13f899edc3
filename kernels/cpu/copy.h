/* Copies a matrix between any two layouts. Gathering operands into blocks and scattering results
 * both come here, so each common layout has a loop whose constants let it vectorise. */
#ifndef TL_CPU_COPY_H
#define TL_CPU_COPY_H

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/transpose.h"

/* Elements of any dtype of this size are moved as unsigned integers. */
typedef element __attribute__((may_alias)) item;

enum { MOST_CHANNELS = 4 };

/* Some loops load the gaps between elements too, and drop them. If another thread is writing those,
 * no harm is done, but ThreadSanitizer cannot know that. */
#ifdef __SANITIZE_THREAD__
enum { MAY_LOAD_GAPS = 0 };
#else
enum { MAY_LOAD_GAPS = 1 };
#endif

typedef struct {
  item *to;
  const item *from;
  ptrdiff_t to_row, to_column, from_row, from_column, rows, columns;
} transfer;

/* Of the elements in some lines, those at first, first + step, and so on. */
ALWAYS_INLINE line pick(const line *lines, int first, int step) {
  line picked = lines[0];
  UNROLLED for (int next = 1; next < step; next++) {
    line order;
    UNROLLED for (int lane = 0; lane < SIDE; lane++) {
      int wanted = first + lane * step;
      order[lane] = (element)(wanted / SIDE == next ? SIDE + wanted % SIDE
                              : next == 1           ? wanted % SIDE
                                                    : lane);
    }
    picked = PERMUTE(picked, lines[next], order);
  }
  return picked;
}

/* The index-th line of the elements of some lines taken in turn. One line has each repeated. */
ALWAYS_INLINE line weave(const line *lines, int count, int channels, int index) {
  line woven = lines[0];
  UNROLLED for (int next = 1; next < (count > 1 ? count : 2); next++) {
    line order;
    UNROLLED for (int lane = 0; lane < SIDE; lane++) {
      int wanted = index * SIDE + lane;
      order[lane] = (element)(wanted % channels == next ? SIDE + wanted / channels
                              : next == 1               ? wanted / channels
                                                        : lane);
    }
    woven = PERMUTE(woven, lines[next % count], order);
  }
  return woven;
}

/* Short rows are made from as many long columns, or from one that they repeat. */
ALWAYS_INLINE void pack_rows(transfer job, int channels, int columns) {
  for (ptrdiff_t next = 0; next < job.rows; next += SIDE) {
    ptrdiff_t row = SMALLER(next, job.rows - SIDE);
    line lines[MOST_CHANNELS];
    UNROLLED for (int i = 0; i < columns; i++) lines[i] =
        load_line(job.from + row + i * job.from_column, SIDE);
    UNROLLED for (int i = 0; i < channels; i++) {
      store_line(job.to + row * channels + i * SIDE, weave(lines, columns, channels, i), SIDE);
    }
  }
}

/* The reverse: each of a few rows takes one channel of interleaved data. */
ALWAYS_INLINE void unpack_rows(transfer job, int channels, int rows) {
  for (ptrdiff_t next = 0; next < job.columns; next += SIDE) {
    ptrdiff_t column = SMALLER(next, job.columns - SIDE);
    line lines[MOST_CHANNELS];
    UNROLLED for (int i = 0; i < channels; i++) lines[i] =
        load_line(job.from + column * channels + i * SIDE, SIDE);
    UNROLLED for (int row = 0; row < rows; row++) {
      store_line(job.to + row * job.to_row + column, pick(lines, row, channels), SIDE);
    }
  }
}

/* Short rows that stay where they are: with a step of -1 each is reversed, as when RGB becomes BGR,
 * and with a step of 0 it is filled with its first element, after which the last row ends. */
ALWAYS_INLINE void shuffle_rows(transfer job, int channels, int step) {
  int rows = SIDE / channels, back = step ? channels - 1 : 0;
  ptrdiff_t row = 0, readable = (job.rows - 1) * channels + back + 1;
  line order;
  UNROLLED for (int lane = 0; lane < SIDE; lane++) {
    int column = lane % channels;
    order[lane] = (element)(lane < rows * channels ? lane - column + back + step * column : lane);
  }
  for (; rows && row * channels + SIDE <= readable; row += rows) {
    line values = load_line(job.from - back + row * channels, SIDE);
    store_line(job.to + row * channels, PERMUTE(values, values, order), SIDE);
  }
  for (; row < job.rows; row++) {
    UNROLLED for (int i = 0; i < channels; i++) job.to[row * channels + i] =
        job.from[row * channels + step * i];
  }
}

/* Loads take in the gaps between elements, so the last element is copied by itself. */
ALWAYS_INLINE void copy_stepping(transfer job, int step) {
  job.columns--;
  for (; job.rows--; job.to += job.to_row, job.from += job.from_row) {
    unpack_rows(job, step, 1);
    job.to[job.columns] = job.from[job.columns * step];
  }
}

static void copy_runs(transfer job) {
  for (ptrdiff_t row = 0; row < job.rows; row++)
    copy_bytes(job.to + row * job.to_row, job.from + row * job.from_row,
               (size_t)job.columns * sizeof(item));
}

static void fill_rows(transfer job) {
  for (ptrdiff_t row = 0; row < job.rows; row++) {
    item *to = job.to + row * job.to_row;
    bytes value = (bytes)splat(job.from[row * job.from_row]);
    ptrdiff_t i = 0;
    for (; i + LANES < job.columns; i += LANES) store_bytes(to + i, value);
    if (i)
      store_bytes(to + job.columns - LANES, value);
    else
      store_first_bytes(to, value, (size_t)job.columns * sizeof(item));
  }
}

static void reverse_rows(transfer job) {
  vector order;
  UNROLLED for (int lane = 0; lane < LANES; lane++) order[lane] = (element)(LANES - 1 - lane);
  for (ptrdiff_t row = 0; row < job.rows; row++) {
    item *to = job.to + row * job.to_row;
    const item *from = job.from + row * job.from_row;
    for (ptrdiff_t i = 0; i < job.columns; i += LANES) {
      ptrdiff_t at = i + LANES <= job.columns ? i : job.columns - LANES; /* the last overlaps */
      vector values = load(from - at - (LANES - 1));
      store(to + at, PERMUTE(values, values, order));
    }
  }
}

static void copy_any(transfer job) {
  if (job.columns < 8 && job.rows > job.columns)
    job = (transfer){job.to,          job.from,     job.to_column, job.to_row,
                     job.from_column, job.from_row, job.columns,   job.rows};
  for (; job.rows--; job.to += job.to_row, job.from += job.from_row) {
    _Pragma("GCC unroll 4") for (ptrdiff_t i = 0; i < job.columns; i++) job.to[i * job.to_column] =
        job.from[i * job.from_column];
  }
}

ALWAYS_INLINE bool copy_with_channels(transfer job, int channels) {
  bool packs = job.columns == channels && job.to_row == channels && job.rows >= SIDE;
  if (packs && job.from_row == 1 && job.from_column == 0)
    pack_rows(job, channels, 1);
  else if (packs && job.from_row == 1)
    pack_rows(job, channels, channels);
  else if (packs && job.from_row == channels && job.from_column == -1)
    shuffle_rows(job, channels, -1);
  else if (MAY_LOAD_GAPS && packs && job.from_row == channels && job.from_column == 0)
    shuffle_rows(job, channels, 0);
  else if (job.from_column != channels || job.columns <= SIDE)
    return false;
  else if (job.from_row == 1 && job.rows == channels)
    unpack_rows(job, channels, channels);
  else if (MAY_LOAD_GAPS)
    copy_stepping(job, channels);
  else
    return false;
  return true;
}

/* Rows that are all the same, and end to end: those made so far are copied to make more. */
static void repeat_first_row(transfer job) {
  for (ptrdiff_t i = 0; i < job.columns; i++) job.to[i] = job.from[i * job.from_column];
  for (ptrdiff_t made = job.columns, all = job.rows * job.columns; made < all; made *= 2)
    copy_bytes(job.to + made, job.to, (size_t)SMALLER(made, all - made) * sizeof(item));
}

static void copy_to_rows(transfer job) {
  if (copy_with_channels(job, 2) || copy_with_channels(job, 3) || copy_with_channels(job, 4))
    return;
  if (job.from_row == 0 && job.to_row == job.columns && job.columns < LANES)
    repeat_first_row(job);
  else if (job.from_column == 1)
    copy_runs(job);
  else if (job.from_column == 0)
    fill_rows(job);
  else if (job.from_row == 1 && job.rows > 2)
    transpose(job.to, job.to_row, job.from, job.from_column, (size_t)job.rows, (size_t)job.columns);
  else if (job.from_column == -1 && job.columns >= LANES)
    reverse_rows(job);
  else
    copy_any(job);
}

static void copy_patch(const tl_patch *to, const tl_patch *from, size_t rows, size_t columns) {
  transfer job = {to->data,         from->data,          to->row_stride,  to->column_stride,
                  from->row_stride, from->column_stride, (ptrdiff_t)rows, (ptrdiff_t)columns};
  if (job.to_column == 1)
    copy_to_rows(job);
  else
    copy_any(job);
}

#endif
