/* The spread of some numbers is the sum of their squared deviations from their mean. */
#ifndef TL_FORMULAS_SPREAD_H
#define TL_FORMULAS_SPREAD_H

#include <math.h>
#include <stdbool.h>

/* A mean in two parts, as rounding it would spoil the gap between the means of numbers that lie
 * close together and far from zero. */
typedef struct {
  double anchor, shift;
} tl_mean;

/* From the sums of some numbers' deviations from an anchor, and of their squares. Squares that
 * leave the range must not make it negative, or NaN. */
static inline double tl_spread_of(double deviations, double squares, double shift) {
  double excess = shift * deviations;
  bool has_overflowed = (squares == INFINITY) & (shift - shift == 0);
  return has_overflowed ? squares : excess > squares ? 0 : squares - excess;
}

/* Takes `added` more numbers into the mean and spread of `count`, which is not 0, by the update of
 * Chan, Golub and LeVeque. No term is negative, so nothing cancels. */
static inline void tl_merge_spread(tl_mean *mean, double *spread, double count, double added_anchor,
                                   double added_shift, double added_spread, double added) {
  double gap = (added_anchor - mean->anchor) + (added_shift - mean->shift);
  double move = gap * (added / (count + added));
  mean->shift += move;
  *spread += added_spread + move * count * gap;
}

#endif
