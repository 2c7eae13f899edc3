/* What reductions of this dtype carry, start from and prefer. */
#ifndef TL_FORMULAS_TOTALS_H
#define TL_FORMULAS_TOTALS_H

#include "kernels/formulas/element.h"

#include <math.h>

#if ELEMENT_IS(REAL)
typedef double wide_total;
#define HIGHEST ((element)INFINITY)
#define LOWEST (-HIGHEST)
#else
typedef uint64_t wide_total;
#define HIGHEST ((element)((unsigned_element)-1 >> (ELEMENT_IS(BOOLEAN) ? 7 : ELEMENT_IS(SIGNED))))
#define LOWEST ((element)(ELEMENT_IS(SIGNED) ? ~HIGHEST : 0))
#endif

/* NaN beats every number, and nothing beats its equal. */
static inline bool beats(element value, element best, bool largest) {
  return (largest ? value > best : value < best) | (IS_NAN(value) & !IS_NAN(best));
}

#endif
