/* Copies a matrix between any two layouts. Gathering operands into blocks and scattering results
 * both come here, so each common layout has a loop whose constants let it vectorise. */
#ifndef TL_CPU_COPY_H
#define TL_CPU_COPY_H

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/transpose.h"

/* Elements of any dtype of this size are moved as unsigned integers. */
typedef element __attribute__((may_alias)) item;

typedef struct {
  item *to;
  const item *from;
  ptrdiff_t to_row, to_column, from_row, from_column, rows, columns;
} transfer;

ALWAYS_INLINE void copy_by_rows(transfer job, ptrdiff_t to_column, ptrdiff_t from_column) {
  for (ptrdiff_t row = 0; row < job.rows; row++) {
    item *restrict to = job.to + row * job.to_row;
    const item *restrict from = job.from + row * job.from_row;
    for (ptrdiff_t i = 0; i < job.columns; i++) to[i * to_column] = from[i * from_column];
  }
}

/* Short rows are packed by a loop down the rows, which has the length to vectorise. */
ALWAYS_INLINE void pack_rows(transfer job, int columns, ptrdiff_t from_row, ptrdiff_t from_column) {
  item *restrict to = job.to;
  const item *restrict from = job.from;
  VECTORISED for (ptrdiff_t row = 0; row < job.rows; row++) {
    UNROLLED for (int i = 0; i < columns; i++) {
      to[row * columns + i] = from[row * from_row + i * from_column];
    }
  }
}

ALWAYS_INLINE void pack_short_rows(transfer job, int columns) {
  if (job.from_row == 1 && job.from_column == 0)
    pack_rows(job, columns, 1, 0);
  else if (job.from_row == 1)
    pack_rows(job, columns, 1, job.from_column);
  else if (job.from_row == columns && job.from_column == -1)
    pack_rows(job, columns, columns, -1);
  else
    pack_rows(job, columns, job.from_row, job.from_column);
}

/* The reverse of packing: each of a few rows takes one channel of interleaved data. */
ALWAYS_INLINE void unpack_rows(transfer job, int rows) {
  item *restrict to = job.to;
  const item *restrict from = job.from;
  VECTORISED for (ptrdiff_t i = 0; i < job.columns; i++) {
    UNROLLED for (int row = 0; row < rows; row++) to[row * job.to_row + i] = from[i * rows + row];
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
    store_first_bytes(to + i, value, (size_t)(job.columns - i) * sizeof(item));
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
  copy_by_rows(job, job.to_column, job.from_column);
}

static bool copy_channels(transfer job) {
  bool packs = job.to_row == job.columns && job.rows > job.columns;
  bool unpacks = job.from_row == 1 && job.from_column == job.rows;
  UNROLLED for (int channels = 2; channels <= 4; channels++) {
    if (packs && job.columns == channels) return pack_short_rows(job, channels), true;
    if (unpacks && job.rows == channels) return unpack_rows(job, channels), true;
  }
  return false;
}

static void copy_to_rows(transfer job) {
  if (copy_channels(job)) return;
  if (job.from_column == 1)
    copy_runs(job);
  else if (job.from_column == 0)
    fill_rows(job);
  else if (job.from_row == 1 && job.rows > 4)
    transpose(job.to, job.to_row, job.from, job.from_column, (size_t)job.rows, (size_t)job.columns);
  else if (job.from_column == -1 && job.columns >= LANES)
    reverse_rows(job);
  else if (job.from_column == -1)
    copy_by_rows(job, 1, -1);
  else if (job.from_column == 2)
    copy_by_rows(job, 1, 2);
  else if (job.from_column == 3)
    copy_by_rows(job, 1, 3);
  else if (job.from_column == 4)
    copy_by_rows(job, 1, 4);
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
