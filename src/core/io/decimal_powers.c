/* Works out the table of powers of ten on first use. Their leading bits are those of the powers of
 * five, which a long integer holds exactly, or rounded down if they are fractions. */
#include "io/decimal.h"

#include <pthread.h>

/* 5^343 has 797 bits, so 2^1023 divided by it keeps more than 128. */
enum { LIMBS = 32 };

tl_wide tl_powers[TL_MOST_POWER - TL_LEAST_POWER + 1];

/* The limbs run from the least, and the top one is at least the fifth. */
static tl_wide leading_bits(const uint32_t *limbs) {
  int top = LIMBS - 1;
  while (!limbs[top]) top--;
  tl_wide bits = 0;
  for (int i = 0; i < 4; i++) bits = bits << 32 | limbs[top - i];
  int spare = __builtin_clz(limbs[top]);
  return bits << spare | (uint64_t)limbs[top - 4] >> (32 - spare);
}

static void multiply_by_five(uint32_t *limbs) {
  uint64_t carry = 0;
  for (int i = 0; i < LIMBS; i++) {
    carry += (uint64_t)limbs[i] * 5;
    limbs[i] = (uint32_t)carry;
    carry >>= 32;
  }
}

static void divide_by_five(uint32_t *limbs) {
  uint64_t rest = 0;
  for (int i = LIMBS - 1; i >= 0; i--) {
    rest = rest << 32 | limbs[i];
    limbs[i] = (uint32_t)(rest / 5);
    rest %= 5;
  }
}

static void fill_powers(void) {
  uint32_t rising[LIMBS] = {[4] = 1}, falling[LIMBS] = {[LIMBS - 1] = 1U << 31};
  for (int power = 0; power <= TL_MOST_POWER; power++) {
    tl_powers[power - TL_LEAST_POWER] = leading_bits(rising);
    multiply_by_five(rising);
  }
  for (int power = -1; power >= TL_LEAST_POWER; power--) {
    divide_by_five(falling);
    tl_powers[power - TL_LEAST_POWER] = leading_bits(falling);
  }
}

void tl_need_powers(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_powers);
}
