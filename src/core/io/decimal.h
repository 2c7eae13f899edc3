/* Converts between decimal digits and numbers, exactly and whatever the locale. */
#ifndef TL_IO_DECIMAL_H
#define TL_IO_DECIMAL_H

#include "tensor/dtype.h"

typedef unsigned __int128 tl_wide;

enum { TL_LEAST_POWER = -343, TL_MOST_POWER = 324 };

/* The leading 128 bits of each power of ten, rounded down. tl_need_powers fills them in. */
extern tl_wide tl_powers[TL_MOST_POWER - TL_LEAST_POWER + 1];
void tl_need_powers(void);

static inline tl_wide tl_power_of_ten(int power) { return tl_powers[power - TL_LEAST_POWER]; }

/* The floor of log2(10^power), for powers of up to 1,200 in size. */
static inline int tl_power_bits(int power) { return power * 1741647 >> 19; }

typedef enum { TL_READ_OK, TL_READ_NO_NUMBER, TL_READ_NO_FIT } tl_reading;

/* Reads a sign, digits around the decimal mark and an exponent into an element, and moves past
 * them. An integer dtype takes only whole numbers. Float32 and float64 are correctly rounded, and
 * the 16-bit floats are rounded from the latter. Eight bytes past the number must be readable. */
tl_reading tl_read_decimal(const char **text, char mark, tl_dtype dtype, void *element);

/* The most that tl_print_decimal writes, and the room that it needs. */
enum { TL_DECIMAL_BYTES = 24, TL_DECIMAL_ROOM = 64 };

/* Writes the fewest digits that read back as the element, and returns their end. A float always has
 * a decimal mark or an exponent, unless it is nan, inf or -inf. */
char *tl_print_decimal(char *text, char mark, tl_dtype dtype, const void *element);

#endif
