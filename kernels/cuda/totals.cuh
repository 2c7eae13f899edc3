/* The running result of a reduction, for the FOLD that the emitter has defined. `source` is the
 * namespace of the dtype that is folded. */
#include "kernels/formulas/spread.h"

template <int KIND> struct total_of {
  static constexpr bool LARGEST = KIND == TL_FOLD_MAX || KIND == TL_FOLD_ARGMAX;
  static constexpr bool FINDS_POSITION = KIND >= TL_FOLD_ARGMIN;
  result_type best;
  index_type position;

  __forceinline__ void start() { *this = {source::extreme(!LARGEST), (index_type)-1}; }
  __forceinline__ void take(result_type value, index_type index) { merge({value, index}); }
  __forceinline__ void close() {}

  __forceinline__ void merge(const total_of &other) {
    bool wins = source::beats(other.best, best, LARGEST);
    if (FINDS_POSITION)
      wins |= other.position < position && !source::beats(best, other.best, LARGEST);
    if (wins) *this = other;
  }

  __forceinline__ auto value(double) const {
    if constexpr (FINDS_POSITION)
      return (int64_t)position;
    else
      return best;
  }
};

template <bool MULTIPLIES> struct wide_total {
  source::wide_total sofar;

  __forceinline__ void start() { sofar = MULTIPLIES; }
  __forceinline__ void take(result_type value, index_type) { merge({(source::wide_total)value}); }
  __forceinline__ void close() {}
  __forceinline__ void merge(const wide_total &other) {
    sofar = MULTIPLIES ? sofar * other.sofar : sofar + other.sofar;
  }
  __forceinline__ auto value(double divisor) const { return divided(sofar, divisor); }

  ALWAYS_INLINE double divided(double sum, double divisor) { return sum / divisor; }
  ALWAYS_INLINE uint64_t divided(uint64_t sum, double) { return sum; }
};

template <> struct total_of<TL_FOLD_SUM> : wide_total<false> {};
template <> struct total_of<TL_FOLD_PROD> : wide_total<true> {};

/* A thread sums deviations from its first element, which spares it a division for each. As that
 * element is among the numbers, closing loses at most a factor of their count in accuracy. */
template <> struct total_of<TL_FOLD_SPREAD> {
  double count, spread;
  tl_mean mean; /* until it is closed, the shift is the sum of the deviations */

  __forceinline__ void start() { *this = {}; }

  __forceinline__ void take(result_type value, index_type) {
    if (count++ == 0) mean.anchor = value;
    mean.shift += value - mean.anchor;
    spread += (value - mean.anchor) * (value - mean.anchor);
  }

  __forceinline__ void close() {
    if (count == 0) return;
    double deviations = mean.shift;
    mean.shift /= count;
    spread = tl_spread_of(deviations, spread, mean.shift);
  }

  __forceinline__ void merge(const total_of &other) {
    if (count == 0) {
      *this = other;
    } else if (other.count != 0) {
      tl_merge_spread(&mean, &spread, count, other.mean.anchor, other.mean.shift, other.spread,
                      other.count);
      count += other.count;
    }
  }

  __forceinline__ double value(double divisor) const { return spread / divisor; }
};

typedef total_of<FOLD> total;
static_assert(sizeof(total) <= TL_TOTAL_BYTES, "the host makes room for the totals");
