/* The running sum and product of one dtype. It is included once for each, with NAME, INPUT, TOTAL
 * and OUTPUT defined. */

/* Lines that lie side by side take each step together. */
ALWAYS_INLINE void NAME(side_by_side)(OUTPUT *out, const INPUT *in, TOTAL *totals,
                                      tl_scan_patch patch, bool multiplies) {
  for (int64_t i = 0; i < patch.length; i++, in += patch.step, out += patch.step) {
    VECTORISED for (int64_t line = 0; line < patch.lines; line++) {
      totals[line] = COMBINED(totals[line], (TOTAL)in[line]);
      out[line] = (OUTPUT)totals[line];
    }
  }
}

ALWAYS_INLINE void NAME(scan)(OUTPUT *out, const INPUT *in, TOTAL *totals, tl_scan_patch patch,
                              bool multiplies) {
  if (patch.in_next == 1 && patch.out_next == 1 && patch.lines >= FEWEST_SIDE_BY_SIDE) {
    NAME(side_by_side)(out, in, totals, patch, multiplies);
    return;
  }
  for (int64_t line = 0; line < patch.lines; line++, in += patch.in_next, out += patch.out_next) {
    TOTAL total = totals[line];
    for (int64_t i = 0; i != patch.length * patch.step; i += patch.step) {
      total = COMBINED(total, (TOTAL)in[i]);
      out[i] = (OUTPUT)total;
    }
    totals[line] = total;
  }
}

static void NAME(sum)(void *out, const void *in, void *totals, tl_scan_patch patch) {
  NAME(scan)(out, in, totals, patch, false);
}

static void NAME(product)(void *out, const void *in, void *totals, tl_scan_patch patch) {
  NAME(scan)(out, in, totals, patch, true);
}

#undef NAME
#undef INPUT
#undef TOTAL
#undef OUTPUT
