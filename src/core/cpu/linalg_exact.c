/* Tells whether a matrix is singular, with no rounding. A float is an integer times a power of two,
 * so it has a residue modulo a prime, and elimination on residues is exact. A determinant that is
 * not 0 has the residue 0 once in four billion times. */
#include "cpu/linalg.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const uint64_t PRIME = 4294967291;

static uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent /= 2, base = base * base % PRIME)
    if (exponent % 2) result = result * base % PRIME;
  return result;
}

/* Of the value times one power of two, which makes every float an integer. */
static uint32_t residue_of(double value) {
  int exponent;
  uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), DBL_MANT_DIG) % PRIME;
  int shift = exponent - DBL_MIN_EXP + DBL_MANT_DIG;
  return (uint32_t)((value < 0 ? PRIME - digits : digits) * power(2, (uint64_t)shift) % PRIME);
}

static uint32_t *residues_in(const tl_panel *panel, int64_t row) {
  return (uint32_t *)tl_panel_at(panel, row, 0);
}

/* Each row is overwritten from its start. False if an element is not finite. */
static bool make_residues(const tl_panel *a) {
  for (int64_t i = 0; i < a->rows; i++) {
    for (int64_t j = 0; j < a->columns; j++) {
      double value = tl_panel_get(a, i, j);
      if (!isfinite(value)) return false;
      memcpy(residues_in(a, i) + j, &(uint32_t){residue_of(value)}, sizeof(uint32_t));
    }
  }
  return true;
}

/* Each row in turn clears the column of its first residue that is not 0 from the rows below. */
bool tl_is_exactly_singular(const tl_algebra *algebra, tl_panel a, tl_panel scratch) {
  int64_t n = a.rows;
  tl_load_panel(algebra, scratch, a);
  if (!make_residues(&scratch)) return false;
  for (int64_t k = 0; k < n; k++) {
    const uint32_t *top = residues_in(&scratch, k);
    int64_t column = 0;
    while (column < n && !top[column]) column++;
    if (column == n) return true;
    uint64_t inverse = power(top[column], PRIME - 2);
    for (int64_t i = k + 1; i < n; i++) {
      uint32_t *row = residues_in(&scratch, i);
      uint64_t factor = PRIME - row[column] * inverse % PRIME;
      for (int64_t j = column; j < n; j++) row[j] = (uint32_t)((row[j] + factor * top[j]) % PRIME);
    }
  }
  return false;
}
