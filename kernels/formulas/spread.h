/* The spread of some numbers is the sum of their squared deviations from their mean. */
#ifndef TL_FORMULAS_SPREAD_H
#define TL_FORMULAS_SPREAD_H

/* Takes `added` more numbers into the mean and spread of `count`, by the update of Chan, Golub and
 * LeVeque. No term is negative, so nothing cancels. */
static inline void tl_merge_spread(double *mean, double *spread, double count, double added_mean,
                                   double added_spread, double added) {
  double gap = added_mean - *mean, shift = gap * (added / (count + added));
  *mean += shift;
  *spread += added_spread + shift * count * gap;
}

#endif
