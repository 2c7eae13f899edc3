/* The running sum and product of one dtype. It is included once for each, with NAME, INPUT, TOTAL
 * and OUTPUT defined. */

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

/* Several lines at once, as each step of one has to wait for the last. */
ALWAYS_INLINE void NAME(abreast)(OUTPUT *out, const INPUT *in, TOTAL *totals, tl_scan_patch patch,
                                 int count, tl_scan_kind kind) {
  TOTAL running[TL_SCAN_ABREAST], given[TL_SCAN_ABREAST];
  UNROLLED for (int line = 0; line < count; line++) {
    given[line] = totals[line];
    running[line] = kind == TL_SCAN_FROM_BASE ? (TOTAL)-0.0 : given[line];
  }
  for (int64_t i = 0; i != patch.length * patch.step; i += patch.step) {
    UNROLLED for (int line = 0; line < count; line++) {
      TOTAL total = running[line] = COMBINED(running[line], (TOTAL)in[line * patch.in_next + i]);
      if (kind == TL_SCAN_FROM_BASE) total += given[line];
      if (kind != TL_SCAN_SUM_ALONE) out[line * patch.out_next + i] = (OUTPUT)total;
    }
  }
  UNROLLED for (int line = 0; line < count; line++) totals[line] = running[line];
}

ALWAYS_INLINE void NAME(scan)(OUTPUT *out, const INPUT *in, TOTAL *totals, tl_scan_patch patch,
                              tl_scan_kind kind) {
  if (kind <= TL_SCAN_PRODUCT && patch.in_next == 1 && patch.out_next == 1 &&
      patch.lines >= FEWEST_SIDE_BY_SIDE) {
    NAME(side_by_side)(out, in, totals, patch, kind);
    return;
  }
  int64_t line = 0;
  for (; line + TL_SCAN_ABREAST <= patch.lines; line += TL_SCAN_ABREAST)
    NAME(abreast)(out + line * patch.out_next, in + line * patch.in_next, totals + line, patch,
                  TL_SCAN_ABREAST, kind);
  for (; line < patch.lines; line++)
    NAME(abreast)(out + line * patch.out_next, in + line * patch.in_next, totals + line, patch, 1,
                  kind);
}

static void NAME(run)(void *out, const void *in, void *totals, tl_scan_patch patch, tl_scan_kind kind) {
  switch (kind) {
  case TL_SCAN_SUM: NAME(scan)(out, in, totals, patch, TL_SCAN_SUM); break;
  case TL_SCAN_PRODUCT: NAME(scan)(out, in, totals, patch, TL_SCAN_PRODUCT); break;
  case TL_SCAN_SUM_ALONE: NAME(scan)(out, in, totals, patch, TL_SCAN_SUM_ALONE); break;
  case TL_SCAN_FROM_BASE: NAME(scan)(out, in, totals, patch, TL_SCAN_FROM_BASE);
  }
}

#undef NAME
#undef INPUT
#undef TOTAL
#undef OUTPUT
