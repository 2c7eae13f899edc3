/* Moves pixels between images and patches, and finds the winners of windows. A unit names the
 * element's type. */
#include "kernels/cpu/vector.h"
#include "kernels/cpu/windows/kernels.h"

/* The other lanes are 0. */
ALWAYS_INLINE vector load_lanes(const element *from, size_t count) {
  if (count >= LANES) return load(from);
  return (vector)load_first_bytes(from, count * sizeof(element), (bytes){0});
}

ALWAYS_INLINE void store_lanes(element *to, vector stored, size_t count) {
  if (count >= LANES)
    store(to, stored);
  else
    store_first_bytes(to, (bytes)stored, count * sizeof(element));
}

ALWAYS_INLINE void add_lanes(element *to, vector added, size_t count) {
  store_lanes(to, load_lanes(to, count) + added, count);
}

ALWAYS_INLINE vector even_lanes(vector low, vector high) {
  mask order;
  UNROLLED for (int lane = 0; lane < LANES; lane++) order[lane] = 2 * lane;
  return PERMUTE(low, high, order);
}

/* One half of the lanes, with a zero after each. */
ALWAYS_INLINE vector spaced_lanes(vector values, int half) {
  mask order;
  UNROLLED for (int lane = 0; lane < LANES; lane++) order[lane] =
      lane % 2 ? LANES : (half * LANES + lane) / 2;
  return PERMUTE(values, (vector){0}, order);
}

/* In these two the count is at most LANES. */
ALWAYS_INLINE void gather_run(element *patch, const element *pixels, size_t count, ptrdiff_t step) {
  size_t span = 2 * count - 1;
  if (step == 1) {
    store_lanes(patch, load_lanes(pixels, count), count);
  } else if (step == 2) {
    vector high = span > LANES ? load_lanes(pixels + LANES, span - LANES) : (vector){0};
    store_lanes(patch, even_lanes(load_lanes(pixels, span), high), count);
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
    add_lanes(pixels, spaced_lanes(values, 0), span);
    if (span > LANES) add_lanes(pixels + LANES, spaced_lanes(values, 1), span - LANES);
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

ALWAYS_INLINE void move_box(tl_box box, ptrdiff_t step, bool scatters) {
  size_t whole = box.columns / LANES * LANES, rest = box.columns % LANES;
  for (ptrdiff_t channel = 0; channel < (ptrdiff_t)box.channels; channel++) {
    for (ptrdiff_t image = 0; image < (ptrdiff_t)box.images; image++) {
      element *patch =
          (element *)box.patches.data + channel * box.patches.channel + image * box.patches.image;
      element *pixels =
          (element *)box.pixels.data + channel * box.pixels.channel + image * box.pixels.image;
      for (size_t left = box.rows; left;
           left--, patch += box.patches.row, pixels += box.pixels.row) {
        for (size_t done = 0; done < whole; done += LANES)
          move_run(patch + done, pixels + (ptrdiff_t)done * step, LANES, step, scatters);
        if (rest) move_run(patch + whole, pixels + (ptrdiff_t)whole * step, rest, step, scatters);
      }
    }
  }
}

ALWAYS_INLINE void move_by_step(const tl_box *box, bool scatters) {
  if (box->step == 1)
    move_box(*box, 1, scatters);
  else if (box->step == 2)
    move_box(*box, 2, scatters);
  else
    move_box(*box, box->step, scatters);
}

static void gather(const tl_box *box) { move_by_step(box, false); }
static void scatter(const tl_box *box) { move_by_step(box, true); }

typedef struct {
  vector value, tap;
} winners;

ALWAYS_INLINE winners winners_at(const tl_window_columns *windows, size_t column, vector first) {
  const element *values = (const element *)windows->data + column;
  winners best = {load(values), first};
  vector tap = {0};
  for (size_t row = 1; row < windows->taps; row++) {
    vector value = load(values + row * windows->pitch);
    mask wins = ~(value <= best.value) & (best.value == best.value);
    tap += 1;
    best = (winners){choose(wins, value, best.value), choose(wins, tap, best.tap)};
  }
  return best;
}

static void maxima(const tl_window_columns *windows, void *out) {
  for (size_t column = 0; column < windows->columns; column += LANES)
    store_lanes((element *)out + column, winners_at(windows, column, (vector){0}).value,
                windows->columns - column);
}

static void award(const tl_window_columns *given, const void *gradient, const void *first,
                  void *shares) {
  tl_window_columns windows = *given;
  for (size_t column = 0; column < windows.columns; column += LANES) {
    vector tap = {0}, start = first ? load((const element *)first + column) : tap;
    vector winner = winners_at(&windows, column, start).tap;
    vector prize = load_lanes((const element *)gradient + column, windows.columns - column);
    for (size_t row = 0; row < windows.taps; row++, tap += 1)
      store((element *)shares + row * windows.pitch + column,
            choose(winner == tap, prize, (vector){0}));
  }
}

const tl_window_kernels JOIN(JOIN(tl_, ELEMENT_NAME, _windows_), ISA, ) = {gather, scatter, maxima,
                                                                           award};
