/* Feeds the reader of text tables to libFuzzer. The first two bytes choose the options. In a build
 * by Clang with CFLAGS=-fsanitize=address,undefined,fuzzer-no-link:
 *   clang -fsanitize=address,undefined,fuzzer -Iinclude spec/fuzz/table.c build/libtlua_core.a \
 *     -lsleef -lm
 *   ./a.out -max_total_time=60 */
#include <tlua/tensor.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static tl_table_options options_from(unsigned bits) {
  static const tl_column columns[] = {{"a", 0}, {NULL, -1}, {NULL, 0}};
  static const int64_t headers[] = {TL_HEADER_UNKNOWN, TL_HEADER_ABSENT, TL_HEADER_PRESENT, 2};
  tl_table_options options = {.delimiter = "\0,\t "[bits & 3],
                              .decimal = bits & 4 ? ',' : 0,
                              .header = headers[bits >> 3 & 3],
                              .skip = bits >> 5 & 1,
                              .footer = bits >> 6 & 1,
                              .finds_text = bits >> 7 & 1,
                              .missing = bits >> 8 & 1 ? "-9" : NULL};
  if (bits >> 9 & 3) options.columns = (tl_columns){columns + (bits >> 9 & 3) - 1, 1};
  if (bits >> 11 & 1) options.text = (tl_columns){columns + 2, 1};
  return options;
}

static int64_t count_strings(tl_strings strings) {
  int64_t count = 0;
  for (size_t i = 0; i < strings.length; i++) count += !strings.bytes[i];
  return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  if (length < 2) return 0;
  tl_table_options options = options_from(bytes[0] | bytes[1] << 8);
  tl_dtype dtype = (TL_FLOAT64 + (bytes[1] >> 4)) % TL_DTYPE_COUNT;
  tl_table table;
  if (tl_parse_table((const char *)bytes + 2, length - 2, dtype, &options, &table)) return 0;
  const int64_t *lengths = tl_lengths(table.matrix);
  if (count_strings(table.names) != (table.has_header ? lengths[1] : 0)) abort();
  if (count_strings(table.text_cells) != lengths[0] * table.text_count) abort();
  tl_free_table(&table);
  return 0;
}
