/* Finds the winner of each window: its first NaN, or its first maximum. */
#include "kernels/cpu/windows/kernels.h"
#include "kernels/cpu/windows/lanes.h"

#include <math.h>

typedef struct {
  vector value, tap;
} winners;

ALWAYS_INLINE winners challenge(winners best, vector value, vector tap) {
  mask is_number = best.value <= splat(INFINITY), wins = ~(value <= best.value) & is_number;
  return (winners){choose(wins, value, best.value), choose(wins, tap, best.tap)};
}

ALWAYS_INLINE winners winners_at(const tl_window_columns *windows, size_t column, vector first) {
  const element *values = (const element *)windows->data + column;
  winners best = {load(values), first};
  vector tap = {0};
  for (size_t row = 1; row < windows->taps; row++)
    best = challenge(best, load(values + row * windows->pitch), tap += 1);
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

ALWAYS_INLINE winners winners_of_squares(const element *above, const element *below, size_t span) {
  vector lows[] = {load_lanes(above, span), load_lanes(below, span)};
  vector highs[] = {load_high(above, span), load_high(below, span)};
  winners best = {alternate_lanes(lows[0], highs[0], 0), {0}};
  UNROLLED for (int tap = 1; tap < 4; tap++) best =
      challenge(best, alternate_lanes(lows[tap / 2], highs[tap / 2], tap % 2), splat((element)tap));
  return best;
}

/* One row of the squares, whose taps start at `first`. */
ALWAYS_INLINE void award_row(element *to, size_t span, vector winner, vector prize, element first) {
  vector left = choose(winner == first, prize, (vector){0});
  vector right = choose(winner == first + 1, prize, (vector){0});
  store_lanes(to, interleaved_lanes(left, right, 0), span);
  if (span > LANES) store_lanes(to + LANES, interleaved_lanes(left, right, 1), span - LANES);
}

/* The address may lie outside any array. */
ALWAYS_INLINE void prefetch_squares(const element *above, size_t width) {
  enum { AHEAD = 2048 };
  UNROLLED for (size_t part = 0; part < 4; part++) __builtin_prefetch(
      (const void *)((uintptr_t)(above + part / 2 * width) + AHEAD + part % 2 * VECTOR_BYTES));
}

ALWAYS_INLINE void each_square(tl_squares squares, bool awards) {
  size_t width = squares.width, columns = width / 2;
  const element *pixels = squares.pixels;
  element *outputs = squares.outputs, *shares = squares.shares;
  for (size_t row = 0; row < squares.rows; row++) {
    for (size_t column = 0; column < columns; column += LANES) {
      size_t count = SMALLER(columns - column, LANES), at = 2 * (row * width + column);
      prefetch_squares(pixels + at, width);
      if (awards) prefetch_squares(shares + at, width);
      winners best = winners_of_squares(pixels + at, pixels + at + width, 2 * count);
      if (awards) {
        vector prize = load_lanes(outputs + row * columns + column, count);
        award_row(shares + at, 2 * count, best.tap, prize, 0);
        award_row(shares + at + width, 2 * count, best.tap, prize, 2);
      } else {
        store_lanes(outputs + row * columns + column, best.value, count);
      }
    }
  }
}

static void pool_squares(const tl_squares *squares) {
  if (squares->shares)
    each_square(*squares, true);
  else
    each_square(*squares, false);
}
