/* The running sum and product of one dtype. It is included once for each, with NAME, INPUT, TOTAL,
 * OUTPUT and WIDENS defined. */

/* Lines that lie side by side take each step together. */
ALWAYS_INLINE void NAME(side_by_side)(OUTPUT *out, const INPUT *in, TOTAL *totals,
                                      tl_scan_patch patch, tl_scan_kind kind) {
  for (int64_t i = 0; i < patch.length; i++, in += patch.step, out += patch.step) {
    VECTORISED for (int64_t line = 0; line < patch.lines; line++) {
      totals[line] = COMBINED(totals[line], (TOTAL)in[line]);
      out[line] = (OUTPUT)totals[line];
    }
  }
}

/* One line, from its first-th step on. */
ALWAYS_INLINE TOTAL NAME(along)(OUTPUT *out, const INPUT *in, TOTAL running, TOTAL base,
                                int64_t first, int64_t length, int64_t step, tl_scan_kind kind) {
  for (int64_t i = first * step; i != length * step; i += step) {
    running = COMBINED(running, (TOTAL)in[i]);
    if (kind != TL_SCAN_SUM_ALONE)
      out[i] = (OUTPUT)(kind == TL_SCAN_FROM_BASE ? running + base : running);
  }
  return running;
}

/* Four rows, in squares that are turned so that each row has a lane. The processor cannot guess
 * that the next four rows follow, so they are fetched meanwhile. */
ALWAYS_INLINE void NAME(abreast)(OUTPUT *out, const INPUT *in, TOTAL *totals, tl_scan_patch patch,
                                 tl_scan_kind kind) {
  FOUR(TOTAL) bases = {totals[0], totals[1], totals[2], totals[3]}, square[4];
  FOUR(TOTAL) running = kind == TL_SCAN_FROM_BASE ? -(FOUR(TOTAL)){0} : bases;
  int64_t i = 0;
  for (; i + 4 <= patch.length; i += 4) {
    UNROLLED for (size_t byte = 0; byte < 16 * sizeof(OUTPUT); byte += 64) {
      if (kind != TL_SCAN_FROM_BASE) fetch(in, 4 * (patch.in_next + i) * sizeof(INPUT) + byte);
      if (kind != TL_SCAN_SUM_ALONE) fetch(out, 4 * (patch.out_next + i) * sizeof(OUTPUT) + byte);
    }
    UNROLLED for (int row = 0; row < 4; row++) {
      const INPUT *from = in + row * patch.in_next + i;
      square[row] = (FOUR(TOTAL)){(TOTAL)from[0], (TOTAL)from[1], (TOTAL)from[2], (TOTAL)from[3]};
    }
    TRANSPOSE(square);
    UNROLLED for (int step = 0; step < 4; step++) {
      running = COMBINED(running, square[step]);
      square[step] = kind == TL_SCAN_FROM_BASE ? running + bases : running;
    }
    TRANSPOSE(square);
    UNROLLED for (int row = 0; row < 4; row++) {
      FOUR(OUTPUT) results = __builtin_convertvector(square[row], FOUR(OUTPUT));
      if (kind != TL_SCAN_SUM_ALONE)
        memcpy(out + row * patch.out_next + i, &results, sizeof results);
    }
  }
  ROLLED for (int row = 0; row < 4; row++) totals[row] =
      NAME(along)(out + row * patch.out_next, in + row * patch.in_next, running[row], totals[row],
                  i, patch.length, 1, kind);
}

/* Whole rows with no gaps, of a length that the compiler knows. */
ALWAYS_INLINE void NAME(sum_short)(OUTPUT *out, const INPUT *in, int64_t rows, int length) {
  VECTORISED for (int64_t row = 0; row < rows; row++) {
    TOTAL running = (TOTAL)-0.0;
    UNROLLED for (int i = 0; i < length; i++) {
      running += (TOTAL)in[row * length + i];
      out[row * length + i] = (OUTPUT)running;
    }
  }
}

ALWAYS_INLINE void NAME(scan)(OUTPUT *out, const INPUT *in, TOTAL *totals, tl_scan_patch patch,
                              tl_scan_kind kind) {
  bool are_columns = patch.in_next == 1 && patch.out_next == 1;
  if (kind <= TL_SCAN_PRODUCT && are_columns && patch.lines >= FEWEST_SIDE_BY_SIDE) {
    NAME(side_by_side)(out, in, totals, patch, kind);
    return;
  }
  int64_t line = 0;
  for (; IS_FLOAT(TOTAL) && patch.step == 1 && line + 4 <= patch.lines; line += 4) NAME(abreast)
  (out + line * patch.out_next, in + line * patch.in_next, totals + line, patch, kind);
  for (; line < patch.lines; line++)
    totals[line] = NAME(along)(out + line * patch.out_next, in + line * patch.in_next,
                               kind == TL_SCAN_FROM_BASE ? (TOTAL)-0.0 : totals[line], totals[line],
                               0, patch.length, kind <= TL_SCAN_PRODUCT ? patch.step : 1, kind);
}

static void NAME(run)(void *out, const void *in, void *totals, tl_scan_patch patch,
                      tl_scan_kind kind) {
  bool are_whole = !WIDENS && patch.in_next == patch.length && patch.out_next == patch.length;
  switch (kind) {
  case TL_SCAN_SUM:
    if (are_whole && patch.length == 2)
      NAME(sum_short)(out, in, patch.lines, 2);
    else if (are_whole && patch.length == 3)
      NAME(sum_short)(out, in, patch.lines, 3);
    else
      NAME(scan)(out, in, totals, patch, TL_SCAN_SUM);
    break;
  case TL_SCAN_PRODUCT: NAME(scan)(out, in, totals, patch, TL_SCAN_PRODUCT); break;
  case TL_SCAN_SUM_ALONE: NAME(scan)(out, in, totals, patch, TL_SCAN_SUM_ALONE); break;
  case TL_SCAN_FROM_BASE: NAME(scan)(out, in, totals, patch, TL_SCAN_FROM_BASE);
  }
}

#undef NAME
#undef INPUT
#undef TOTAL
#undef OUTPUT
#undef WIDENS
