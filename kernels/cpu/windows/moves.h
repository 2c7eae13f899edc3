/* Moves pixels between images and patches. */
#include "kernels/cpu/windows/kernels.h"
#include "kernels/cpu/windows/lanes.h"

enum { WIDEST_GAP = 4 };

/* In these two the count is at most LANES. */
ALWAYS_INLINE void gather_run(element *patch, const element *pixels, size_t count, ptrdiff_t step) {
  size_t span = 2 * count - 1;
  if (step == 1) {
    store_lanes(patch, load_lanes(pixels, count), count);
  } else if (step == 2) {
    store_lanes(patch, alternate_lanes(load_lanes(pixels, span), load_high(pixels, span), 0),
                count);
  } else {
    for (size_t i = 0; i < count; i++) patch[i] = pixels[(ptrdiff_t)i * step];
  }
}

ALWAYS_INLINE void scatter_run(const element *patch, element *pixels, size_t count,
                               ptrdiff_t step) {
  size_t span = 2 * count - 1;
  if (step == 1) {
    add_lanes(pixels, load_lanes(patch, count), count);
  } else if (step == 2) {
    vector values = load_lanes(patch, count);
    add_lanes(pixels, interleaved_lanes(values, (vector){0}, 0), span);
    if (span > LANES)
      add_lanes(pixels + LANES, interleaved_lanes(values, (vector){0}, 1), span - LANES);
  } else {
    for (size_t i = 0; i < count; i++) pixels[(ptrdiff_t)i * step] += patch[i];
  }
}

ALWAYS_INLINE void move_run(element *patch, element *pixels, size_t count, ptrdiff_t step,
                            bool scatters) {
  if (scatters)
    scatter_run(patch, pixels, count, step);
  else
    gather_run(patch, pixels, count, step);
}

ALWAYS_INLINE element *plane_of(tl_box_side side, ptrdiff_t channel, ptrdiff_t image) {
  return (element *)side.data + channel * side.channel + image * side.image;
}

ALWAYS_INLINE void move_box(tl_box box, ptrdiff_t step, bool scatters) {
  size_t whole = box.columns / LANES * LANES, rest = box.columns % LANES;
  for (ptrdiff_t channel = 0; channel < (ptrdiff_t)box.channels; channel++) {
    for (ptrdiff_t image = 0; image < (ptrdiff_t)box.images; image++) {
      element *patch = plane_of(box.patches, channel, image);
      element *pixels = plane_of(box.pixels, channel, image);
      for (size_t left = box.rows; left;
           left--, patch += box.patches.row, pixels += box.pixels.row) {
        for (size_t done = 0; done < whole; done += LANES)
          move_run(patch + done, pixels + (ptrdiff_t)done * step, LANES, step, scatters);
        if (rest) move_run(patch + whole, pixels + (ptrdiff_t)whole * step, rest, step, scatters);
      }
    }
  }
}

/* Sets what lies between the rows of the patches. */
static void fill_gaps(tl_box box, element value) {
  for (ptrdiff_t channel = 0; channel < (ptrdiff_t)box.channels; channel++) {
    for (ptrdiff_t image = 0; image < (ptrdiff_t)box.images; image++) {
      for (ptrdiff_t column = (ptrdiff_t)box.columns; column < box.patches.row; column++) {
        element *gap = plane_of(box.patches, channel, image) + column;
        for (size_t left = box.rows - 1; left; left--, gap += box.patches.row) *gap = value;
      }
    }
  }
}

/* Rows that are as far apart on both sides, with narrow gaps, move as one. */
ALWAYS_INLINE bool is_one_run(const tl_box *box) {
  return box->step == 1 && box->rows > 1 && box->patches.row == box->pixels.row &&
         (size_t)box->pixels.row - box->columns <= WIDEST_GAP;
}

ALWAYS_INLINE void move_by_step(tl_box box, bool scatters) {
  if (box.step == 1)
    move_box(box, 1, scatters);
  else if (box.step == 2)
    move_box(box, 2, scatters);
  else
    move_box(box, box.step, scatters);
}

static tl_box joined(tl_box box) {
  box.columns += (box.rows - 1) * (size_t)box.pixels.row;
  box.rows = 1;
  return box;
}

static void gather(const tl_box *box) {
  bool joins = is_one_run(box);
  move_by_step(joins ? joined(*box) : *box, false);
  if (joins) fill_gaps(*box, (element)box->padding);
}

static void scatter(const tl_box *box) {
  bool joins = is_one_run(box);
  if (joins) fill_gaps(*box, 0);
  move_by_step(joins ? joined(*box) : *box, true);
}

static void fill_rows(const tl_patch *out, const void *values, size_t rows, size_t columns) {
  element *row = out->data;
  for (size_t i = 0; i < rows; i++, row += out->row_stride) {
    vector value = splat(((const element *)values)[i]);
    for (size_t done = 0; done < columns; done += LANES)
      store_lanes(row + done, value, columns - done);
  }
}
