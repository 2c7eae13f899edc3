/* Moves pixels between images and patches. */
#include "kernels/cpu/windows/kernels.h"
#include "kernels/cpu/windows/lanes.h"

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

/* `inside` marks the lanes that are not between two rows. */
ALWAYS_INLINE void move_masked(element *patch, element *pixels, size_t count, mask inside,
                               vector padding, bool scatters) {
  if (scatters)
    add_lanes(pixels, choose(inside, load_lanes(patch, count), (vector){0}), count);
  else
    store_lanes(patch, choose(inside, load_lanes(pixels, count), padding), count);
}

/* Marks which of a run's elements lie in a row, a vector at a time. */
ALWAYS_INLINE void mark_rows(const tl_box *box, size_t start, size_t length, mask *inside) {
  signed_element pitch = (signed_element)box->pixels.row, turn = LANES % pitch;
  mask column;
  signed_element next = (signed_element)start % pitch;
  for (int lane = 0; lane < LANES; lane++, next = next + 1 == pitch ? 0 : next + 1)
    column[lane] = next;
  for (size_t done = start; done < length; done += LANES) {
    *inside++ = column < (signed_element)box->columns;
    column += turn;
    column -= (column >= pitch) & pitch;
  }
}

/* Where the rows are as far apart on both sides, they move as one run, with whole vectors that are
 * aligned in the first channel's patches. */
ALWAYS_INLINE void move_runs(tl_box box, bool scatters) {
  size_t length = (box.rows - 1) * (size_t)box.pixels.row + box.columns;
  size_t head = SMALLER(-(uintptr_t)box.patches.data % VECTOR_BYTES / sizeof(element), length);
  mask first[1] = {0}, inside[TL_MOST_BAND / LANES];
  mark_rows(&box, 0, head, first);
  mark_rows(&box, head, length, inside);
  vector padding = splat((element)box.padding);
  for (ptrdiff_t channel = 0; channel < (ptrdiff_t)box.channels; channel++) {
    for (ptrdiff_t image = 0; image < (ptrdiff_t)box.images; image++) {
      element *patch = plane_of(box.patches, channel, image);
      element *pixels = plane_of(box.pixels, channel, image);
      const mask *marks = inside;
      size_t done = head;
      if (head) move_masked(patch, pixels, head, *first, padding, scatters);
      for (; done + LANES <= length; done += LANES)
        move_masked(patch + done, pixels + done, LANES, *marks++, padding, scatters);
      if (done < length)
        move_masked(patch + done, pixels + done, length - done, *marks, padding, scatters);
    }
  }
}

ALWAYS_INLINE void move_by_step(const tl_box *box, bool scatters) {
  if (box->step == 1 && box->rows > 1 && box->patches.row == box->pixels.row)
    move_runs(*box, scatters);
  else if (box->step == 1)
    move_box(*box, 1, scatters);
  else if (box->step == 2)
    move_box(*box, 2, scatters);
  else
    move_box(*box, box->step, scatters);
}

static void gather(const tl_box *box) { move_by_step(box, false); }
static void scatter(const tl_box *box) { move_by_step(box, true); }

static void fill_rows(const tl_patch *out, const void *values, size_t rows, size_t columns) {
  element *row = out->data;
  for (size_t i = 0; i < rows; i++, row += out->row_stride) {
    vector value = splat(((const element *)values)[i]);
    for (size_t done = 0; done < columns; done += LANES)
      store_lanes(row + done, value, columns - done);
  }
}
